"""People checking each other: overlap and gold.

Both show a labelled item to someone else as though it were waiting. The first label stands
meanwhile, so a check that nobody answers holds nothing up.
"""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.accounts.models import User
from annotation.core.access import Access
from annotation.core.among import Ids
from annotation.core.decisions import lock_units, not_undone
from annotation.core.models import TRUSTED, Check, Item, Project, Question, State

ASKABLE = (State.LABELLED, State.FLAGGED)


def draw(project: Project, item_ids: Iterable[int]) -> None:
    """Put the project's share of these items, which have just got their first label, in overlap."""
    if share := project.overlap_percent / 100:
        # Seeded by the item, so that an undo and a second try draw the same lot.
        drawn = (item for item in item_ids if random.Random(f"overlap {item}").random() < share)
        Check.objects.bulk_create(
            (Check(item_id=item, project=project) for item in drawn), ignore_conflicts=True
        )


def refresh(project: Project, item_ids: Iterable[int]) -> None:
    """Open or close these items' checks, by who has labelled them now."""
    gold = dict(Check.objects.filter(item__among=Ids(item_ids)).values_list("item", "gold"))
    if not gold:
        return
    people, seeing, checked = defaultdict(set), defaultdict(set), Ids(gold)
    labels = not_undone().filter(item__among=checked, by__isnull=False, state=State.LABELLED)
    for item, by, blind in labels.values_list("item", "by", "blind"):
        people[item].add(by)
        if not blind:
            seeing[item].add(by)

    def is_wanted(item: int, state: str, source: str) -> bool:
        if gold[item]:
            return state == State.LABELLED and source in TRUSTED
        # A second person who saw the label has settled it.
        return len(seeing[item]) == 1 and len(people[item]) < project.overlap_people

    known = Item.objects.filter(pk__among=checked).values_list("pk", "state", "source")
    wanted = {row[0] for row in known if is_wanted(*row)}
    Check.objects.filter(item__among=Ids(gold.keys() - wanted)).update(open=False)
    Check.objects.filter(item__among=Ids(wanted)).update(open=True)


@transaction.atomic
def follow_settings(project: Project) -> None:
    overlap = project.checks.filter(gold=False, open=True)
    if project.overlap_percent:
        refresh(project, overlap.values_list("item", flat=True))
    else:
        overlap.delete()


@transaction.atomic
def mark_gold(project: Project, item_ids: Sequence[int], gold: bool) -> int:
    """Returns how many changed. Only a label that some person stands behind can be gold."""
    lock_units(item_ids)
    if not gold:
        return project.checks.filter(item__among=Ids(item_ids), gold=True).delete()[0]
    items = Item.objects.filter(pk__among=Ids(item_ids), state=State.LABELLED, source__in=TRUSTED)
    checks = [
        Check(item_id=item, project=project, gold=True)
        for item, owner in items.exclude(checked__gold=True).values_list("pk", "project")
        if owner == project.pk
    ]
    Check.objects.bulk_create(
        checks, update_conflicts=True, unique_fields=["item"], update_fields=["gold", "open"]
    )
    return len(checks)


def for_person(user: User, checks: QuerySet[Check]) -> QuerySet[Check]:
    """Those of the checks that this person can still answer blind."""
    theirs = not_undone().filter(by=user, item=OuterRef("item"))
    return checks.filter(open=True, item__state__in=ASKABLE).exclude(Exists(theirs))


def ask(user: User, item_ids: Collection[int]) -> set[int]:
    """Of items about to be shown, those whose labels this person must not see."""
    askable = for_person(user, Check.objects.filter(item__in=item_ids))
    asked = set(askable.values_list("item", flat=True))
    Question.objects.bulk_create(
        (Question(item_id=item, user=user) for item in asked), ignore_conflicts=True
    )
    return asked


def reveal(user: User, item_ids: Collection[int]) -> None:
    """This person is about to see these items' labels, so they can no longer answer blind."""
    user.questions.filter(item__in=item_ids).delete()


def unconcealed(access: Access) -> Q:
    """Items whose labels this person may see. Reviewers are trusted not to look."""
    if access.review:
        return Q()
    return Q(by=access.user) | ~Q(Exists(Check.objects.filter(item=OuterRef("pk"), open=True)))
