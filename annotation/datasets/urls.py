from django.urls import include, path

from annotation.datasets import api, pages

endpoints = [
    path("exports/", api.Exports.as_view()),
    path("exports/<int:pk>/", api.OneExport.as_view()),
    path("exports/<int:pk>/download/", api.Download.as_view()),
]

urlpatterns = [
    path("api/v1/projects/<slug:slug>/", include(endpoints)),
    path("projects/<slug:slug>/exports/", pages.exports, name="exports"),
]
