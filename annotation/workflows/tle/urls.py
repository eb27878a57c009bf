from django.urls import include, path, re_path

from annotation.workflows.tle import api

PICTURE = r"(?P<sha256>[0-9a-f]{64})/(?P<kind>picture|filtered|thumbnail)\.(?P<form>jpg|png)"

endpoints = [
    re_path(rf"^images/{PICTURE}$", api.ImagePicture.as_view()),
    path("uploads/", api.Begin.as_view()),
    path("uploads/<int:pk>/", api.OneUpload.as_view()),
    path("uploads/<int:pk>/files/", api.Receive.as_view()),
    path("uploads/<int:pk>/finish/", api.Finish.as_view()),
]

urlpatterns = [path("api/v1/projects/<slug:slug>/", include(endpoints))]
