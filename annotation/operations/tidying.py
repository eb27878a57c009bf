"""Removing, once a day, the drafts and scratch files of processes that were killed,
and uploads that were given up."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db.models import Q

from annotation.core.models import Upload
from annotation.jobs.dispatch import enqueue
from annotation.jobs.models import Job
from annotation.jobs.runner import Run
from labeling.files import DRAFT

DAY = 24 * 3600
UNTOUCHED_SECONDS = 7 * DAY  # far longer than any job reads its scratch files
TEMPORARY = re.compile(r"tmp\w{8}(\.upload.*)?")  # as `tempfile` and Django name theirs


def queue_tidying() -> None:
    """A job does it, since a home may hold millions of files."""
    stamp = settings.HOME / "tidied"
    with suppress(OSError):  # a full disk is on the status page already
        if not stamp.exists():
            stamp.touch()
        elif time.time() - stamp.stat().st_mtime > DAY:
            stamp.touch()
            enqueue(f"{__name__}.tidy_home")


def tidy_home(run: Run) -> None:
    scratch = settings.HOME / "scratch"
    for path in scratch.iterdir():
        if TEMPORARY.fullmatch(path.name):
            _remove_if_old(run, path)
    over = Q(job__state=Job.State.DONE) | Q(job__dismissed=True)
    for upload in Upload.objects.filter(over).iterator():
        _remove_if_old(run, upload.folder)
    for upload in Upload.objects.filter(job=None):
        if _remove_if_old(run, upload.folder):
            upload.delete()
    for top in set(settings.HOME.iterdir()) - {scratch}:
        for folder, _, names in os.walk(top):
            run.progress(0)
            for name in filter(DRAFT.fullmatch, names):
                _remove_if_old(run, Path(folder, name))


def _remove_if_old(run: Run, path: Path) -> bool:
    try:
        for each in (path, *path.rglob("*")):
            run.progress(0)
            # Not the time of writing, which a moved file brings with it.
            if time.time() - each.lstat().st_ctime < UNTOUCHED_SECONDS:
                return False
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    except FileNotFoundError:  # its process was alive, and has removed it
        return False
    return True
