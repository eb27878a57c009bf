"""Auto-accept: a model labels alone where blind labels show that it errs within a budget."""

import random
from collections import defaultdict
from dataclasses import asdict, dataclass

from django.db import transaction
from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from annotation.core import tally
from annotation.core.decisions import decide, lock_units
from annotation.core.models import Decision, Item, Prediction, Project, Skip, Source, State, Ticket
from annotation.core.proposals import set_hidden
from annotation.core.workflow import workflow_of
from annotation.learning.audit import audit_results
from annotation.learning.bounds import labels_needed, lowest_error, next_test, threshold
from annotation.learning.loop import locked_loop, request_prelabelling
from annotation.learning.models import Draw, Loop, ModelVersion
from labeling.batches import batches

# The share of items labelled blind: the most while calibrating, the least as an audit.
MOST_BLIND, LEAST_BLIND = 0.3, 0.05
CALIBRATION_SURPLUS = 2  # times the fewest labels that each class could do with
# The audit looks at its latest labels, so that a long good record cannot hide a change.
AUDIT_WINDOWS = (30, 300)
BATCH = 500


@dataclass(frozen=True)
class Calibration:
    label: int
    checked: int  # blind labels of items that the model gave this class
    more_needed: int  # until its next test
    threshold: float | None


def _free(project: Project) -> QuerySet[Item]:
    """Waiting items that a model may label, and that nobody has on screen."""
    held = Ticket.objects.filter(expires__gt=timezone.now()).values("unit")
    waiting = project.items.filter(state=State.WAITING).exclude(unit__in=held)
    return workflow_of(project).acceptable(waiting)


def _in_use(project: Project) -> list[int]:
    used = [label for _, label, *_ in tally.counts(project) if label]
    return list(project.labels.filter(retired=False, pk__in=used).values_list("pk", flat=True))


def draw_lots(loop: Loop) -> None:
    """Give each new waiting item the same chance of being labelled blind."""
    project = loop.project
    if loop.budget_percent is None:
        # With auto-accept off, blind items get their proposals and their labels may teach.
        Draw.objects.filter(item__project=project).delete()
        set_hidden(Prediction.objects.filter(item__project=project, hidden=True), False)
        return
    new = _free(project).filter(draw=None)
    ids = list(new.order_by("pk").values_list("pk", "group"))
    classes = len(_in_use(project))
    wanted = CALIBRATION_SURPLUS * classes * labels_needed(loop.budget_percent / 100)
    missing = wanted - project.items.filter(draw__blind=True).count()
    chance = min(MOST_BLIND, max(LEAST_BLIND, missing / max(len(ids), 1)))
    for batch in batches(ids, BATCH):
        lots = [
            Draw(item_id=item, blind=random.Random(f"{group} {item}").random() < chance)
            for item, group in batch
        ]
        with transaction.atomic():
            Draw.objects.bulk_create(lots, ignore_conflicts=True)
            blind = [lot.pk for lot in lots if lot.blind]
            set_hidden(Prediction.objects.filter(pk__in=blind), True)


def accept(project: Project, version: ModelVersion) -> None:
    with transaction.atomic():
        loop = locked_loop(project)
        if loop.budget_percent is None or loop.current_id != version.pk:
            return
        budget = loop.budget_percent / 100
        if breach := _breach(loop, budget):
            loop.budget_percent, loop.breach, loop.calibration = None, breach, []
            request_prelabelling(loop)
            return
        classes = _calibrate(project, version, budget)
        loop.calibration = [asdict(one) for one in classes]
        loop.save()
    for one in classes:
        if one.threshold is not None:
            _accept_class(loop, version, one.label, one.threshold)


def _breach(loop: Loop, budget: float) -> str:
    results = audit_results(loop)
    for window in AUDIT_WINDOWS:
        latest = results[-window:]
        if lowest_error(latest.count(False), len(latest)) > budget:
            return (
                f"People disagreed with {latest.count(False)} of the last {len(latest)} audited "
                f"proposals, which is more than a budget of {loop.budget_percent:g}% allows."
            )
    return ""


def _calibrate(project: Project, version: ModelVersion, budget: float) -> list[Calibration]:
    checked = defaultdict(list)
    blind = project.items.filter(draw__blind=True, prediction__model=version.pk)
    # One that people flagged or skipped is likely a hard one, and counts as an error until settled.
    seen = blind.filter(Q(source=Source.PERSON) | Q(unit__in=Skip.objects.values("unit")))
    seen = seen.alias(at=Min("decisions", filter=Q(decisions__source=Source.PERSON), default=0))
    for proposed, confidence, label in seen.order_by("at", "pk").values_list(
        "prediction__label", "prediction__confidence", "label"
    ):
        checked[proposed].append((confidence or 0, proposed == label))
    return [
        Calibration(
            label,
            len(checked[label]),
            next_test(len(checked[label]), budget) - len(checked[label]),
            threshold(checked[label], budget),
        )
        for label in _in_use(project)
    ]


def _accept_class(loop: Loop, version: ModelVersion, label: int, least: float) -> None:
    sure = {
        "prediction__model": version.pk,
        "prediction__label": label,
        "prediction__confidence__gte": least,
    }
    audited = loop.project.items.filter(state=State.WAITING, draw__blind=True, **sure)
    Draw.objects.filter(item__in=audited).update(would_accept=label, noted=timezone.now())
    ids = list(_free(loop.project).filter(draw__blind=False, **sure).values_list("pk", flat=True))
    for batch in batches(ids, BATCH):
        with transaction.atomic():
            if locked_loop(loop.project).budget_set != loop.budget_set:
                return  # an admin has just changed the budget
            items = Item.objects.filter(pk__in=batch)
            lock_units(batch)
            decide(
                [
                    Decision(
                        item_id=item,
                        state=State.LABELLED,
                        label_id=label,
                        boxes=[box] if box else [],
                        source=Source.MODEL,
                    )
                    for item, state, box in items.values_list("pk", "state", "prediction__box")
                    if state == State.WAITING
                ]
            )
