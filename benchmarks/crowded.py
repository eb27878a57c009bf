"""Projects of any size, written straight into the database in seconds.

Of each 100 items, 10 wait with a proposal, 10 have a person's label and 80 a rule's. Rare things
come last, where a scan in id order meets them latest. All items share one simulated picture.
"""

import os
from collections import Counter
from pathlib import Path

from django.db import connection, transaction
from django.db.models import Count, Max, Model

from annotation.accounts.models import User
from annotation.core import tally
from annotation.core.models import Asset, Decision, Item, Prediction, Project, Unit
from annotation.core.projects import create_project
from annotation.jobs.models import Job
from annotation.workflows.lightning.models import Sample, Video
from annotation.workflows.tle.models import TleImage
from annotation.workflows.visibility.models import Landmark, Report, Scan, ScanImage, Sighting
from labeling.visibility.compass import OCTANTS

SAMPLES_A_VIDEO, CAMERAS, RARE = 4, 5, 50
LANDMARKS_A_VIEW = 20
LANDMARKS = LANDMARKS_A_VIEW * len(OCTANTS)
# Items of one original, and of one unit.
SHARING = {
    "lightning": (SAMPLES_A_VIDEO, 1),
    "tle": (1, 1),
    "visibility": (LANDMARKS_A_VIEW, LANDMARKS),
}
WAITING, PERSONAL = "n % 100 < 10", "n % 100 BETWEEN 10 AND 19"


def insert(model: type[Model], count: int, where: str = "1 = 1", same=None, **varying: str) -> None:
    """Rows for n from 0. `varying` are SQL in n, and the other columns are those of `same`."""
    same = same or model()
    fields = [f for f in model._meta.concrete_fields if f.name in varying or not f.primary_key]
    fixed = [
        f.get_db_prep_save(getattr(same, f.attname), connection)
        for f in fields
        if f.name not in varying
    ]
    columns = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    values = ", ".join(
        varying[f.name].replace("%", "%%") if f.name in varying else "%s" for f in fields
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {model._meta.db_table} ({columns}) WITH RECURSIVE numbers(n) AS "
            f"(SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {count}) "
            f"SELECT {values} FROM numbers WHERE {where.replace('%', '%%')}",
            fixed,
        )


def next_id(model: type[Model]) -> int:
    return (model.objects.aggregate(last=Max("pk"))["last"] or 0) + 1


