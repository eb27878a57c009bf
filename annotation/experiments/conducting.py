"""The job that runs an experiment and writes its report."""

import time

from django.utils import timezone

from annotation.core.workflow import workflow_of
from annotation.datasets.models import Dataset
from annotation.datasets.tables import write_csv
from annotation.datasets.versions import require_frozen
from annotation.experiments.gathering import gather
from annotation.experiments.models import Experiment
from annotation.jobs.cores import give_way
from annotation.jobs.runner import Run
from inference.studies.document import NUMBER_COLUMNS
from inference.studies.running import Brief, run_study
from labeling.files import writing

WAIT_SECONDS = 0.5
SOURCES = {"person": "by people", "import": "imported", "rule": "by rules", "model": "by models"}


def conduct(run: Run) -> None:
    give_way()
    experiment = Experiment.objects.get(job=run.job)
    project, dataset = experiment.project, _frozen(run, experiment.dataset_id)
    cases = gather(dataset, lambda _: run.progress(0))
    sources = (f"{n:,} {SOURCES[source]}" for source, n in dataset.facts["sources"].items() if n)
    about = {
        "Project": project.name,
        "Version": f"{dataset.name}, frozen on {dataset.created:%Y-%m-%d}",
        "Its checksum": dataset.checksum,
        "Its labels": ", ".join(sources),
        "Not usable": (
            f"{(dataset.items or 0) - len(cases):,}: a model's label, a retired class, or a "
            "picture that is gone, struck out or itself a reference"
        ),
        "Last run begun": f"{timezone.now():%Y-%m-%d %H:%M} UTC",
    }
    brief = Brief(
        project.workflow,
        f"{workflow_of(project).title} study: {project.name}",
        experiment.quick,
        experiment.all_sky,
        bool(project.simulated or dataset.facts["simulated"]),
        about,
    )
    written = run_study(brief, cases, experiment.folder, run.progress)
    with writing(experiment.report_path) as draft:
        draft.write_text(written.html, "utf-8")
    rows = (dict(zip(NUMBER_COLUMNS, row, strict=True)) for row in written.numbers)
    with (
        writing(experiment.numbers_path) as draft,
        draft.open("w", encoding="utf-8", newline="") as file,
    ):
        write_csv(file, NUMBER_COLUMNS, rows)
    with run.commit():
        experiment.measured, experiment.unmeasured = written.measured, written.unmeasured
        experiment.save(update_fields=["measured", "unmeasured"])


def _frozen(run: Run, pk: int) -> Dataset:
    """A version that was made for this experiment may still be on its way."""
    while (dataset := Dataset.objects.select_related("job").get(pk=pk)).job.unfinished:
        run.progress(0)
        time.sleep(WAIT_SECONDS)
    return require_frozen(dataset)
