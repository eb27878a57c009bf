"""The Models page, and each model's own."""

import math
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.core import tally
from annotation.core.access import Access, project_page, render_page
from annotation.core.charts import Chart, chart
from annotation.core.models import Item, Source, State
from annotation.core.workflow import workflow_of
from annotation.learning import upkeep
from annotation.learning.audit import audit_results, disputed
from annotation.learning.loop import loop_of
from annotation.learning.models import Loop, ModelVersion
from inference import recipes

VERSIONS_SHOWN, DISPUTES_SHOWN = 15, 24
SHADES = 4


@project_page("review")
def models(request: HttpRequest, access: Access) -> HttpResponse:
    if access.project.workflow not in recipes.DEFAULT_RECIPES:
        raise Http404
    project, loop = access.project, loop_of(access.project)
    latest = project.versions.select_related("job").defer("epochs").order_by("-pk")
    versions = list(latest[:VERSIONS_SHOWN])
    if loop.current and loop.current not in versions:
        versions.append(loop.current)
    names = dict(project.labels.values_list("pk", "name"))
    in_dispute = list(disputed(loop).values_list("pk", flat=True))
    shown = Item.objects.select_related("label", "prediction__label").in_bulk(
        in_dispute[:DISPUTES_SHOWN]
    )
    views = workflow_of(project).show(project, list(shown))
    audit = audit_results(loop)
    shallow = recipes.recipe_for(project.workflow).design == "shallow"
    return render_page(
        request,
        access,
        "models.html",
        loop=loop,
        queued=not workflow_of(project).shared_units,
        versions=versions,
        orders=Loop.Order.choices,
        recipes=[one for one in recipes.RECIPES.values() if one.workflow == project.workflow],
        choices={
            "backbone": () if shallow else recipes.BACKBONES,
            "weights": () if shallow else recipes.WEIGHTS,
            "optimiser": recipes.OPTIMISERS,
        },
        fewest=upkeep.FEWEST_NEW,
        calibration=[one | {"name": names[one["label"]]} for one in loop.calibration],
        accepted=tally.count(project, state=State.LABELLED, source=Source.MODEL),
        audited=len(audit),
        audit_errors=audit.count(False),
        disputes=[(shown[pk], views[pk]) for pk in in_dispute[:DISPUTES_SHOWN] if pk in views],
        dispute_count=len(in_dispute),
    )


@project_page("review")
def model(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    version = get_object_or_404(access.project.versions, pk=pk)
    return render_page(
        request,
        access,
        "model.html",
        version=version,
        loop=loop_of(access.project),
        charts=_charts(version),
        confusion=_confusion(version.report) if version.report else None,
    )


def _charts(version: ModelVersion) -> list[Chart]:
    def curve(key: str) -> list[tuple[int, float]]:
        return [(e["number"], e[key]) for e in version.epochs if e[key] is not None]

    charts = [
        chart(
            title,
            "Epoch",
            {"Training": curve(f"train_{key}"), "Validation": curve(f"val_{key}")},
            whole=True,
        )
        for key, title in (("loss", "Loss"), ("accuracy", "Accuracy"))
        if version.epochs
    ]
    if version.report:
        lines = {one["name"]: one["roc"] for one in version.report["per_class"]}
        charts.append(chart("ROC: recall of each class", "False positive rate", lines))
    return charts


def _confusion(report: dict[str, Any]) -> list[tuple[str, list[tuple[int, int]]]]:
    """Each true class's row of counts, each with a shade for its share of the row."""
    return [
        (name, [(count, math.ceil(SHADES * count / (sum(row) or 1))) for count in row])
        for name, row in zip(report["classes"], report["confusion"], strict=True)
    ]
