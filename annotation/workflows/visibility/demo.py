"""The demo: a simulated airport, where fog has rolled in over the last hour."""

import math
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

from annotation.core.assets import keep, register_assets
from annotation.core.models import Project
from annotation.jobs.runner import Run
from annotation.workflows.visibility import stations
from annotation.workflows.visibility.arrivals import PictureFile
from annotation.workflows.visibility.importing import Choices, add_picture
from labeling.media.encoding import encode
from labeling.simulator.airport import DIRECTIONS, airport_landmarks, draw_view

SIZE = (1280, 720)
CLEAR = 40_000  # metres
VISIBILITIES = (20_000, 11_000, 7000, 4500, 3200, 2200)  # of each scan, in turn
FOG_FROM, FOG_BANK = 225, 0.8  # its bearing, and how much thicker it is that way, as an exponent
INTERVAL_MINUTES = 10


def simulate(run: Run, project: int) -> None:
    choices = Choices(Project.objects.get(pk=project))
    # The project's own time, so that a second attempt finishes the first one's scans.
    now = choices.project.created.replace(second=0, microsecond=0)
    # The airport is put where it is now late morning, so that its pictures agree with the sun.
    longitude = round((15 * (11 - now.hour - now.minute / 60) + 180) % 360 - 180, 1)
    station = stations.change_station(
        stations.station_named(choices.project, "SIMA"),
        {"latitude": 10, "longitude": longitude, "interval_minutes": INTERVAL_MINUTES},
    )
    stations.add_landmarks(station, airport_landmarks(SIZE))
    views = [stations.view_towards(station, direction) for direction in DIRECTIONS]
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:

        def picture(direction: str, metres: float, seed: int) -> PictureFile:
            path = Path(folder, f"simulated_{seed}_{direction}.jpg")
            path.write_bytes(encode(draw_view(direction, metres, size=SIZE, seed=seed)[0], "jpg"))
            return PictureFile(path.name, "", replace(keep(path, path.name), simulated=True), SIZE)

        for view in views:
            original = picture(view.direction, CLEAR, 0).original
            (asset,) = register_assets(choices.project, [original]).values()
            stations.add_reference(view, asset, SIZE, "day")
        for turn, metres in enumerate(VISIBILITIES, 1):
            run.progress(turn / (len(VISIBILITIES) + 1))
            time = now - timedelta(minutes=INTERVAL_MINUTES * (len(VISIBILITIES) - turn))
            for view in views:
                bank = math.exp(-FOG_BANK * math.cos(math.radians(view.azimuth - FOG_FROM)))
                add_picture(choices, view, time, picture(view.direction, metres * bank, turn))
