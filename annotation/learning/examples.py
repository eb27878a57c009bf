"""Which labels a model learns from, and is tested on."""

from collections.abc import Iterator, Sequence

from django.db.models import QuerySet

from annotation.core.models import TRUSTED, Item, Project, Source, State
from annotation.core.workflow import workflow_of
from annotation.datasets.splits import assign_splits
from inference.records import Example, Picture
from labeling.batches import batches

# Rules label tens of thousands of near-identical skies a day. A few for each trusted label do.
BY_RULE_EACH, BY_RULE_LEAST = 1, 200
BATCH = 2000


def learnable(project: Project) -> QuerySet[Item]:
    """Never a model's own labels, and never the blind ones that measure it."""
    labelled = project.items.filter(state=State.LABELLED, label__retired=False)
    return labelled.exclude(source=Source.MODEL).exclude(draw__blind=True)


def gather(project: Project) -> list[Example]:
    """Examples of all three splits. Labels made by a rule are only ever for training."""
    fields = "pk", "group", "label__name", "boxes", "source"
    rows = list(learnable(project).filter(source__in=TRUSTED).values_list(*fields))
    by_rule = learnable(project).filter(source=Source.RULE).order_by("-pk").values_list(*fields)
    rows += by_rule[: max(BY_RULE_LEAST, BY_RULE_EACH * len(rows))]
    splits = assign_splits(project, ((group, label) for _, group, label, *_ in rows))
    pictures = dict(pictures_of(project, [pk for pk, *_ in rows]))
    examples = [
        Example(picture, label, splits[group], tuple(map(tuple, boxes)), group)
        for pk, group, label, boxes, source in rows
        if (picture := pictures[pk]) and (source in TRUSTED or splits[group] == "train")
    ]
    # By content, so that the same labels make the same model in whatever order they came.
    return sorted(examples, key=lambda example: example.picture.key or "")


def pictures_of(project: Project, item_ids: Sequence[int]) -> Iterator[tuple[int, Picture | None]]:
    for batch in batches(item_ids, BATCH):
        items = Item.objects.filter(pk__in=batch)
        for one in workflow_of(project).pictures(items):
            yield one.item_id, Picture(one.path, one.key) if one.path else None
