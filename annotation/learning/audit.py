"""Where people and the current model disagree."""

from django.db.models import Count, F, Q, QuerySet

from annotation.core.models import TRUSTED, Item, Source, State
from annotation.learning.models import Draw, Loop

DISPUTING_CONFIDENCE = 0.9


def audit_results(loop: Loop) -> list[bool]:
    """Whether people agreed with each label that auto-accept would have given, oldest first."""
    audited = Draw.objects.filter(
        item__project=loop.project,
        item__state=State.LABELLED,
        item__source=Source.PERSON,
        noted__gte=loop.budget_set,
    )
    pairs = audited.order_by("noted", "pk").values_list("would_accept", "item__label")
    return [proposed == given for proposed, given in pairs]


def disputed(loop: Loop) -> QuerySet[Item]:
    """Labels that the model is sure are wrong, the surest first. A second look settles one."""
    same = Q(decisions__label=F("label"), decisions__source__in=TRUSTED)
    return (
        loop.project.items.filter(
            label__isnull=False,  # asked by its state, SQLite would read every labelled item
            source__in=TRUSTED,
            # Never a blind label: correcting those towards the model would flatter its calibration.
            confidence__gte=DISPUTING_CONFIDENCE,
            proposed__retired=False,
            prediction__model=loop.current_id or 0,
        )
        .exclude(proposed=F("label"))
        .alias(looks=Count("decisions", filter=same))
        .filter(looks__lt=2)
        .order_by("-confidence", "pk")
    )
