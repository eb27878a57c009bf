"""The Experiments page."""

from django.http import HttpRequest, HttpResponse

from annotation.core.access import Access, project_page, render_page
from annotation.core.contents import cameras_of
from annotation.experiments.starting import all_sky_cameras
from inference.studies.catalogue import STUDIES


@project_page("review")
def experiments(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    latest = project.experiments.select_related("job", "dataset").order_by("-job")
    frozen = project.datasets.filter(items__isnull=False).order_by("-pk")
    return render_page(
        request,
        access,
        "experiments.html",
        about=STUDIES.get(project.workflow),
        experiments=latest.defer("dataset__facts", "dataset__survey"),
        datasets=frozen.values("name", "items"),
        cameras=cameras_of(project) if project.workflow == "lightning" else (),
        all_sky=all_sky_cameras(project),
    )
