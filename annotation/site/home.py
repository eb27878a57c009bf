"""The home: the folder that holds the database, the secret key and derived files."""

import atexit
import gc
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_dir

from annotation.site.console import UsageError, meanwhile


def home() -> Path:
    folder = Path(os.environ.get("SKYSIFT_HOME") or user_data_dir("skysift")).expanduser()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / "scratch").mkdir(exist_ok=True)
    return folder.resolve()


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def set_up() -> None:
    """Set Django up, without touching the database."""
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.db import connections

    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.site.settings"
    gc.disable()  # modules hold no garbage, and looking for it among them is slow
    try:
        django.setup()
    except OSError as error:
        raise UsageError(f"cannot use the home folder (SKYSIFT_HOME): {error}") from error
    except (ImproperlyConfigured, ValueError) as error:
        raise UsageError(f"a setting is wrong: {error}") from error
    finally:
        gc.freeze()
        gc.enable()
    atexit.register(connections.close_all)  # or SQLite would leave its latest rows in a second file


@contextmanager
def changing_tables() -> Iterator[None]:
    """Two commands started together must not both migrate."""
    from django.db import DatabaseError

    try:
        with FileLock(home() / "migrate.lock"):
            yield
    except OSError as error:
        raise UsageError(f"cannot use the home folder (SKYSIFT_HOME): {error}") from error
    except DatabaseError as error:
        raise UsageError(f"cannot open the database: {error}") from error


@meanwhile("Opening the home...")
def open_home() -> None:
    """Set Django up, and create or migrate the database."""
    set_up()
    from django.apps import apps
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.recorder import MigrationRecorder

    # By their files' names: loading them would add a quarter to every command's start.
    known = {
        (app.label, file.stem)
        for app in apps.get_app_configs()
        if app.label not in settings.MIGRATION_MODULES
        for file in Path(app.path, "migrations").glob("[0-9]*.py")
    }
    with changing_tables():
        if known - MigrationRecorder(connection).applied_migrations().keys():
            call_command("migrate", verbosity=0, skip_checks=True)
