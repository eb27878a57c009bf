"""People checking each other: overlap and gold.

Both show a labelled item to someone else as though it were waiting. The first label stands
meanwhile, so a check that nobody answers holds nothing up.
"""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotation.accounts.models import User
from annotation.core.access import Access
from annotation.core.among import Ids
from annotation.core.decisions import ANSWERS, lock_units
from annotation.core.models import TRUSTED, Check, Decision, Item, Project, Question, State
from annotation.core.standing import not_undone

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
    found = Check.objects.filter(item__among=Ids(item_ids))
    if not (rows := list(found.values_list("item", "gold", "answer", "item__label"))):
        return
    people, seeing = defaultdict(set), defaultdict(set)
    labels = not_undone().filter(item__in=found.values("item"), state=State.LABELLED)
    for item, by, kind in labels.exclude(by=None).values_list("item", "by", "kind"):
        people[item].add(by)
        if kind not in ANSWERS:
            seeing[item].add(by)

    def is_wanted(item: int, gold: bool, answer: int | None, label: int | None) -> bool:
        if gold:
            return label == answer
        settled = len(seeing[item]) > 1  # by a second person, who saw the label
        lacking = 0 < len(people[item]) < project.overlap_people
        return bool(project.overlap_percent) and lacking and not settled

    wanted = {row[0] for row in rows if is_wanted(*row)}
    found.exclude(item__among=Ids(wanted)).update(open=False)
    Check.objects.filter(item__among=Ids(wanted)).update(open=True)


@transaction.atomic
def follow_settings(project: Project) -> None:
    refresh(project, project.checks.filter(gold=False, open=True).values_list("item", flat=True))


@transaction.atomic
def mark_gold(project: Project, item_ids: Sequence[int], gold: bool) -> int:
    """Returns how many changed. Only a label that some person stands behind can be gold."""
    lock_units(item_ids)
    if not gold:
        return project.checks.filter(item__among=Ids(item_ids), gold=True).delete()[0]
    items = Item.objects.filter(pk__among=Ids(item_ids), state=State.LABELLED, source__in=TRUSTED)
    new = items.exclude(Exists(Check.objects.filter(item=OuterRef("pk"), answer=OuterRef("label"))))
    checks = [
        Check(item_id=item, project=project, gold=True, answer_id=label)
        for item, owner, label in new.values_list("pk", "project", "label")
        if owner == project.pk
    ]
    fields = ["gold", "answer", "open"]
    Check.objects.bulk_create(
        checks, update_conflicts=True, unique_fields=["item"], update_fields=fields
    )
    return len(checks)


def for_person(user: User, checks: QuerySet[Check]) -> QuerySet[Check]:
    """Those of the checks that this person can still answer blind."""
    # Only an answer can be taken back and given again: with any other, they saw the item whole.
    taken_back = Q(kind__in=ANSWERS, action__undone_by__isnull=False)
    theirs = Decision.objects.filter(by=user, item=OuterRef("item"))
    theirs = theirs.exclude(kind=Decision.Kind.DERIVED).exclude(taken_back)
    sound = Q(gold=False, item__state__in=ASKABLE) | Q(answer=F("item__label"))
    return checks.filter(sound, open=True).exclude(Exists(theirs))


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
    checks = Check.objects.filter(item=OuterRef("pk"))
    # A flag's comment names the labels that differ.
    disputed = Q(state=State.FLAGGED) & Q(Exists(checks))
    return ~disputed & (Q(by=access.user) | ~Q(Exists(checks.filter(open=True))))
