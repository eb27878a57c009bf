"""Finding moved originals again by their content."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.db import transaction

from annotation.core.assets import OriginalMissing, examine, is_intact, register_assets
from annotation.core.models import Project
from annotation.jobs.dispatch import enqueue, resume_all
from annotation.jobs.models import Job
from annotation.jobs.runner import JobError, Run
from annotation.operations.failures import concerns
from annotation.operations.models import Search
from annotation.operations.roots import checked_folder, is_allowed, why_unusable
from labeling.batches import batches
from labeling.media.folders import find_files

CHECKING_SHARE = 0.2  # of the job's progress; hashing is the rest


@transaction.atomic
def start_search(project: Project, path: str) -> Search:
    path = checked_folder(path)
    return project.searches.create(
        path=path, job=enqueue(f"{__name__}.find_originals", urgent=True)
    )


def find_originals(run: Run) -> None:
    """Only files of a missing original's size are read."""
    search = Search.objects.select_related("project").get(job=run.job)
    if problem := why_unusable(search.path):
        raise JobError(problem)
    missing = dict(_missing(run, search.project))
    sizes, total = Counter(missing.values()), len(missing)
    for found in find_files([search.path], is_allowed):
        if not missing:
            break
        run.progress(CHECKING_SHARE + (1 - CHECKING_SHARE) * (1 - len(missing) / total))
        with suppress(OSError):
            if not found.error and sizes[Path(found.path).stat().st_size]:
                original = examine(Path(found.path))
                if original.sha256 in missing:
                    sizes[missing.pop(original.sha256)] -= 1
                    register_assets(search.project, [original])
    with run.commit():
        search.missing, search.found = total, total - len(missing)
        search.save()
        if search.found:
            _retry_those_that_lacked_one(search.project)


def _missing(run: Run, project: Project) -> Iterator[tuple[str, int]]:
    ids = list(project.assets.values_list("pk", flat=True))
    done = 0
    for batch in batches(ids):
        for asset in project.assets.filter(pk__in=batch):
            run.progress(CHECKING_SHARE * (done := done + 1) / len(ids))
            if not is_intact(asset):
                yield asset.sha256, asset.size


def _retry_those_that_lacked_one(project: Project) -> None:
    failed = Job.objects.filter(state=Job.State.FAILED, error=str(OriginalMissing()))
    for jobs in batches(failed):
        ours = [pk for pk, (slug, _) in concerns(jobs).items() if slug == project.slug]
        resume_all(failed.filter(pk__in=ours))
