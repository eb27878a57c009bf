"""`skysift export`: run an export job, and put its result where the user asked."""

import shutil
import zipfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from annotation.site.commands.dataset import add_filter_option, filter_of
from annotation.site.console import UsageError, progress, report, say
from annotation.site.home import open_home
from annotation.site.lookups import as_usage_errors, project_named


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT")
    parser.add_argument(
        "--format",
        required=True,
        help="csv, jsonl, imagefolder, coco, yolo, webdataset, or for visibility xml",
    )
    parser.add_argument(
        "--output",
        required=True,
        metavar="PATH",
        help="for csv and jsonl a file; for the others, a new folder or a .zip",
    )
    parser.add_argument("--dataset", default="", metavar="NAME", help="a frozen version")
    add_filter_option(parser)


def run(args: Namespace) -> int:
    open_home()
    from annotation.datasets.exporting import discard, start_export
    from annotation.datasets.formats import format_named
    from annotation.jobs.waiting import finish

    project, output = project_named(args.project), Path(args.output)
    with as_usage_errors():
        as_folder = (
            bool(format_named(project, args.format).layout) and output.suffix.lower() != ".zip"
        )
    try:
        _check(output, as_folder)
        with as_usage_errors():
            export = start_export(
                project, args.format, dataset=args.dataset, filter=filter_of(args)
            )
        with progress("Exporting", 1) as advance:
            (job,) = finish([export.job_id], 1, advance)
        export.refresh_from_db()
        try:
            if not job.error:
                _deliver(export.path, output, as_folder)
        finally:
            discard(export)
    except OSError as error:
        raise UsageError(f"cannot write {output}: {error.strerror}") from error
    if export.left_out:
        say(f"Items left out: {export.left_out}. The export's README.md says why.")
    counts = {"items": export.items, "left_out": export.left_out}
    return report(
        [{"file": args.output} | ({"error": job.error} if job.error else counts)],
        as_json=args.json,
        columns=["File", "Items"],
        cells=lambda row: [row["file"], row.get("items", row.get("error"))],
    )


def _check(output: Path, as_folder: bool) -> None:
    from annotation.core.assets import is_original

    if as_folder and output.exists() and (output.is_file() or any(output.iterdir())):
        raise UsageError(f"{output} is not an empty folder: old pictures would mix with new ones")
    if not as_folder and output.is_dir():
        raise UsageError(f"{output} is a folder: name the file to write")
    if output.is_file() and is_original(output):
        raise UsageError(f"{output} is an imported original, and those are never changed")
    output.parent.mkdir(parents=True, exist_ok=True)


def _deliver(source: Path, output: Path, as_folder: bool) -> None:
    if as_folder:
        with zipfile.ZipFile(source) as archive:
            archive.extractall(output)
    else:
        with source.open("rb") as finished, output.open("wb") as target:  # it may be a pipe
            shutil.copyfileobj(finished, target)
