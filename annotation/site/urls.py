from django.urls import include, path

from annotation.core.workflow import WORKFLOWS

urlpatterns = [
    path("", include("annotation.web.urls")),
    path("api/v1/", include("annotation.api.urls")),
    *(path("", include(workflow.urls)) for workflow in WORKFLOWS.values() if workflow.urls),
]
