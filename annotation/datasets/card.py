"""A version's data card, as far as it was frozen with the rows."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from annotation.core.models import Source
from annotation.core.workflow import workflow_of
from annotation.datasets.balancing import balances_of
from annotation.datasets.models import Dataset
from annotation.datasets.splits import SHARES

MARKUP = re.compile(r"[\\`*_\[\]<>|#&!~]")


def frozen_card(dataset: Dataset) -> dict[str, Any]:
    """An export of no version has neither name nor date, so that equal labels give equal bytes."""
    return {
        "name": dataset.name,
        "workflow": dataset.project.workflow,
        "created": dataset.created.isoformat("T", "seconds") if dataset.pk else None,
        "filter": dataset.filter,
        "balance": dataset.balance,
        "checksum": dataset.checksum,
        **dataset.facts,
    }


def title_of(dataset: Dataset) -> str:
    return ", ".join(filter(None, [dataset.facts["project"], dataset.name]))


def citation_of(dataset: Dataset) -> str:
    day = f" Frozen {dataset.created:%Y-%m-%d}." if dataset.pk else ""
    return f"{title_of(dataset)}. {dataset.items:,} items.{day} SHA-256 {dataset.checksum}."


def balance_of(dataset: Dataset) -> str:
    balance = balances_of(workflow_of(dataset.project)).get(dataset.balance)
    return balance.title if balance else "None"


def filter_in_words(chosen: Mapping[str, Any]) -> list[str]:
    return [
        f"{key.replace('_', ' ')}: {' or '.join(value) if isinstance(value, list) else value}"
        for key, value in sorted(chosen.items())
    ]


def cautions(facts: Mapping[str, Any]) -> Iterator[str]:
    """What a reader must not miss."""
    of = f"of {facts['items']:,}"
    if facts["simulated"]:
        yield f"Simulated data: {facts['simulated']:,} {of} items."
    for source in (Source.RULE, Source.MODEL):
        if count := facts["sources"][source]:
            yield f"Labelled by a {source}, and checked by no person: {count:,} {of} items."
    if empty := [split for split in SHARES if not facts["splits"][split]]:
        yield f"No item is in {' or '.join(empty)}: a group is never divided between splits."


def readme(dataset: Dataset, about: str, left_out: Mapping[str, int]) -> str:
    facts, agreement = dataset.facts, dataset.facts["agreement"]
    counts = [
        [
            c["number"],
            c["name"],
            c["items"],
            *map(c["splits"].get, SHARES),
            *map(c["sources"].get, Source),
        ]
        for c in (*facts["classes"], facts | {"number": "", "name": "All"})
    ]
    strata = [
        [one["stratum"], ", ".join(f"{k} {n}" for k, n in one["available"]), one["kept_each"]]
        for one in facts["balancing"]
    ]
    alpha = "undefined" if agreement["alpha"] is None else f"{agreement['alpha']:.3f}"
    parts = [
        f"# {_text(title_of(dataset))}",
        f"Cite as: {_text(citation_of(dataset))}",
        *(f"**{caution}**" for caution in cautions(facts)),
        "## Files",
        about.strip(),
        "`labels.csv` and `labels.jsonl` have a row for each item here. `croissant.json` describes"
        " them, and `card.json` holds this card. Check the files with `sha256sum -c SHA256SUMS`.",
        *(f"Left out of this format, as {why}: {count:,}." for why, count in left_out.items()),
        "## Items",
        f"Filter: {_text('; '.join(filter_in_words(dataset.filter))) or 'every labelled item'}.",
        _table(["Id", "Class", "Items", *SHARES, *Source.values], counts),
        "Items of one group share a split.",
        f"Balance: {balance_of(dataset)}.",
        _table(["Stratum", "Available", "Kept of each class"], strata) if strata else "",
        "## Agreement",
        f"Krippendorff's alpha is {alpha}, on the {agreement['items']:,} items that two or more"
        " people labelled independently."
        if agreement["items"]
        else "No item was labelled independently by two people.",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _table(head: list[str], rows: Iterable[list[Any]]) -> str:
    lines = (head, ["---"] * len(head), *rows)
    return "\n".join(f"| {' | '.join(_text(str(cell)) for cell in line)} |" for line in lines)


def _text(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
