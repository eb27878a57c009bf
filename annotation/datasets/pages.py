"""The pages for datasets and exports."""

from django.http import HttpRequest, HttpResponse

from annotation.core.access import Access, project_page, render_page
from annotation.core.projects import status
from annotation.datasets.formats import formats_of


@project_page("manage")
def exports(request: HttpRequest, access: Access) -> HttpResponse:
    return render_page(
        request,
        access,
        "exports.html",
        status=status(access.project),
        formats=[(f.name, f.title, f.blurb) for f in formats_of(access.project).values()],
        exports=access.project.exports.select_related("job").order_by("-pk"),
    )
