from django.urls import include, path

from annotation.datasets import api, pages

endpoints = [
    path("datasets/", api.Datasets.as_view()),
    path("datasets/<int:pk>/", api.OneDataset.as_view()),
    path("datasets/<int:pk>/card/", api.DatasetCard.as_view()),
    path("datasets/<int:pk>/changes/", api.DatasetChanges.as_view()),
    path("exports/", api.Exports.as_view()),
    path("exports/<int:pk>/", api.OneExport.as_view()),
    path("exports/<int:pk>/download/", api.Download.as_view()),
]

screens = [
    path("", pages.exports, name="exports"),
    path("versions/<int:pk>/", pages.version, name="dataset"),
    path("versions/<int:pk>/against/<int:against>/", pages.changes, name="dataset_changes"),
]

urlpatterns = [
    path("api/v1/projects/<slug:slug>/", include(endpoints)),
    path("projects/<slug:slug>/exports/", include(screens)),
]
