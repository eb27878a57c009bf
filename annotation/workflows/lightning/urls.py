from django.urls import include, path, re_path

from annotation.workflows.lightning import api, pages

PICTURE = (
    r"(?P<sha256>[0-9a-f]{64})/(?P<kind>tsc|frame|thumbnail)-(?P<frame>[0-9]{1,9})"
    r"\.(?P<form>jpg|png)"
)

endpoints = [
    re_path(rf"^pictures/{PICTURE}$", api.Picture.as_view()),
    path("funnel/", api.FunnelView.as_view()),
    path("videos/", api.Videos.as_view()),
    path("videos/upload/", api.Upload.as_view()),
    path("videos/<int:pk>/", api.OneVideo.as_view()),
    path("videos/<int:pk>/trace/", api.Trace.as_view()),
    path("videos/<int:pk>/samples/", api.Samples.as_view()),
    path("videos/<int:pk>/screen/", api.Retry.as_view()),
    path("cameras/", api.Cameras.as_view()),
    path("cameras/<int:pk>/", api.OneCamera.as_view()),
    path("cameras/<int:pk>/screen/", api.Remeasure.as_view()),
    path("cameras/<int:pk>/tuning/", api.TuningView.as_view()),
]

urlpatterns = [
    path("api/v1/projects/<slug:slug>/", include(endpoints)),
    path("projects/<slug:slug>/videos/<int:pk>/", pages.video_page, name="video"),
    path("projects/<slug:slug>/cameras/", pages.cameras_page, name="cameras"),
    path("projects/<slug:slug>/cameras/<int:pk>/", pages.camera_page, name="camera"),
]
