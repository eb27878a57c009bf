"""The pages for datasets and exports."""

from django.http import HttpRequest, HttpResponse

from annotation.core.access import Access, project_page, render_page
from annotation.core.projects import status
from annotation.datasets.exporting import formats_of


@project_page("manage")
def exports(request: HttpRequest, access: Access) -> HttpResponse:
    return render_page(
        request,
        access,
        "exports.html",
        status=status(access.project),
        formats=formats_of(access.project),
        exports=access.project.exports.select_related("job").order_by("-pk"),
    )
