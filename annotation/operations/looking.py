"""The job that looks at a watch folder, and takes in the files that have stopped growing."""

import os
import time
from collections import Counter
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import Error, transaction
from django.db.models import F
from django.utils import timezone

from annotation.core.assets import as_text
from annotation.core.workflow import Outcome, workflow_of
from annotation.jobs.runner import Run, Superseded
from annotation.operations.folders import prepared_for
from annotation.operations.listing import mark_of, survey
from annotation.operations.models import Directory, Entry, Folder
from annotation.operations.roots import OUTSIDE, is_allowed, why_unusable
from labeling.media.folders import Found

PAUSE = timedelta(seconds=5)  # between looks, and for a file to stay the same to count as whole
# However large the folder, listing takes at most these shares of the time.
QUICK_SHARE, THOROUGH_SHARE = 0.03, 0.01
TAKING_SECONDS = 60  # of one look, so that other jobs get their turn during a large first import
BATCH = 500
MOST_TRIES = 3
KILLER = f"importing it failed {MOST_TRIES} times: the worker's log may say why"
EMPTY = "It is empty, though it had files. Is its disk mounted?"


def look_at_folder(run: Run) -> None:
    folder = Folder.objects.filter(job=run.job).select_related("project").first()
    if folder is None:
        return
    row, began = Folder.objects.filter(pk=folder.pk), timezone.now()
    row.update(due=began + PAUSE)  # in case this look never ends well
    pause, problem = PAUSE, why_unusable(folder.path)
    if not problem and _is_empty(folder.path):
        problem = EMPTY if folder.entries.filter(state=Entry.State.TAKEN).exists() else ""
    if not problem:
        thorough = folder.thorough_due <= began
        survey(folder, thorough=thorough)
        took = timezone.now() - began
        if thorough:
            unasked = row.filter(thorough_due=folder.thorough_due)
            unasked.update(thorough_due=began + took / THOROUGH_SHARE)
        elif folder.entries.filter(state=Entry.State.SETTLING).count() < BATCH:
            # A flood of new files makes one look slow, which says nothing of the next.
            pause = max(PAUSE, took / QUICK_SHARE)
        try:
            pause = pause if _take_settled(run, folder, began) else timedelta(0)
        except ValidationError as error:
            problem = " ".join(error.messages)
    with run.commit():
        row.update(looked=began, due=timezone.now() + pause, problem=problem)


def _is_empty(path: str) -> bool:
    with os.scandir(path) as listing:
        return next(listing, None) is None


def _take_settled(run: Run, folder: Folder, began: datetime) -> bool:
    """Whether it came to their end."""
    settled = folder.entries.filter(state=Entry.State.SETTLING, noticed__lte=began - PAUSE)
    settled = settled.select_related("directory").order_by("pk")
    deadline = time.monotonic() + TAKING_SECONDS
    while batch := list(settled[:BATCH]):
        if time.monotonic() > deadline:
            return False
        # After a reading that never ended, files go one by one, to find the one at fault.
        suspects = [entry for entry in batch if entry.tries]
        _take(run, folder, suspects[:1] or batch)
    return True


def _take(run: Run, folder: Folder, batch: list[Entry]) -> None:
    files: dict[str, Entry] = {}
    for entry in batch:
        if entry.tries >= MOST_TRIES or not is_allowed(entry.path):
            entry.state, entry.error = Entry.State.REFUSED, KILLER if entry.tries else OUTSIDE
            entry.save(update_fields=["state", "error"])
        elif _is_unchanged(entry):
            files[str(entry.path)] = entry
        else:  # a later look finds it again, if it is still there
            Directory.objects.filter(pk=entry.directory_id).update(modified_ns=None)
            entry.delete()
    if not files:
        return
    rows = Entry.objects.filter(pk__in=[entry.pk for entry in files.values()])
    rows.update(tries=F("tries") + 1)
    try:
        prepared = prepared_for(folder.project, folder.feed)
        found = [Found(path, named=False, root=folder.path) for path in files]
        importing = workflow_of(folder.project).import_files
        outcomes = list(importing(folder.project, found, prepared, run.progress))
    except (Error, OSError, ValidationError, Superseded, KeyboardInterrupt):
        rows.update(tries=F("tries") - 1)  # no fault of the files
        raise
    with transaction.atomic():
        if not run.row.update(heartbeat=timezone.now()):
            raise Superseded
        rows.update(state=Entry.State.TAKEN, tries=0)
        _record(folder, files, outcomes)


def _is_unchanged(entry: Entry) -> bool:
    try:
        return mark_of(entry.path.stat()) == (entry.size, entry.modified_ns)
    except OSError:
        return False


def _record(folder: Folder, files: dict[str, Entry], outcomes: list[Outcome]) -> None:
    counts = Counter(one.outcome for one in outcomes if one.file in files and not one.error)
    jobs = []
    for outcome in outcomes:
        entry = files.get(outcome.file)  # none for a picture that an XML file brought along
        if entry and outcome.error:
            refused = Entry.objects.filter(pk=entry.pk)
            refused.update(state=Entry.State.REFUSED, error=as_text(outcome.error))
        elif entry and outcome.job:
            entry.job = outcome.job
            jobs.append(entry)
    Entry.objects.bulk_update(jobs, ["job"])
    Folder.objects.filter(pk=folder.pk).update(**{key: F(key) + n for key, n in counts.items()})
