"""`skysift experiment`: run a paper's study, wait for it, and copy out its report."""

import json
import shlex
import shutil
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from annotation.site.console import UsageError, progress, say
from annotation.site.home import open_home
from annotation.site.lookups import as_usage_errors, project_named
from inference.studies.catalogue import STUDIES


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("study", metavar="NAME", type=str.lower, choices=STUDIES, help=", ".join(STUDIES))
    add("project", metavar="PROJECT")
    add("--quick", action="store_true", help="a trial of minutes; the full size needs a GPU")
    add("--dataset", metavar="VERSION", default="", help="default: today's labels, frozen")
    add(
        "--all-sky",
        metavar="CAMERA,...",
        help='for lightning (default: those with "all-sky" or "fisheye" in their names)',
    )
    add("--output", metavar="PATH", default=".", help="an .html file, or a folder (default: .)")


def run(args: Namespace) -> int:
    open_home()
    from annotation.experiments.models import Experiment
    from annotation.experiments.starting import start
    from annotation.jobs.dispatch import cancel
    from annotation.jobs.waiting import finish

    project = project_named(args.project)
    report, numbers = _files(Path(args.output), Experiment(project=project, quick=args.quick).stem)
    with as_usage_errors():
        experiment = start(
            project, args.study, quick=args.quick, dataset=args.dataset, all_sky=args.all_sky
        )
    version = experiment.dataset
    again = ["skysift", "experiment", args.study, project.slug, *["--quick"] * args.quick]
    again += [f"--dataset={version.name}", f"--output={args.output}"]
    try:
        for work, job_id in (("Freezing", version.job_id), ("Experimenting", experiment.job_id)):
            with progress(work, 1) as advance:
                (job,) = finish([job_id], 1, advance)
    except KeyboardInterrupt:
        cancel(experiment.job)  # or a worker would carry on with it
        say(f"Stopped. To go on: {shlex.join(again)}")
        raise
    about = {"experiment": experiment.pk, "dataset": version.name}
    if job.state != job.State.DONE:
        if args.json:
            print(json.dumps(about | {"error": job.error or job.state}))
        say(f"skysift: no report was made: {job.error or job.state}. To go on: {shlex.join(again)}")
        return 1
    experiment.refresh_from_db()
    try:
        shutil.copyfile(experiment.report_path, report)
        shutil.copyfile(experiment.numbers_path, numbers)
    except OSError as error:
        raise UsageError(f"cannot copy {error.filename}: {error.strerror}") from error
    if args.json:
        about |= {"measured": experiment.measured, "unmeasured": experiment.unmeasured}
        print(json.dumps(about | {"report": str(report), "numbers": str(numbers)}))
    else:
        for reason, cells in Counter(experiment.unmeasured.values()).items():
            say(f"{cells} unmeasured: {reason}")
        print(f"{experiment.measured} cells measured on version {version.name}")
        print(f"Report: {report}\nNumbers: {numbers}")
    return 0 if experiment.measured else 1


def _files(output: Path, stem: str) -> tuple[Path, Path]:
    """Checked now, and not after hours of training."""
    from annotation.core.assets import is_original

    report = output if output.suffix.lower() in (".html", ".htm") else output / f"{stem}.html"
    numbers = report.with_name(f"{report.stem}-numbers.csv")
    try:
        report.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make the folder {report.parent}: {error.strerror}") from error
    for path in (report, numbers):
        if path.is_dir() or (path.is_file() and is_original(path)):
            raise UsageError(f"{path} is a folder or an imported original: name another --output")
    return report, numbers
