"""The TLE workflow's jobs."""

import random
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

from annotation.core.assets import keep
from annotation.core.models import Project
from annotation.jobs.runner import Run
from annotation.workflows.tle.captions import Captions
from annotation.workflows.tle.images import Arrival, Importer
from labeling.media.encoding import encode
from labeling.tle.labels import Entry

# Images of each class. The labelled ones give the guide its examples. They are too few to set
# training off, so a newcomer's machine downloads nothing until they have labelled some.
DEMO_LABELLED, DEMO_WAITING = 2, 12


def simulate_demo(run: Run, project: int) -> None:
    from labeling.simulator.tle import CLASSES, draw_tle

    captions, importer = Captions(Project.objects.get(pk=project), station="simulator"), Importer()
    rounds = DEMO_LABELLED + DEMO_WAITING
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        for turn in range(rounds):
            run.progress(turn / rounds)
            arrivals = []
            shuffled = random.Random(turn).sample(list(CLASSES), len(CLASSES))
            for seed, label in enumerate(shuffled, turn * len(CLASSES)):
                picture, boxes = draw_tle(label, seed)
                path = Path(folder, f"simulated_{seed:03}.jpg")
                path.write_bytes(encode(picture, "jpg"))
                original = replace(keep(path, path.name), simulated=True)
                entry = Entry("", label, boxes=boxes) if turn < DEMO_LABELLED else Entry("")
                height, width = picture.shape[:2]
                arrivals.append(Arrival(path.name, original, width, height, ".jpg", entry=entry))
            importer.add(captions, arrivals)
