"""The pages for versions and exports."""

import json
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.core.access import Access, project_page, render_page
from annotation.core.charts import Plot, drawn
from annotation.core.contents import status
from annotation.core.filters import cleaned
from annotation.core.models import Project, Source
from annotation.core.workflow import workflow_of
from annotation.datasets import card
from annotation.datasets.balancing import balances_of
from annotation.datasets.comparing import KINDS, compare
from annotation.datasets.formats import formats_of
from annotation.datasets.freezing import labelled
from annotation.datasets.models import Dataset, Export
from annotation.datasets.survey import REASONS

SOURCES = {
    Source.PERSON: "People",
    Source.IMPORT: "Imports",
    Source.RULE: "Rules",
    Source.MODEL: "Models",
}
SETS_SHOWN = 50


@project_page("manage")
def exports(request: HttpRequest, access: Access) -> HttpResponse:
    """The address may hold a filter, which both forms then carry."""
    project, chosen, refusal = access.project, {}, ""
    counts = status(project)
    passing = counts.labelled
    try:
        if chosen := cleaned(request.GET):
            passing = labelled(project, chosen).count()
    except ValidationError as error:
        refusal = " ".join(error.messages)
    ticked = chosen.pop("source", SOURCES)
    return render_page(
        request,
        access,
        "exports.html",
        status=counts,
        passing=passing,
        refusal=refusal,
        filter=json.dumps(chosen),
        filter_words=card.filter_in_words(chosen),
        sources=[(source, title, source in ticked) for source, title in SOURCES.items()],
        balances=balances_of(workflow_of(project)).values(),
        formats=formats_of(project).values(),
        datasets=_versions(project).select_related("job", "by"),
        exports=_latest(project.exports.all()),
    )


@project_page("manage")
def version(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    found = access.project.datasets.select_related("job", "survey_job", "by")
    dataset = get_object_or_404(found, pk=pk)
    return render_page(
        request,
        access,
        "dataset.html",
        dataset=dataset,
        formats=formats_of(access.project).values(),
        exports=_latest(dataset.exports.all()),
        others=_versions(access.project).exclude(pk=pk).exclude(items=None),
        **(_card(dataset) if dataset.frozen else {}),
        **(_survey(dataset.survey) if dataset.survey else {}),
    )


@project_page("manage")
def changes(request: HttpRequest, access: Access, pk: int, against: int) -> HttpResponse:
    frozen = _versions(access.project).exclude(items=None)
    before, after = (get_object_or_404(frozen, pk=one) for one in (against, pk))
    comparison = compare(before, after)
    return render_page(
        request,
        access,
        "dataset_changes.html",
        before=before,
        after=after,
        unchanged=comparison.unchanged,
        totals=[(title, comparison.counts[kind]) for kind, title in KINDS.items()],
        changes=[(KINDS[change.kind], change) for change in comparison.changes],
    )


def _versions(project: Project) -> QuerySet[Dataset]:
    return project.datasets.defer("survey").order_by("-pk")


def _latest(some: QuerySet[Export]) -> QuerySet[Export]:
    return some.select_related("job", "dataset").defer("dataset__survey").order_by("-pk")


def _card(dataset: Dataset) -> dict[str, Any]:
    return {
        "facts": dataset.facts,
        "cautions": list(card.cautions(dataset.facts)),
        "citation": card.citation_of(dataset),
        "balance": card.balance_of(dataset),
        "filter_words": card.filter_in_words(dataset.filter),
    }


def _survey(survey: dict[str, Any]) -> dict[str, Any]:
    straddling, plots = survey["straddling"], [Plot(**plot) for plot in survey["plots"]]
    return {
        "straddling": straddling,
        "looked_for": [REASONS[reason].lower() for reason in straddling["looked_for"]],
        "sets": [
            one | {"reasons": [REASONS[reason] for reason in one["reasons"]]}
            for one in straddling["sets"][:SETS_SHOWN]
        ],
        "plots": [(plot, drawn(plot)) for plot in plots],
    }
