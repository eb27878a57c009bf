"""How much lightning screening missed, estimated from the audit samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

from annotation.core.models import Project, Source, State
from annotation.workflows.lightning.classes import LIGHTNING
from annotation.workflows.lightning.models import Sample

Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class MissRate:
    """Shares of all lightning pulses, with a 95% interval."""

    rate: float
    low: float
    high: float
    checked: int  # audit samples that a person has labelled
    lightning: int  # those of them that were lightning


def miss_rate(project: Project) -> MissRate | None:
    samples = Sample.objects.filter(video__project=project)
    audits = samples.filter(kind=Sample.Kind.AUDIT, found=False, chance__isnull=False).exclude(
        item__state=State.WITHDRAWN
    )
    drawn = list(audits.values_list("chance", "item__source", "item__label__name"))
    checked = [
        (chance, label in LIGHTNING)
        for chance, source, label in drawn
        if chance and label and source == Source.PERSON
    ]
    if not checked:
        return None
    confirmed = samples.filter(item__label__name__in=LIGHTNING)
    found = confirmed.filter(found=True).count()
    # Those that a person added, or that a threshold raised since would lose, count once each.
    known = confirmed.filter(found=False, kind__in=[Sample.Kind.ADDED, Sample.Kind.PULSE]).count()
    # Audits wait in the queue among the pulses, so both are labelled to about the same share,
    # which cancels in the ratio.
    missed = [count + known for count in estimate(checked)]
    rate, low, high = (count / (count + found) if count else 0.0 for count in missed)
    return MissRate(rate, low, high, len(checked), sum(lit for _, lit in checked))


def estimate(checked: Sequence[tuple[float, bool]]) -> tuple[float, float, float]:
    """The count missed, and its bounds, from each checked sample's (chance, was lightning).

    A find stands for 1/chance others. The bounds take that weighted sum as gamma-distributed,
    and the upper one adds a find of average weight, so that it is above zero with no finds.
    """
    weights = [1 / chance for chance, lightning in checked if lightning]
    total, variance = sum(weights), sum(weight**2 for weight in weights)
    extra = sum(1 / chance for chance, _ in checked) / len(checked)
    extra_variance = sum(1 / chance**2 for chance, _ in checked) / len(checked)
    low = max(_gamma_quantile(total, variance, -Z), len(weights)) if weights else 0.0
    return total, low, _gamma_quantile(total + extra, variance + extra_variance, Z)


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    # The cube root of a gamma variable is close to normal (Wilson and Hilferty).
    ninth = variance / (9 * mean**2)
    return float(mean * max(0.0, 1 - ninth + z * ninth**0.5) ** 3)
