"""Each person's record: how much they label, how fast, and how well."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import CharField, Count, F, Q, Sum
from django.db.models.functions import Cast, Substr
from django.utils import timezone

from annotation.accounts.models import User
from annotation.core.models import Action, Decision, Project
from annotation.core.standing import not_undone
from annotation.teams.agreement import independent_labels

LABELLING = (Action.Kind.LABEL, Action.Kind.CONFIRM)
MINUTE = Substr(Cast("created", CharField()), 1, len("2026-07-14 21:30"))


@dataclass(frozen=True)
class Record:
    user: str
    role: str  # empty for someone who has left, or is an admin of the whole site
    # In the period asked for, without what was undone:
    labels: int
    actions: int
    minutes: int  # in which they labelled something
    labels_a_minute: float | None
    # Ever:
    gold_asked: int
    gold_right: int
    compared: int  # their labels that met another person's independent one
    agreed: int


def records(project: Project, days: int) -> list[Record]:
    roles = dict(project.memberships.values_list("user", "role"))
    people = dict(User.objects.order_by("username").values_list("pk", "username"))
    # Naming the users lets the index skip what is older.
    lately = project.actions.filter(
        user__in=people,
        created__gte=timezone.now() - timedelta(days=days),
        kind__in=LABELLING,
        undone_by=None,
    )
    sums = Sum("items"), Count("*"), Count(MINUTE, distinct=True)
    totals = lately.values_list("user").annotate(labels=sums[0], actions=sums[1], minutes=sums[2])
    work = {user: rest for user, *rest in totals}
    gold = project.checks.filter(gold=True).values("item")
    answers = not_undone().filter(item__in=gold, kind=Decision.Kind.GOLD).values_list("by")
    scored = answers.annotate(
        asked=Count("*"), right=Count("pk", filter=Q(label=F("item__checked__answer")))
    )
    scores = {user: rest for user, *rest in scored}
    compared, agreed = Counter[int](), Counter[int]()
    for labels in independent_labels(project).values():
        for user, label in labels.items():
            compared[user] += len(labels) - 1
            agreed[user] += list(labels.values()).count(label) - 1
    found = []
    for user, name in people.items():
        if any(user in known for known in (roles, work, scores, compared)):
            count, actions, minutes = work.get(user, (0, 0, 0))
            asked, right = scores.get(user, (0, 0))
            pace = count / minutes if minutes else None
            found.append(
                Record(
                    *(name, roles.get(user, ""), count, actions, minutes, pace),
                    *(asked, right, compared[user], agreed[user]),
                )
            )
    return found
