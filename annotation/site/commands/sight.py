"""`skysift sight`: judge the landmarks in pictures of one view. It needs no database."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict

from annotation.site.commands.report import add_field_map_option, field_map_from
from annotation.site.console import Row, UsageError, progress, report
from labeling.media.folders import find_files
from labeling.media.image import ImageError, is_image_candidate, load_image
from labeling.visibility.compass import azimuth_of
from labeling.visibility.landmarks import read_landmarks
from labeling.visibility.records import OBSCURED, Landmark, VisibilityError
from labeling.visibility.settings import DEFAULT_THRESHOLDS, METHODS
from labeling.visibility.sighting import Reference, check_alike, sight

COLUMNS = ("File", "Quality", "Shift", "Visible", "Obscured")


class RefusedError(Exception):
    """A file without which no picture can be judged: its path, and the cause."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="IMAGE", help="a picture, or a folder of them")
    parser.add_argument(
        "--landmarks", required=True, metavar="FILE", help="a table, or an observation's XML"
    )
    parser.add_argument(
        "--reference",
        required=True,
        action="append",
        metavar="CLEAR_IMAGE",
        help="the view in clear weather; give one for each kind of light",
    )
    parser.add_argument("--method", choices=METHODS, default=METHODS[0])
    defaults = ", ".join(f"{level:g} for {name}" for name, level in DEFAULT_THRESHOLDS.items())
    parser.add_argument(
        "--threshold", type=float, metavar="SCORE", help=f"visible from here (default: {defaults})"
    )
    parser.add_argument("--direction", help="the view, if the landmarks file has several")
    add_field_map_option(parser)


def run(args: Namespace) -> int:
    return report(_rows(args), as_json=args.json, columns=COLUMNS, cells=_cells)


def _rows(args: Namespace) -> Iterator[Row]:
    try:
        references = _references(args)
    except RefusedError as refusal:
        yield dict(zip(("file", "error"), refusal.args, strict=True))
        return
    files = [f for f in find_files(args.paths) if f.named or f.error or is_image_candidate(f.path)]
    previous = None
    with progress("Sighting", len(files)) as advance:
        for done, found in enumerate(files, 1):
            advance(done)
            try:
                if found.error:
                    raise ImageError(found.error)
                picture = load_image(found.path)
                sighted = sight(picture, references, args.method, args.threshold, previous)
            except (ImageError, VisibilityError) as error:
                yield {"file": found.path, "error": str(error)}
                continue
            previous = picture
            yield {
                "file": found.path,
                **asdict(sighted),
                "reference": args.reference[sighted.reference],
            }


def _references(args: Namespace) -> list[Reference]:
    try:
        landmarks = _of_view(read_landmarks(args.landmarks, field_map_from(args)), args)
    except VisibilityError as error:
        raise RefusedError(args.landmarks, str(error)) from error
    references = []
    for path in args.reference:
        try:
            references.append(Reference(load_image(path), landmarks))
        except ImageError as error:
            raise RefusedError(path, str(error)) from error
        except VisibilityError as error:
            raise RefusedError(args.landmarks, f"{error} (reference {path})") from error
        try:
            check_alike(references)
        except VisibilityError as error:
            raise RefusedError(path, str(error)) from error
    return references


def _of_view(landmarks: list[Landmark], args: Namespace) -> list[Landmark]:
    directions = dict.fromkeys(_bearing(landmark.direction) for landmark in landmarks)
    names = ", ".join(dict.fromkeys(landmark.direction or '""' for landmark in landmarks))
    if args.direction is None:
        if len(directions) > 1:
            raise UsageError(f"{args.landmarks} has several views: add --direction, one of {names}")
        return landmarks
    if list(directions) == [""]:
        return landmarks
    if (wanted := _bearing(args.direction)) not in directions:
        raise UsageError(f"{args.landmarks} has no direction {args.direction}, only {names}")
    return [landmark for landmark in landmarks if _bearing(landmark.direction) == wanted]


def _bearing(direction: str) -> float | str:
    azimuth = azimuth_of(direction)
    return direction.casefold() if azimuth is None else azimuth


def _cells(row: Row) -> list[object]:
    if "error" in row:
        return [row["file"], "refused", "", "", row["error"]]
    marks = row["landmarks"]
    hidden = [mark["name"] for mark in marks if mark["state"] == OBSCURED]
    shift, seen = "{}, {}".format(*row["shift"]), f"{len(marks) - len(hidden)} of {len(marks)}"
    return [row["file"], row["quality"], shift, seen, ", ".join(hidden)]
