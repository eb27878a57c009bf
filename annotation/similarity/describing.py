"""Reading items' pictures, and saving their prints and looks."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from django.db import transaction

from annotation.core.models import Project
from annotation.core.workflow import workflow_of
from annotation.jobs.cores import cores
from annotation.similarity import blocks
from annotation.similarity.models import Print
from inference.changes import change
from inference.recipes import DEFAULT_RECIPES, recipe_for
from labeling.batches import batches
from labeling.likeness.looks import look_of
from labeling.likeness.prints import Floats, key_of, print_of, shrunk
from labeling.media.image import ImageError, load_image
from labeling.media.pixels import Pixels

BATCH = 100  # pictures saved together
CHANGE_PIXELS = 224


@dataclass(frozen=True)
class Description:
    cells: Pixels
    look: Floats


def holds_composites(project: Project) -> bool:
    """Whether its pictures' colours are three frames, as its models take them to be."""
    return project.workflow in DEFAULT_RECIPES and recipe_for(project.workflow).input == "tsc"


def description_of(picture: Pixels, composite: bool) -> Description:
    small = shrunk(picture)
    look = change(picture, CHANGE_PIXELS).measures if composite else look_of(small)
    return Description(print_of(small, composite), look)


def describe(project: Project, item_ids: Sequence[int], progress: Callable[[float], None]) -> None:
    read, done = partial(_read, composite=holds_composites(project)), 0
    with ThreadPoolExecutor(cores()) as threads:
        for batch in batches(item_ids, BATCH):
            pictures = workflow_of(project).pictures(project.items.filter(pk__in=batch))
            paths = {picture.item_id: picture.path for picture in pictures}
            found = threads.map(read, map(paths.get, batch))
            save(project, dict(zip(batch, found, strict=True)))
            progress((done := done + len(batch)) / len(item_ids))


def _read(path: Path | None, composite: bool) -> Description | None:
    try:
        return description_of(load_image(path), composite) if path else None
    except ImageError:
        return None


@transaction.atomic
def save(project: Project, found: dict[int, Description | None]) -> None:
    project.lock()
    before = Print.objects.filter(pk__in=found)
    before.filter(readable=False).delete()
    for item in before.values_list("pk", flat=True):  # another job got there first
        del found[item]
    Print.objects.bulk_create(
        Print(item_id=item, project=project, cells=one.cells.tobytes())
        if one
        else Print(item_id=item, project=project, readable=False, compared=True)
        for item, one in found.items()
    )
    if good := {item: one for item, one in found.items() if one}:
        looks = [one.look for one in good.values()]
        blocks.append(project, list(good), looks, [key_of(one.cells) for one in good.values()])
