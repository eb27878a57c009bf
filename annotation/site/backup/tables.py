"""Every table's rows, in a form that SQLite and PostgreSQL both take.

Tables are known from the migrations that were applied, never from today's models, so that a
later release reads an earlier one's rows. Plain SQL is many times faster here than the ORM.
"""

import base64
import gzip
import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

Migration = tuple[str, str]
Table = type[models.Model]

ROWS_A_PART = 2000
MICROSECOND = timedelta(microseconds=1)

quote = connection.ops.quote_name


def applied_migrations() -> list[Migration]:
    return sorted(MigrationLoader(connection).applied_migrations)


def unknown_migrations(migrations: Collection[Migration]) -> list[Migration]:
    return sorted(set(migrations) - set(MigrationLoader(None).graph.nodes))


def tables_after(migrations: Sequence[Migration]) -> dict[str, Table]:
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    stored = (one for one in apps.get_models(include_auto_created=True) if one._meta.managed)
    return {one._meta.db_table: one for one in stored if not one._meta.proxy}


def fields_of(table: Table) -> dict[str, "models.Field[Any, Any]"]:
    fields = table._meta.local_concrete_fields
    return {field.column: field for field in fields if field.column and not field.generated}


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads inside see one moment, and hold up no writer, as `atomic` would on SQLite."""
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            cursor.execute("SELECT count(*) FROM django_migrations")  # the moment is this read's
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump(table: Table) -> Iterator[tuple[int, bytes]]:
    """Each part's count of rows, and the part."""
    columns = ", ".join(map(quote, fields_of(table)))
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM {quote(table._meta.db_table)}")
        while rows := cursor.fetchmany(ROWS_A_PART):
            yield len(rows), gzip.compress(json.dumps(rows, default=_plain).encode(), 1)


def _plain(value: object) -> str | int:
    """As SQLite stores it, which PostgreSQL reads too. JSON columns stay text throughout."""
    if isinstance(value, datetime):
        return str(value.replace(tzinfo=None))  # both connections are in UTC
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, timedelta):
        return value // MICROSECOND
    return value.hex if isinstance(value, UUID) else str(value)


def load(table: Table, columns: Sequence[str], part: bytes) -> int:
    rows, fields = json.loads(gzip.decompress(part)), fields_of(table)
    for at, field in enumerate(fields[column] for column in columns):
        if isinstance(field, models.BinaryField | models.DurationField):
            for row in (row for row in rows if row[at] is not None):
                binary = isinstance(field, models.BinaryField)
                value = base64.b64decode(row[at]) if binary else row[at] * MICROSECOND
                row[at] = field.get_db_prep_value(value, connection)
    insert = f"INSERT INTO {quote(table._meta.db_table)} ({', '.join(map(quote, columns))}) VALUES"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(f"{insert} ({', '.join(['%s'] * len(columns))})", rows)
        else:
            from psycopg2.extras import execute_values  # type: ignore[import-untyped]

            execute_values(cursor, f"{insert} %s", rows, page_size=ROWS_A_PART)
    return len(rows)


def last_ids(tables: dict[str, Table]) -> dict[str, int]:
    """The last id that each table gave out, whether or not its row exists."""
    found = {}
    with connection.cursor() as cursor:
        for name, table in tables.items():
            if table._meta.auto_field is None:
                continue
            if connection.vendor == "sqlite":
                cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [name])
            else:
                cursor.execute(
                    "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))",
                    [quote(name), table._meta.auto_field.column],
                )
            found[name] = cursor.fetchone()[0]
    return {name: last for name, last in found.items() if last}


def set_last_id(table: Table, last: int) -> None:
    name = table._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [name, last])
        else:
            cursor.execute(
                "SELECT setval(pg_get_serial_sequence(%s, %s), %s)",
                [quote(name), table._meta.pk.column, last],
            )


def has_rows(name: str) -> bool:
    if name not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {quote(name)} LIMIT 1")
        return cursor.fetchone() is not None


def make_tables(migrations: Sequence[Migration]) -> dict[str, Table]:
    """Empty tables as they were after those migrations, in place of any that a command made."""
    before = applied_migrations()
    known = sorted(set(before) - set(unknown_migrations(before)))
    with connection.cursor() as cursor:
        for name in (*tables_after(known), "django_migrations") if known else ():
            cascade = "" if connection.vendor == "sqlite" else " CASCADE"
            cursor.execute(f"DROP TABLE IF EXISTS {quote(name)}{cascade}")
        executor = MigrationExecutor(connection)
        whole = executor.migration_plan(executor.loader.graph.leaf_nodes())
        plan = [step for step in whole if (step[0].app_label, step[0].name) in migrations]
        executor.migrate(None, plan)
        if connection.vendor == "postgresql":
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")  # migrating made some immediate
        tables = tables_after(migrations)
        for name in tables:
            cursor.execute(f"DELETE FROM {quote(name)}")  # a migration may have added rows
    return tables
