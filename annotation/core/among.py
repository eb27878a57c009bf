"""`field__among=Ids(ids)`: like `__in`, for any number of whole numbers.

They travel as one value. With `__in`, each costs microseconds to prepare, and SQLite may allow as
few as 32,766.
"""

import json
from collections.abc import Iterable
from typing import Any

from django.db.models import ForeignKey, IntegerField, Lookup


class Ids:
    """Not a list, whose members the ORM would look at one by one."""

    def __init__(self, ids: Iterable[int]) -> None:
        self.text = json.dumps(list(ids))[1:-1]


class Among(Lookup):
    lookup_name = "among"
    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, values = self.process_lhs(compiler, connection)
        if connection.vendor == "postgresql":
            return f"{column} = ANY(%s::bigint[])", [*values, f"{{{self.rhs.text}}}"]
        return f"{column} IN (SELECT value FROM json_each(%s))", [*values, f"[{self.rhs.text}]"]


IntegerField.register_lookup(Among)
ForeignKey.register_lookup(Among)
