from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView

from annotation.api import (
    items,
    labels,
    learning,
    pictures,
    projects,
    reference,
    review,
    uploads,
    wall,
)

in_project = [
    path("", projects.OneProject.as_view()),
    path("status/", projects.StatusView.as_view()),
    path("items/", items.Items.as_view()),
    path("items/ids/", wall.Wall.as_view()),
    path("items/shown/", items.Shown.as_view()),
    path("items/gold/", items.Gold.as_view()),
    path("items/<int:pk>/", items.OneItem.as_view()),
    path("items/<int:pk>/history/", items.History.as_view()),
    path("predictions/", learning.Predictions.as_view()),
    path("items/<int:pk>/claim/", review.ClaimItem.as_view()),
    path("items/<int:pk>/heat/", learning.Heat.as_view()),
    path("items/disputed/", learning.Disputed.as_view()),
    path("labels/", labels.Labels.as_view()),
    path("labels/<int:number>/", labels.OneLabel.as_view()),
    path("models/", learning.Versions.as_view()),
    path("models/<int:pk>/", learning.OneVersion.as_view()),
    re_path(r"^models/(?P<pk>[0-9]+)/(?P<verb>cancel|resume|use)/$", learning.Steer.as_view()),
    path("learning/", learning.LoopView.as_view()),
    path("learning/take-back/", learning.TakeBack.as_view()),
    re_path(pictures.ADDRESS, pictures.ImagePicture.as_view()),
    path("uploads/", uploads.Begin.as_view()),
    path("uploads/<int:pk>/", uploads.OneUpload.as_view()),
    path("uploads/<int:pk>/files/", uploads.Receive.as_view()),
    path("uploads/<int:pk>/finish/", uploads.Finish.as_view()),
    path("queue/", review.Claim.as_view()),
    path("queue/release/", review.Release.as_view()),
    path("queue/skips/", review.Skips.as_view()),
    path("actions/", review.Actions.as_view()),
]

urlpatterns = [
    path("", reference.reference, name="reference"),
    path("schema/", SpectacularAPIView.as_view()),
    path("projects/", projects.Projects.as_view()),
    path("projects/<slug:slug>/", include(in_project)),
]
