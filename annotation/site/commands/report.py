"""`skysift report`: the METAR visibility group from observation XML. It needs no database."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from annotation.site.console import Row, UsageError, progress, report
from labeling.media.folders import Found, find_files
from labeling.visibility import rules
from labeling.visibility.field_map import FieldMap, read_field_map
from labeling.visibility.observation import join, read_observation, rotation_of
from labeling.visibility.records import Observation, VisibilityError
from labeling.visibility.sun import LIGHTS, light_at

COLUMNS = ("File", "METAR", "US", "Notes")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="OBSERVATION.xml", help="an observation, or a folder of them"
    )
    parser.add_argument(
        "--light",
        choices=LIGHTS,
        help="count only the landmarks for this light (default: by the sun if the file gives "
        "its time and position, or else all)",
    )
    add_field_map_option(parser)


def add_field_map_option(parser: ArgumentParser) -> None:
    parser.add_argument("--field-map", metavar="FILE", help="where values lie in a vendor's XML")


def field_map_from(args: Namespace) -> FieldMap | None:
    try:
        return read_field_map(args.field_map) if args.field_map else None
    except VisibilityError as error:
        raise UsageError(f"{args.field_map}: {error}") from error


def run(args: Namespace) -> int:
    rows = _rows(args.paths, field_map_from(args), args.light)
    return report(rows, as_json=args.json, columns=COLUMNS, cells=_cells)


def _rows(paths: list[str], field_map: FieldMap | None, light: str | None) -> Iterator[Row]:
    """A line per file. A file of one view gets the report of its whole rotation."""
    wanted, files = list(filter(_is_xml, find_files(paths))), []
    with progress("Reading", len(wanted)) as advance:
        for found in wanted:
            files.append((found.path, _read(found, field_map)))
            advance(len(files))
    parts = (one for _, one in files if isinstance(one, Observation) and len(one.views) == 1)
    rotations = {rotation_of(whole): whole for whole in join(parts)}
    for path, content in files:
        if isinstance(content, str):
            yield {"file": path, "error": content}
            continue
        if len(content.views) == 1 and (key := rotation_of(content)):
            [content] = join([rotations[key], content])
        used = light or _light_of(content)
        yield {"file": path, **asdict(rules.report(content.views, used)), "light": used}


def _is_xml(found: Found) -> bool:
    path = Path(found.path)
    return found.named or (path.suffix.lower() == ".xml" and not path.name.startswith("._"))


def _read(found: Found, field_map: FieldMap | None) -> Observation | str:
    try:
        return found.error or read_observation(found.path, field_map)
    except VisibilityError as error:
        return str(error)


def _light_of(observation: Observation) -> str | None:
    if observation.latitude is None or observation.longitude is None or not observation.time:
        return None
    return light_at(observation.latitude, observation.longitude, observation.time)


def _cells(row: Row) -> list[object]:
    if "error" in row:
        return [row["file"], "refused", "", row["error"]]
    notes = ", ".join(flag.replace("_", " ") for flag in row["flags"])
    return [row["file"], row["metar"], row["statute_miles"], notes]
