"""Setting a station up: its views, landmarks and references."""

import shutil
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.core.assets import keep, original_path
from annotation.core.models import Asset, Project
from annotation.workflows.feeds import change_feed
from annotation.workflows.visibility.models import Landmark, Reference, Station, View
from labeling.visibility import landmarks, records
from labeling.visibility.compass import azimuth_of

DEFAULT_NAME, DEFAULT_DIRECTION = "default", "N"
SAME_DIRECTION = 1  # degrees


def station_named(project: Project, name: str) -> Station:
    """Made if it is new. With no name, the project's only station."""
    stations = list(project.stations.all())
    if not name and len(stations) > 1:
        raise ValidationError("this project has several stations: say which (--station)")
    for station in stations:
        if not name or station.name.casefold() == name.casefold():
            return station
    return change_station(Station(project=project, name=name or DEFAULT_NAME), {})


@transaction.atomic
def change_station(station: Station, changes: Mapping[str, Any]) -> Station:
    change_feed(station, changes, any_case=True)
    return station


def view_towards(
    station: Station, direction: str, azimuth: float | None = None, *, guessed: bool = False
) -> View:
    """The view of that name or bearing, made if it is new. With neither, the only view.

    A direction `guessed` from a picture adds no view to a station that has been set up, where it
    would take a share of the horizon in every scan.
    """
    views = list(station.views.all())
    if not direction and azimuth is None:
        if len(views) > 1:
            raise ValidationError(f"{station.name} has several views, and no direction is given")
        return views[0] if views else view_towards(station, DEFAULT_DIRECTION)
    azimuth = azimuth_of(direction) if azimuth is None else azimuth
    named = [view for view in views if view.direction.casefold() == direction.casefold()]
    if named:
        return named[0]
    if azimuth is None:
        raise ValidationError(f"{direction!r} is neither a view of {station.name} nor a direction")
    for view in views:
        if abs((view.azimuth - azimuth + 180) % 360 - 180) < SAME_DIRECTION:
            return view
    if guessed and Landmark.objects.filter(view__station=station).exists():
        raise ValidationError(f"{station.name} has no view towards {direction}: add it first")
    view = View(station=station, direction=direction, azimuth=azimuth % 360)
    view.full_clean()
    view.save()
    return view


def active(view: View) -> list[Landmark]:
    return list(view.landmarks.filter(retired=False))


def fit_picture(view: View, width: int, height: int) -> None:
    """A view takes the size of its first picture, which must hold its landmarks."""
    if not view.width:
        _check_inside([one.plain(view.direction) for one in active(view)], width, height)
        view.width, view.height = width, height
        view.save(update_fields=["width", "height"])


def _check_inside(marks: Sequence[records.Landmark], width: int, height: int) -> None:
    try:
        landmarks.check_inside([mark for mark in marks if mark.box], width, height)
    except records.VisibilityError as error:
        raise ValidationError(str(error)) from error


def place(
    view: View, marks: Sequence[records.Landmark], *, current: bool = True, revive: bool = True
) -> list[Landmark]:
    """The rows for these landmarks. If `current`, each replaces another of the same name.

    Without `revive`, one that was retired stays so: a camera's XML does not undo an admin's edit.
    """
    if view.width:
        _check_inside(marks, view.width, view.height)
    known, rows = list(view.landmarks.order_by("retired", "-pk")), []
    for mark in marks:
        namesakes = [one for one in known if one.name.casefold() == mark.name.casefold()]
        box, use = list(mark.box) if mark.box else None, mark.use
        if box is None and namesakes:
            box, use = namesakes[0].box, namesakes[0].use
        row = next(
            (
                one
                for one in namesakes
                if (one.distance, one.box, one.use) == (mark.distance, box, use)
            ),
            None,
        )
        replaces = current and (row is None or (row.retired and revive))
        row = row or Landmark.objects.create(
            view=view, name=mark.name, distance=mark.distance, box=box, use=use, retired=not current
        )
        if replaces and namesakes:
            Landmark.objects.filter(pk__in=[one.pk for one in namesakes]).update(retired=True)
            Landmark.objects.filter(pk=row.pk).update(retired=False)
        rows.append(row)
    return rows


@transaction.atomic
def add_landmarks(station: Station, marks: Sequence[records.Landmark]) -> None:
    for direction in dict.fromkeys(mark.direction for mark in marks):
        place(view_towards(station, direction), [m for m in marks if m.direction == direction])


@transaction.atomic
def draw_landmark(view: View, mark: records.Landmark, replaces: int | None) -> Landmark:
    view.landmarks.filter(pk=replaces or 0).update(retired=True)
    if any(one.name.casefold() == mark.name.casefold() for one in active(view)):
        raise ValidationError(f"This view already has a landmark named {mark.name}.")
    return place(view, [mark])[0]


@transaction.atomic
def add_reference(view: View, asset: Asset, size: tuple[int, int], light: str = "") -> Reference:
    fit_picture(view, *size)
    if size != (view.width, view.height):
        raise ValidationError(f"A reference must be {view.width}x{view.height}, as its view is.")
    # Cameras overwrite and delete their files, and a view without its reference has no proposals.
    kept = keep(original_path(asset), asset.file, shutil.copyfile)
    Asset.objects.filter(pk=asset.pk).update(location=kept.location, modified_ns=kept.modified_ns)
    return Reference.objects.update_or_create(view=view, asset=asset, defaults={"light": light})[0]
