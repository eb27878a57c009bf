"""How far people agree, from the labels that they gave without seeing each other's."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from django.db.models import F

from annotation.core.models import Decision, Project, State
from annotation.core.standing import not_undone


@dataclass(frozen=True)
class Confusion:
    classes: list[str]  # two
    pairs: int  # of people, of whom one chose each


@dataclass(frozen=True)
class Agreement:
    items: int  # with two or more independent labels
    alpha: float | None  # Krippendorff's, nominal; None without items, or with only one class
    share: float | None  # of pairs of people who chose the same class
    confusions: list[Confusion]  # the most frequent first


def agreement(project: Project, items: Iterable[dict[int, int]] | None = None) -> Agreement:
    """Over the project's overlap, or over these of its `independent_labels`."""
    items = independent_labels(project).values() if items is None else items
    names = dict(project.labels.values_list("pk", "name"))
    ratings = [[names[label] for label in by_person.values()] for by_person in items]
    pairs = Counter(pair for labels in ratings for pair in combinations(sorted(labels), 2))
    same = sum(count for (one, other), count in pairs.items() if one == other)
    return Agreement(
        len(ratings),
        alpha(ratings),
        same / pairs.total() if pairs else None,
        [
            Confusion([one, other], count)
            for (one, other), count in sorted(pairs.items(), key=lambda pair: (-pair[1], pair[0]))
            if one != other
        ],
    )


def independent_labels(project: Project) -> dict[int, dict[int, int]]:
    """By item, each person's label id: the first person's, and then the blind answers."""
    # From the answers' side, since they are few and the project's items are many.
    blind_ones = Decision.objects.filter(kind=Decision.Kind.BLIND).alias(
        owner=F("item__project") + 0
    )
    answered = blind_ones.filter(owner=project.pk).values("item")
    log = not_undone().filter(item__in=answered, by__isnull=False, state=State.LABELLED)
    first: dict[int, tuple[int, int]] = {}
    answers: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for item, by, label, kind in log.order_by("pk").values_list("item", "by", "label", "kind"):
        if kind == Decision.Kind.BLIND:
            answers[item][by] = label
        # Anyone else saw the first label, and so may its giver have seen an answer.
        elif kind != Decision.Kind.GOLD and item not in answers and first.get(item, (by,))[0] == by:
            first[item] = by, label
    found = {
        item: dict([first[item]] if item in first else []) | blind
        for item, blind in answers.items()
    }
    return {item: labels for item, labels in found.items() if len(labels) > 1}


def alpha(ratings: Iterable[Sequence[str]]) -> float | None:
    """One less the disagreement that was seen, over that expected by chance."""
    totals, seen = Counter[str](), 0.0
    for labels in ratings:
        if len(labels) > 1:
            totals.update(counts := Counter(labels))
            seen += _unlike_pairs(counts) / (len(labels) - 1)
    by_chance = _unlike_pairs(totals)
    return 1 - (totals.total() - 1) * seen / by_chance if by_chance else None


def _unlike_pairs(counts: Counter[str]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())
