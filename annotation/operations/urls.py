from django.urls import include, path

from annotation.operations import api_folders, api_site, pages

in_project = [
    path("folders/", api_folders.Folders.as_view()),
    path("folders/<int:pk>/", api_folders.OneFolder.as_view()),
    path("folders/<int:pk>/look/", api_folders.Look.as_view()),
    path("folders/<int:pk>/refused/", api_folders.Refused.as_view()),
    path("searches/", api_folders.Searches.as_view()),
    path("searches/<int:pk>/", api_folders.OneSearch.as_view()),
]

urlpatterns = [
    path("api/v1/projects/<slug:slug>/", include(in_project)),
    path("api/v1/status/", api_site.Status.as_view()),
    path("api/v1/failures/", api_site.Failures.as_view()),
    path("api/v1/failures/retry/", api_site.RetryAll.as_view(), name="retry_all"),
    path("api/v1/failures/<int:pk>/retry/", api_site.Retry.as_view(), name="retry"),
    path("api/v1/failures/<int:pk>/", api_site.Dismiss.as_view(), name="dismiss"),
    path("metrics", api_site.Metrics.as_view()),
    path("status/", pages.status, name="site_status"),
    path("projects/<slug:slug>/folders/", pages.folders, name="folders"),
]
