"""Packing a project's vectors into blocks, and reading them back as arrays."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from annotation.core.models import Project
from annotation.similarity.models import Block

FULL = 2000  # items
TYPES = {"items": "<i8", "looks": "u1", "keys": "i1"}
LOOK_ZERO, LOOK_STEPS = 128, 20  # looks are logarithms of grey levels, so within 6 of zero


def append(
    project: Project,
    items: Sequence[int],
    looks: Sequence[NDArray[np.float32]],
    keys: Sequence[NDArray[np.int8]],
) -> None:
    """Call it under the project's lock."""
    block = project.blocks.filter(count__lt=FULL).last() or Block(project=project)
    levels = np.rint(np.array(looks) * LOOK_STEPS + LOOK_ZERO).clip(0, 255)
    for field, values in (("items", items), ("looks", levels), ("keys", keys)):
        packed = np.asarray(values).astype(TYPES[field]).tobytes()
        setattr(block, field, bytes(getattr(block, field)) + packed)
    block.count += len(items)
    block.save()


def read(
    project: Project, field: Literal["looks", "keys"]
) -> tuple[NDArray[np.int64], NDArray[Any]]:
    """The described items' ids, and a row for each. Looks are in steps of 1 / LOOK_STEPS."""
    rows = list(project.blocks.order_by("pk").values_list("items", field))
    ids = np.frombuffer(b"".join(row[0] for row in rows), TYPES["items"])
    vectors = np.frombuffer(b"".join(row[1] for row in rows), TYPES[field])
    return ids, vectors.reshape(len(ids), -1 if rows else 0)
