"""Filling an empty home from a backup: all of it, or nothing."""

import json
import os
import shutil
import tarfile
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DataError, IntegrityError, connection, transaction

from annotation.accounts.models import User
from annotation.core.models import Project
from annotation.jobs.models import Job, Worker
from annotation.site.backup import archive, tables
from annotation.site.backup.files import KEY, kept_files, kept_folders
from annotation.site.backup.saving import CONTENTS, Summary, part_name
from annotation.site.console import UsageError
from annotation.site.home import changing_tables, open_home


def restore(path: Path, progress: Callable[[float], None]) -> Summary:
    """`progress` is told the share that is done."""
    size = path.stat().st_size
    scratch = settings.HOME / "scratch"
    with changing_tables(), tempfile.TemporaryDirectory(dir=scratch) as folder:
        staged = Path(folder)
        try:
            _check_empty(settings.HOME)
            archive.verify(path, lambda done: progress(0.1 * done / size))
            archive.unpack(path, staged, lambda done: progress(0.1 + 0.5 * done / size))
            contents = json.loads((staged / CONTENTS).read_bytes())
            summary = _install(staged, contents, lambda share: progress(0.6 + 0.4 * share))
        except OSError as error:
            raise UsageError(f"cannot restore {path}: {error}") from error
        except (DataError, IntegrityError) as error:
            raise UsageError(f"the database refuses a row of {path}: {error}") from error
        except (tarfile.TarError, ValueError, LookupError, TypeError) as error:
            raise UsageError(f"the contents of {path} cannot be read: {error!r}") from error
    open_home()  # migrates an earlier release's tables
    running = Job.objects.filter(state=Job.State.RUNNING)
    running.update(state=Job.State.QUEUED, progress=0)
    Job.objects.filter(state=Job.State.QUEUED).update(sent=None)
    Worker.objects.all().delete()  # they serve the installation that was backed up
    return summary


def _check_empty(home: Path) -> None:
    if any(tables.has_rows(model._meta.db_table) for model in (User, Project)):
        raise UsageError(
            "the database has users or projects. Restore into a new SKYSIFT_HOME, or with "
            "DATABASE_URL into a new database."
        )
    other_database = connection.vendor != "sqlite" and (home / "skysift.db").exists()
    if found := "skysift.db" if other_database else next(kept_files(home), None):
        raise UsageError(
            f"{home} is not empty: it holds {found}. Set SKYSIFT_HOME to a new folder."
        )


def _install(staged: Path, contents: dict[str, Any], progress: Callable[[float], None]) -> Summary:
    migrations = [(app, name) for app, name in contents["migrations"]]
    if unknown := tables.unknown_migrations(migrations):
        raise UsageError(
            f"the backup's tables of {unknown[0][0]} need a later release of Skysift, or a plugin "
            "in SKYSIFT_PLUGINS."
        )
    total, done = sum(rows for _, _, rows in contents["tables"].values()), 0
    # SQLite can make tables in a transaction only if its checks were switched off before it.
    with ExitStack() as undo, connection.constraint_checks_disabled():
        with transaction.atomic():
            known = tables.make_tables(migrations)
            theirs = {name: set(columns) for name, (columns, _, _) in contents["tables"].items()}
            if theirs != {name: set(tables.fields_of(table)) for name, table in known.items()}:
                raise UsageError("the backup's tables are not those of any release of Skysift.")
            for name, (columns, parts, _) in contents["tables"].items():
                for part in (staged / part_name(name, number) for number in range(parts)):
                    done += tables.load(known[name], columns, part.read_bytes())
                    progress(done / total)
            for name, last in contents["last_ids"].items():
                tables.set_last_id(known[name], last)
            connection.check_constraints()
            _move_files(staged / "home", settings.HOME, undo)
        undo.pop_all()
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")  # or it plans the first minute's queries as for empty tables
    return Summary(contents["made"], done, contents["files"])


def _move_files(staged: Path, home: Path, undo: ExitStack) -> None:
    for folder in kept_folders(staged):
        target = home / folder.relative_to(staged)
        target.mkdir(exist_ok=True)  # it may be there already, as a link to a larger disk
        for entry in folder.iterdir():
            if (moved := target / entry.name).is_dir():
                shutil.rmtree(moved)  # it holds no file, or the home would not be empty
            undo.callback(_remove, moved)
            shutil.move(entry, moved)
    (staged / KEY).chmod(0o600)
    (staged / KEY).replace(home / KEY)
    os.sync()  # the rows that name these files are about to be committed


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