@transaction.atomic
def crowded_project(slug: str, workflow: str, count: int, picture: Path, user: User) -> Project:
    """In an SQLite home."""
    project = create_project(slug, workflow)
    each, together = SHARING[workflow]
    count -= count % together
    asset, unit, item, job, video = map(next_id, (Asset, Unit, Item, Job, Video))
    labels = list(project.labels.values_list("pk", flat=True))
    rare = f"n >= {count - RARE}"
    stat = picture.stat()
    file = Asset(
        project=project,
        location=os.fsencode(picture),
        size=stat.st_size,
        modified_ns=stat.st_mtime_ns,
    )
    insert(
        Asset,
        count // each,
        same=file,
        id=f"{asset} + n",
        sha256="printf('%064x', n)",
        file="'/data/' || n || '.dat'",
    )
    insert(Unit, count // together, same=Unit(project=project), id=f"{unit} + n", open=WAITING)
    some_class = f"{labels[0]} + n % {min(3, len(labels))}"
    decided = {
        "state": f"CASE WHEN {WAITING} THEN 'waiting' ELSE 'labelled' END",
        "source": f"CASE WHEN {WAITING} THEN '' WHEN {PERSONAL} THEN 'person' ELSE 'rule' END",
        "by": f"CASE WHEN {PERSONAL} THEN {user.pk} END",
        "label": f"CASE WHEN {WAITING} THEN NULL WHEN {PERSONAL} THEN {some_class} "
        f"WHEN {rare} THEN {labels[3 % len(labels)]} ELSE {labels[-1]} END",
    }
    proposed, sure = f"{WAITING} OR {PERSONAL}", "n % 997 / 997.0"
    ids = {"item": f"{item} + n"}
    insert(
        Item,
        count,
        same=Item(project=project),
        id=ids["item"],
        unit=f"{unit} + n / {together}",
        asset=f"{asset} + n / {each}",
        group="'night ' || (n / 1000)",
        camera=f"CASE WHEN {rare} THEN 'new' ELSE 'camera ' || (n / {each} % {CAMERAS}) END",
        taken=f"datetime('2026-05-01', (n * {100 * 86400 / count}) || ' seconds')",
        proposed=f"CASE WHEN {proposed} THEN {some_class} END",
        confidence=f"CASE WHEN {proposed} THEN {sure} END",
        **decided,
    )
    insert(Decision, count, **ids, **decided)
    insert(Prediction, count, proposed, **ids, label=some_class, confidence=sure)
    if workflow == "tle":
        insert(
            TleImage,
            count,
            same=TleImage(width=640, height=480, plain_suffix=".jpg"),
            **ids,
            asset=f"{asset} + n",
        )
    elif workflow == "visibility":
        _add_scans(project, count, user, asset, unit, item)
    else:
        pulsed = f"n * {each} % 100 < 20"
        insert(Job, count // each, same=Job(state=Job.State.DONE), id=f"{job} + n")
        insert(
            Video,
            count // each,
            same=Video(
                project=project, camera=project.cameras.create(name="camera 0"), frames=1800
            ),
            id=f"{video} + n",
            asset=f"{asset} + n",
            job=f"{job} + n",
            verdict=f"CASE WHEN {pulsed} THEN 'review' ELSE 'quiet' END",
            pulses=f"CASE WHEN {pulsed} THEN {each} ELSE 0 END",
        )
        insert(
            Sample,
            count,
            same=Sample(seconds=1, trace={"frames": [0, 1], "brightness": [0, 1]}),
            **ids,
            **dict.fromkeys(("frame", "first", "last"), f"100 * (n % {each})"),
            video=f"{video} + n / {each}",
            kind=f"CASE WHEN {proposed} THEN 'pulse' ELSE 'background' END",
            found=f"({proposed})",
        )
    kinds = project.items.values_list("project", "state", "label", "source").annotate(Count("pk"))
    tally.add(Counter({row[:-1]: row[-1] for row in kinds}))
    return project


def _add_scans(project: Project, count: int, user: User, asset: int, unit: int, item: int) -> None:
    """Of one station, every five minutes, and each with a report."""
    station, scans, views = project.stations.create(name="new"), count // LANDMARKS, len(OCTANTS)
    first_view, *_ = (
        station.views.create(direction=name, azimuth=45 * turn, width=640, height=480).pk
        for turn, name in enumerate(OCTANTS)
    )
    landmark, image = next_id(Landmark), next_id(ScanImage)
    insert(
        Landmark,
        LANDMARKS,
        same=Landmark(box=[100, 100, 40, 40]),
        view=f"{first_view} + n / {LANDMARKS_A_VIEW}",
        name="'mark ' || n",
        distance=f"100 + 500 * (n % {LANDMARKS_A_VIEW})",
    )
    time = "datetime('2026-05-01', (5 * ({})) || ' minutes')"
    insert(Scan, scans, same=Scan(station=station), unit=f"{unit} + n", time=time.format("n"))
    report = Report(version=1, author=user, metar="9999", computed={"metar": "9999"})
    insert(Report, scans, same=report, id="printf('%032x', n)", scan=f"{unit} + n")
    insert(
        ScanImage,
        scans * views,
        same=ScanImage(sighted=True),
        scan=f"{unit} + n / {views}",
        view=f"{first_view} + n % {views}",
        taken=time.format(f"n / {views}"),
        asset=f"{asset} + n",
    )
    insert(
        Sighting,
        count,
        same=Sighting(proposed="visible", score=0.9),
        item=f"{item} + n",
        image=f"{image} + n / {LANDMARKS_A_VIEW}",
        landmark=f"{landmark} + n % {LANDMARKS}",
    )
