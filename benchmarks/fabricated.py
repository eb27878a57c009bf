"""Lightning projects made straight from pictures, for benchmarks that need more samples than
there is time to screen."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from annotation.site.home import open_home

STROKES_A_VIDEO = 4


def use_home(folder: Path) -> None:
    os.environ["SKYSIFT_HOME"] = str(folder)
    open_home()


def fabricate(slug: str, pictures: Sequence[dict[str, Path]], size: tuple[int, int]) -> list[int]:
    """A waiting sample for each set of files, named like `tsc-{}.png`. Returns their ids."""
    from django.db import transaction

    from annotation.core.decisions import add_items, decide
    from annotation.core.models import Asset, Decision, Item, Project, State, Unit
    from annotation.core.projects import create_project
    from annotation.jobs.models import Job
    from annotation.workflows.lightning.models import Sample, Video

    project = Project.objects.filter(slug=slug).first() or create_project(slug, "lightning")
    camera, _ = project.cameras.get_or_create(name="simulator")
    known, ids = project.videos.count(), []
    with transaction.atomic():
        for start in range(0, len(pictures), STROKES_A_VIDEO):
            own = pictures[start : start + STROKES_A_VIDEO]
            name = f"{slug}-{known + start // STROKES_A_VIDEO}.avi"
            sha256 = hashlib.sha256(name.encode()).hexdigest()
            asset = Asset.objects.create(
                project=project, sha256=sha256, file=name, location=b"", size=0, modified_ns=0
            )
            video = Video.objects.create(
                project=project,
                asset=asset,
                camera=camera,
                job=Job.objects.create(state=Job.State.DONE),
                verdict="review",
                pulses=len(own),
                frames=1800,
                width=size[0],
                height=size[1],
            )
            asset.derived.mkdir(parents=True)
            units = Unit.objects.bulk_create(Unit(project=project) for _ in own)
            items = add_items(
                Item(project=project, unit=unit, asset=asset, group=sha256, camera=camera.name)
                for unit in units
            )
            samples = []
            for place, (item, files) in enumerate(zip(items, own, strict=True), 1):
                frame = 100 * place
                for pattern, file in files.items():
                    for step in (-1, 0, 1) if pattern.startswith("frame") else (0,):
                        (asset.derived / pattern.format(frame + step)).symlink_to(file)
                around = range(frame - 20, frame + 21)
                trace = {
                    "frames": [*around],
                    "brightness": [20 + 30 * (n == frame) for n in around],
                }
                span = {"frame": frame, "first": frame, "last": frame, "seconds": frame / 60}
                samples.append(
                    Sample(
                        item=item,
                        video=video,
                        kind="pulse",
                        found=True,
                        box=[9, 9, 99, 99],
                        trace=trace,
                        **span,
                    )
                )
            Sample.objects.bulk_create(samples)
            decide([Decision(item=item, state=State.WAITING) for item in items])
            ids += [item.pk for item in items]
    return ids
