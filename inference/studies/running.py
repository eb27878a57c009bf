"""A whole study, from labelled pictures to its report."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import torch

from inference.studies import lightning, page, published, tle, visibility
from inference.studies.bench import Bench
from inference.studies.cases import Case
from inference.studies.document import Section, Table, Value, numbers
from inference.studies.findings import Findings
from inference.studies.patches import Light

OTHER_DATA = (
    "The paper's figures stand beside these, but the data differ. Its pictures are not public, "
    "so neither set of figures confirms or refutes the other."
)
TRIAL = (
    "This is a quick trial, not the paper's result. Its models are far smaller and far less "
    "trained, as Settings shows, so do not rank methods by it."
)
SIMULATED = "These pictures are simulated, or some are. They say nothing of real accuracy."


@dataclass(frozen=True)
class Brief:
    study: str
    title: str
    quick: bool
    all_sky: Collection[str] = ()  # cameras
    simulated: bool = False
    about: Mapping[str, str] = field(default_factory=dict)  # where the labels are from


@dataclass(frozen=True)
class Written:
    html: str
    numbers: list[Sequence[Value]]
    measured: int  # cells
    unmeasured: Mapping[str, str]  # the others, each with its reason


def run_study(
    brief: Brief, cases: Sequence[Case], folder: Path, progress: Callable[[float], None]
) -> Written:
    """Goes on from what `folder` holds. Once it ends, no weights or pictures are left there."""
    bench = Bench(folder, progress)
    findings = _findings(brief, cases, bench)
    about = {
        **brief.about,
        "Unreadable, and left out": f"{bench.unreadable:,}",
        "Paper": published.TITLES[brief.study],
        "Trained on": torch.cuda.get_device_name() if torch.cuda.is_available() else "the CPU",
    }
    sections = [
        Section("Data", [Table("Source", ["What", "Value"], list(about.items())), *findings.data]),
        Section("Settings", findings.settings),
        *findings.sections,
    ]
    notices = [TRIAL] * brief.quick + [SIMULATED] * brief.simulated + [OTHER_DATA]
    if bench.unmeasured:
        sections.append(_unmeasured(bench.unmeasured))
        cells = bench.measured + len(bench.unmeasured)
        notices.append(f"Unmeasured: {len(bench.unmeasured)} of {cells} cells. The end says why.")
    html = page.render(brief.title, notices, sections)
    bench.clear()
    return Written(html, list(numbers(sections)), bench.measured, bench.unmeasured)


def _findings(brief: Brief, cases: Sequence[Case], bench: Bench) -> Findings:
    if brief.study == "lightning":
        size = lightning.QUICK if brief.quick else lightning.FULL
        return lightning.study(bench, cases, size, brief.all_sky)
    if brief.study == "tle":
        return tle.study(bench, cases, tle.QUICK if brief.quick else tle.FULL)
    lights = [case for case in cases if isinstance(case, Light)]
    return visibility.study(bench, lights, visibility.QUICK if brief.quick else visibility.FULL)


def _unmeasured(reasons: Mapping[str, str]) -> Section:
    titles = defaultdict(list)
    for title, reason in reasons.items():
        titles[reason].append(title)
    rows = [("; ".join(some), reason) for reason, some in titles.items()]
    again = "Running the experiment again tries these, and repeats no other cell."
    return Section("Unmeasured", [again, Table("Reasons", ["Cells", "Reason"], rows)])
