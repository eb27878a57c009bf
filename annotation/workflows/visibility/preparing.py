"""The options of `skysift import visibility`."""

import os
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction

from annotation.core.assets import examine, register_assets
from annotation.core.file_names import validate_pattern
from annotation.core.models import Project
from annotation.workflows.visibility import scans, stations
from annotation.workflows.visibility.refusals import naming, size_of
from labeling.visibility.field_map import read_field_map
from labeling.visibility.landmarks import read_landmarks, read_states


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--station", metavar="NAME", help="made if it is new (default: as the files say)")
    add("--landmarks", metavar="FILE", help="a table or an observation, to set the station up")
    add("--reference", action="append", metavar="IMAGE", help="a clear picture of a view")
    add("--labels", metavar="CSV", help="a table of file,landmark,state")
    add("--add-classes", action="store_true", help="no effect: they are fixed")
    add("--field-map", metavar="FILE", help="how to read another vendor's XML")
    add("--name-pattern", help="as in {station}_{direction}_%%Y%%m%%d%%H%%M; saved on the station")
    add("--time-zone", help="of the time in file names; saved on the station")


def prepare(project: Project, options: Mapping[str, Any]) -> Any:
    from annotation.workflows.visibility.arrivals import place_of
    from annotation.workflows.visibility.importing import Choices

    choices = Choices(project, options.get("station") or "", options.get("name_pattern") or "")
    if choices.name_pattern:
        validate_pattern(choices.name_pattern)
    if path := options.get("field_map"):
        with naming(path):
            choices.field_map = read_field_map(path)
    if table := options.get("labels"):
        states = defaultdict(list)
        with naming(table):
            rows = read_states(table)
        for row in rows:
            picture = os.path.normpath(Path(table).parent / row.file.replace("\\", "/"))
            states[place_of(Path(picture)).casefold()].append(row)
        choices.states, choices.table = states, str(table)
    if any(options.get(key) for key in ("landmarks", "reference", "time_zone")):
        choices.set_up = partial(_set_up, project, options)
        if choices.station:
            choices.set_up(choices.station)
            choices.set_up = None
    return choices


@transaction.atomic
def _set_up(project: Project, options: Mapping[str, Any], name: str) -> None:
    from annotation.workflows.visibility.arrivals import direction_in

    station = stations.station_named(project, name)
    if zone := options.get("time_zone"):
        stations.change_station(station, {"time_zone": zone})
    if table := options.get("landmarks"):
        with naming(table):
            stations.add_landmarks(station, read_landmarks(table))
    for picture in options.get("reference") or ():
        size = size_of(path := Path(picture), picture)
        with naming(picture):
            names = list(station.views.values_list("direction", flat=True))
            view = stations.view_towards(station, direction_in(path, names))
            (asset,) = register_assets(project, [examine(path)]).values()
            stations.add_reference(view, asset, size)
    scans.set_up_changed(station)
