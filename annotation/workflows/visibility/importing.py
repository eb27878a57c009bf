"""Importing scans from observation XML, or from pictures whose names say when and where."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.core.assets import register_assets
from annotation.core.file_names import time_in, words_in
from annotation.core.models import Asset, Project
from annotation.core.reading import read_each
from annotation.core.workflow import Outcome
from annotation.core.zips import Namer
from annotation.workflows.visibility import arrivals, scans, stations
from annotation.workflows.visibility.arrivals import ObservationFile, PictureFile
from annotation.workflows.visibility.models import Scan, ScanImage, Station, View
from annotation.workflows.visibility.refusals import cause_of
from labeling.media.folders import Found
from labeling.visibility.compass import azimuth_of, name_of
from labeling.visibility.field_map import FieldMap
from labeling.visibility.landmarks import StateRow
from labeling.visibility.records import UNUSABLE, Mark, VisibilityError


@dataclass
class Choices:
    """What the user said about an import."""

    project: Project
    station: str = ""
    name_pattern: str = ""
    field_map: FieldMap | None = None
    states: Mapping[str, Sequence[StateRow]] = field(default_factory=dict)  # by a picture's place
    table: str = ""  # that the states are from
    set_up: Callable[[str], None] | None = None  # awaits the station's name that the files give


def import_scans(
    choices: Choices, progress: Callable[[float], None], files: Sequence[Found], name: Namer | None
) -> Iterator[Outcome]:
    def read(
        some: Sequence[Found], advance: Callable[[float], None]
    ) -> list[PictureFile | ObservationFile | Outcome]:
        one = partial(arrivals.read, field_map=choices.field_map, name=name)
        return list(read_each(some, arrivals.is_wanted, one, advance))

    results = read(files, lambda share: progress(0.6 * share))
    yield from (result for result in results if isinstance(result, Outcome))
    pictures = {one.place: one for one in results if isinstance(one, PictureFile)}
    documents = [one for one in results if isinstance(one, ObservationFile)]
    if choices.set_up:
        names = {one.observation.station for one in documents}
        names |= {
            words_in(Path(one.file).name, choices.name_pattern).get("station", "")
            for one in pictures.values()
        }
        if len(names := names - {""}) > 1:
            raise ValidationError(
                f"the files are of {', '.join(sorted(names))}: set one up at a time"
            )
        choices.set_up(names.pop() if names else "")
        choices.set_up = None
    loose, done = dict(pictures), 0
    refused = {
        arrivals.place_of(Path(one.file))
        for one in results
        if isinstance(one, Outcome) and one.error
    }
    # The oldest first, so that a station ends up with its latest landmarks.
    for document in sorted(documents, key=lambda one: (str(one.observation.time), one.file)):
        progress(share := 0.6 + 0.4 * (done := done + 1) / len(results))
        own: dict[str, PictureFile] = {}
        try:
            brought = {}  # a file that was named alone brings its pictures
            for image in filter(None, (view.image for view in document.observation.views)):
                path = arrivals.picture_named(document.file, image)
                loose.pop(place := arrivals.place_of(path), None)
                if place in pictures:
                    own[image] = pictures[place]
                elif place not in refused and path.is_file():
                    brought[image] = Found(str(path), named=True)
            fetched = read([*brought.values()], lambda _: progress(share))
            for image, one in zip(brought, fetched, strict=True):
                if isinstance(one, PictureFile):
                    own[image] = one
                elif isinstance(one, Outcome):
                    yield one
            outcomes = _add_observation(choices, document, own)
        except (ValidationError, VisibilityError) as error:
            outcomes = [Outcome(document.file, error=cause_of(error))]
            outcomes += [Outcome(one.file, error="its XML was refused") for one in own.values()]
        yield from outcomes
    for picture in sorted(loose.values(), key=lambda one: _sort_key(choices, one)):
        progress(0.6 + 0.4 * (done := done + 1) / len(results))
        try:
            yield _add_loose(choices, picture)
        except ValidationError as error:
            yield Outcome(picture.file, error=cause_of(error))
    yield from _unmatched(choices, files, {place.casefold() for place in pictures})


def _unmatched(choices: Choices, files: Sequence[Found], met: set[str]) -> Iterator[Outcome]:
    """Rows of the labels table that should have met a picture: all, if none did."""
    roots = tuple(
        arrivals.place_of(Path(root, "_"))[:-1].casefold()
        for root in {f.root for f in files}
        if root
    )
    none_met = met.isdisjoint(choices.states)
    for place, rows in choices.states.items():
        if place not in met and roots and (none_met or place.startswith(roots)):
            why = f"line {rows[0].line}: {rows[0].file} is not among the pictures"
            yield Outcome(choices.table, error=why)


def _sort_key(choices: Choices, picture: PictureFile) -> tuple[str, str]:
    return str(time_in(Path(picture.file).name, choices.name_pattern, "UTC")), picture.file


@transaction.atomic
def _add_observation(
    choices: Choices, document: ObservationFile, pictures: Mapping[str, PictureFile]
) -> list[Outcome]:
    seen = document.observation
    station = stations.station_named(choices.project, choices.station or seen.station)
    scans.lock(station)
    if station.latitude is None and seen.latitude is not None:
        stations.change_station(station, {"latitude": seen.latitude, "longitude": seen.longitude})
    time = seen.time or _time_of(station, document.file)
    source = register_assets(choices.project, [document.original])[document.original.sha256]
    current = not station.scans.filter(time__gt=time).exists()
    scans.check_time(station, time)
    whole = _rotation(station, time, pictures) if len(seen.views) > 1 else None
    outcomes, touched, absent = [], set(), []
    for part in seen.views:
        view = stations.view_towards(station, part.direction, part.azimuth)
        if not (part.image or part.marks):
            continue
        image = (
            scans.image_in(whole, view, time)
            if whole
            else scans.image_for(view, time, from_xml=True)
        )
        picture = pictures.get(part.image)
        touched.add(image.scan)
        if picture:
            stations.fit_picture(view, *picture.size)
        elif part.image and not image.asset_id:
            absent.append(part.image)
            image.awaited = arrivals.place_of(arrivals.picture_named(document.file, part.image))
        if part.quality == UNUSABLE:
            image.unusable = True
        elif part.quality != "good":
            image.quality = image.stated_fault = part.quality[:20]
        if part.marks and not image.scan.sources.filter(pk=source.pk).exists():
            _add_marks(view, image, part.marks, source, current=current)
        image.save()
        if picture:
            outcomes.append(_fill(choices, image, picture))
    known = all(scan.sources.filter(pk=source.pk).exists() for scan in touched)
    job = None
    for scan in touched:
        scan.sources.add(source)
        job = scans.request_sighting(scan.pk)
    details = {"warning": f"not there yet: {', '.join(absent)}"} if absent else {}
    return [
        Outcome(document.file, "duplicate" if known else "added", details=details, job=job),
        *outcomes,
    ]


def _rotation(station: Station, time: datetime, pictures: Mapping[str, PictureFile]) -> Scan:
    """An observation of several views is one scan, whatever lies near it."""
    hashes = [picture.original.sha256 for picture in pictures.values()]
    known = station.scans.filter(time=time).first() or scans.scan_holding(station, time, hashes)
    return known or scans.scan_at(station, time)


def _add_marks(
    view: View, image: ScanImage, marks: Sequence[Mark], source: Asset, *, current: bool
) -> None:
    rows = stations.place(view, [mark.landmark for mark in marks], current=current, revive=False)
    items = scans.add_sightings(image, image.asset or source, rows)
    states = {items[row.pk]: m.state for row, m in zip(rows, marks, strict=True) if m.state}
    scans.import_states(view.station, states)
    image.sighted = False


@transaction.atomic
def _add_loose(choices: Choices, picture: PictureFile) -> Outcome:
    path, project = Path(picture.file), choices.project
    image = ScanImage.objects.filter(awaited=picture.place, view__station__project=project).first()
    if image:
        return add_picture(choices, image.view, image.taken, picture)
    patterns = [choices.name_pattern, *project.stations.values_list("name_pattern", flat=True)]
    words = next(filter(None, (words_in(path.name, pattern) for pattern in patterns)), {})
    station = stations.station_named(project, choices.station or words.get("station", ""))
    if choices.name_pattern not in ("", station.name_pattern):
        stations.change_station(station, {"name_pattern": choices.name_pattern})
    time = _time_of(station, picture.file)
    names = list(station.views.values_list("direction", flat=True))
    direction = words.get("direction") or arrivals.direction_in(path, names)
    if direction not in names and (azimuth := azimuth_of(direction)) is not None:
        direction = name_of(azimuth) if direction.isalpha() else direction
    return add_picture(
        choices, stations.view_towards(station, direction, guessed=True), time, picture
    )


@transaction.atomic
def add_picture(choices: Choices, view: View, time: datetime, picture: PictureFile) -> Outcome:
    scans.lock(view.station)
    stations.fit_picture(view, *picture.size)
    image = scans.image_for(view, time)
    return replace(_fill(choices, image, picture), job=scans.request_sighting(image.scan_id))


def _fill(choices: Choices, image: ScanImage, picture: PictureFile) -> Outcome:
    asset: Asset = register_assets(choices.project, [picture.original])[picture.original.sha256]
    outcome, warning = scans.attach(image, asset)
    if image.asset and not image.sightings.exists():
        scans.add_sightings(image, image.asset, stations.active(image.view))
    if rows := choices.states.get(picture.place.casefold()):
        items = {
            name.casefold(): pk for name, pk in image.sightings.values_list("landmark__name", "pk")
        }
        for row in rows:
            if row.error or row.landmark.casefold() not in items:
                why = row.error or f"the view has no landmark {row.landmark!r}"
                raise ValidationError(f"line {row.line} of the labels table: {why}")
        states = {items[row.landmark.casefold()]: row.state for row in rows if row.state}
        scans.import_states(image.view.station, states)
    details = {"width": picture.size[0], "height": picture.size[1]}
    return Outcome(
        picture.file, outcome, details=details | ({"warning": warning} if warning else {})
    )


def _time_of(station: Station, file: str) -> datetime:
    path = Path(file)
    for name in (path.name, f"{path.parent.name}/{path.name}"):
        if time := time_in(name, station.name_pattern, station.time_zone):
            return time
    raise ValidationError("neither XML nor its name gives its time: set the station's name pattern")
