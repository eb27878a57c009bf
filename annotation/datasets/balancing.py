"""Drawing as many items of each class."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Iterable
from heapq import nsmallest
from typing import Any

from annotation.core.workflow import Balance, Row, Workflow
from annotation.jobs.runner import JobError

BY_CLASS = Balance("class", "As many of each class", lambda row: "All")


def balances_of(workflow: Workflow) -> dict[str, Balance]:
    return {balance.name: balance for balance in (BY_CLASS, *workflow.balances)}


class Draw:
    """Each item's lot comes from its content, and the lowest lots of each class are kept.

    So the same data gives the same draw in any project, in whatever order it was imported.
    """

    def __init__(self, workflow: Workflow, balance: str, rows: Iterable[Row]) -> None:
        self.balance = balances_of(workflow)[balance]
        self.identity = ("sha256", *workflow.identity_columns)
        lots: defaultdict[tuple[str, str], array[int]] = defaultdict(lambda: array("Q"))
        for row in rows:
            lots[self._cell(row)].append(self._lot(row))
        classes = sorted({label for _, label in lots})
        if len(classes) < 2:
            raise JobError("Balancing needs items of two classes or more.")
        self.strata: list[dict[str, Any]] = []
        self.highest: dict[tuple[str, str], int] = {}
        for stratum in sorted({stratum for stratum, _ in lots}):
            available = {label: len(lots[stratum, label]) for label in classes}
            least = min(available.values())
            each = min(least, self.balance.most or least)
            self.strata.append(
                {"stratum": stratum, "available": list(available.items()), "kept_each": each}
            )
            for label in classes:
                self.highest[stratum, label] = max(
                    nsmallest(each, lots[stratum, label]), default=-1
                )

    def keeps(self, row: Row) -> bool:
        return self._lot(row) <= self.highest[self._cell(row)]

    def _cell(self, row: Row) -> tuple[str, str]:
        return self.balance.stratum(row), row["label"]

    def _lot(self, row: Row) -> int:
        content = repr([row[column] for column in self.identity]).encode()
        # The id only parts items that are alike in all else, so that the counts are exact.
        return int.from_bytes(hashlib.sha256(content).digest()[:5]) << 24 | int(row["id"]) % 2**24
