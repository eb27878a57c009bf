"""`skysift predict`: classify pictures with a project's model. Nothing is added to the project."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from annotation.site.console import Row, UsageError, positive, progress, report
from annotation.site.home import open_home
from annotation.site.lookups import project_named
from inference.records import Guess, ModelError, Picture
from labeling.media.folders import find_files

if TYPE_CHECKING:
    from annotation.learning.models import ModelVersion


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT")
    parser.add_argument("paths", nargs="+", metavar="IMAGE", help="a picture, or a folder of them")
    parser.add_argument("--model", type=positive, metavar="ID", help="default: the current one")


def run(args: Namespace) -> int:
    open_home()
    from annotation.learning.loop import loop_of

    project = project_named(args.project)
    # A model of a binary task never becomes current, but may be the only one.
    usable = project.versions.filter(job__state="done", discarded=False).order_by("pk")
    version = (
        usable.filter(pk=args.model).last()
        if args.model
        else loop_of(project).current or usable.last()
    )
    if version is None:
        raise UsageError(f"{project.slug} has no such model. Train one with `skysift train`.")
    try:
        return report(
            _predict(version, args.paths), as_json=args.json, columns=COLUMNS, cells=_cells
        )
    except ModelError as error:
        raise UsageError(str(error)) from error


def _predict(version: "ModelVersion", paths: list[str]) -> Iterator[Row]:
    from inference.prediction import Predictor
    from labeling.media.image import is_image_candidate

    now = dict(version.project.labels.values_list("pk", "name"))
    names = {name: now[pk] for name, pk in version.label_ids.items()}
    files = [f for f in find_files(paths) if f.named or f.error or is_image_candidate(f.path)]
    guesses = Predictor(version.folder).predict(Picture(Path(f.path)) for f in files if not f.error)
    with progress("Predicting", len(files)) as advance:
        for done, found in enumerate(files, 1):
            advance(done)
            if found.error:
                yield {"file": found.path, "error": found.error}
            elif isinstance(guess := next(guesses), Guess):
                scores = {names.get(name, name): round(p, 6) for name, p in guess.scores.items()}
                label = names.get(guess.label, guess.label)
                yield {"file": found.path, "label": label, "scores": scores, "box": guess.box}
            else:
                yield {"file": found.path, "error": guess.cause}


COLUMNS = ("File", "Label", "Confidence", "Box")


def _cells(row: Row) -> list[object]:
    if "error" in row:
        return [row["file"], "refused", "", row["error"]]
    return [row["file"], row["label"], f"{row['scores'][row['label']]:.0%}", row["box"] or ""]
