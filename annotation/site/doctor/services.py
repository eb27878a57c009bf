"""Checks of the database, the broker and storage. Each works while the others are down."""

import os
import shutil
import tempfile
from collections.abc import Iterator

from annotation.site.doctor.finding import Finding, State, first_line
from annotation.site.home import home, set_up

LEAST_FREE, LITTLE_FREE = 10**9, 10**10  # bytes
SAMPLE = 200  # originals
NO_CHANGE = "UPDATE django_migrations SET name = name WHERE 1 = 0"  # needs the right to write


def database() -> Iterator[Finding]:
    set_up()
    from django.db import Error, connection
    from django.db.migrations.executor import MigrationExecutor

    where = connection.settings_dict
    sqlite = connection.vendor == "sqlite"
    name = f"{connection.display_name} {where['NAME']}" + ("" if sqlite else f" on {where['HOST']}")
    if sqlite and not where["NAME"].exists():
        yield Finding("note", f"{name} does not exist yet", "`skysift serve` makes it.")
        return
    try:
        executor = MigrationExecutor(connection)
        waiting = executor.migration_plan(executor.loader.graph.leaf_nodes())
        if executor.loader.applied_migrations:
            with connection.cursor() as cursor:
                cursor.execute(NO_CHANGE)
    except Error as error:
        mend = (
            "Give this user the file, and free some disk. If it is damaged, restore a backup."
            if sqlite
            else "Start PostgreSQL, and check the host, port, user and password in DATABASE_URL."
        )
        yield Finding("fault", f"{name}: {first_line(error)}", mend)
    else:
        yield Finding("ok", f"{name} answers")
        if waiting:
            yield Finding("note", "its tables are not up to date", "`skysift serve` migrates them.")


def broker() -> Iterator[Finding]:
    set_up()
    import redis
    from django.conf import settings

    if not settings.REDIS_URL:
        yield Finding("ok", "inside each worker, since REDIS_URL is not set")
        return
    try:
        with redis.Redis.from_url(
            settings.REDIS_URL, socket_connect_timeout=5, socket_timeout=5
        ) as client:
            client.set("skysift.doctor", "", ex=1)  # one that is full still answers a ping
    except (redis.RedisError, ValueError) as error:
        mend = "Start Redis, and check that REDIS_URL is like redis://host:6379/0."
        yield Finding("fault", f"Redis: {first_line(error)}", mend)
    else:
        yield Finding("ok", "Redis answers")


def storage() -> Iterator[Finding]:
    try:
        folder = home()
        for place in (folder, folder / "scratch"):
            with tempfile.TemporaryFile(dir=place, buffering=0) as file:
                file.write(bytes(4096))
                os.fsync(file.fileno())
    except OSError as error:
        mend = "Set SKYSIFT_HOME to a folder that this user owns, on a disk with room."
        yield Finding("fault", f"cannot write in the home: {error}", mend)
        return
    free = shutil.disk_usage(folder).free
    state: State = "fault" if free < LEAST_FREE else "note" if free < LITTLE_FREE else "ok"
    mend = "" if state == "ok" else "Free some space, or move the home to a larger disk."
    yield Finding(state, f"{folder} is writable, with {free / 1e9:.1f} GB free", mend)
    if (key := folder / "secret-key").exists() and key.stat().st_mode & 0o077:
        yield Finding("fault", "others can read the secret key", f"chmod 600 {key}")
    set_up()
    from django.conf import settings

    for root in settings.WATCH_ROOTS:
        if not (root.is_dir() and os.access(root, os.R_OK | os.X_OK)):
            mend = "Mount it, or take it out of SKYSIFT_WATCH_ROOTS."
            yield Finding("fault", f"the watch root {root} cannot be read", mend)
    yield from _originals()


def _originals() -> Iterator[Finding]:
    from django.db import Error, connection

    from annotation.core.models import Asset

    if connection.vendor == "sqlite" and not connection.settings_dict["NAME"].exists():
        return
    try:
        last = Asset.objects.order_by("pk").values_list("pk", flat=True).last() or 0
        spread = {last - last * step // SAMPLE for step in range(SAMPLE)}
        # One that gave no item, such as a file that was refused, may well have been deleted.
        sample = list(Asset.objects.filter(pk__in=spread).exclude(items=None))
    except Error:
        yield Finding("note", "originals were not tried, since the database cannot list them")
        return
    if lost := [asset.path for asset in sample if not os.access(asset.path, os.R_OK)]:
        yield Finding(
            "fault",
            f"{len(lost)} of {len(sample)} originals tried cannot be read, such as {lost[0]}",
            "Mount their folder, or import them again from where they are now. Labels stay.",
        )
    elif sample:
        yield Finding("ok", f"{len(sample)} of {len(sample)} originals tried can be read")
