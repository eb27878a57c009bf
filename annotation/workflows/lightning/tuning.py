"""What other thresholds would do to a camera's videos, from stored scores alone."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import Q

from annotation.core.models import TRUSTED
from annotation.workflows.lightning.classes import LIGHTNING
from annotation.workflows.lightning.models import Camera, Sample, Video
from labeling.lightning.settings import DEFAULT_THRESHOLDS, Thresholds

LATEST_VIDEOS = 20_000  # a week of one camera; older ones count only if they hold a flash
ENOUGH_FLASHES = 10
# The next flash may be weaker than the weakest so far, and a miss costs more than a key press.
MARGIN = 0.8


@dataclass(frozen=True)
class Scores:
    id: int
    fq1: float
    fq2: float
    pulses: list[float] = field(default_factory=list)

    def passing(self, thresholds: Thresholds) -> int:
        if self.fq1 < thresholds.fq1 or self.fq2 < thresholds.fq2:
            return 0
        return sum(score >= thresholds.pulse for score in self.pulses)


@dataclass(frozen=True)
class Labelled:
    """A sample that a person labelled. With no score, no threshold would find it."""

    item: int
    video: int
    file: str
    frame: int
    label: str
    lightning: bool
    score: float | None


@dataclass(frozen=True)
class Suggestion:
    thresholds: Thresholds | None
    reason: str


@dataclass(frozen=True)
class Tuning:
    thresholds: Thresholds
    defaults: Thresholds
    suggestion: Suggestion
    videos: list[Scores]
    labelled: list[Labelled]


def scores_of(video: Video) -> Scores:
    candidates = [] if video.verdict == Video.Verdict.STATIC else video.candidates
    return Scores(video.pk, video.fq1, video.fq2, [score for *_, score in candidates])


def tuning_of(camera: Camera) -> Tuning:
    screened = camera.videos.filter(method=camera.method)
    personal = Sample.objects.filter(
        video__in=screened, item__source__in=TRUSTED, item__label__isnull=False
    )
    videos = screened.filter(
        Q(pk__in=screened.order_by("-pk").values("pk")[:LATEST_VIDEOS])
        | Q(pk__in=personal.filter(item__label__name__in=LIGHTNING).values("video"))
    ).only("camera", "verdict", "fq1", "fq2", "candidates")
    by_video = defaultdict(list)
    for row in personal.order_by("pk").values_list(
        "video", "pk", "video__asset__file", "frame", "item__label__name"
    ):
        by_video[row[0]].append(row)
    scores, labelled = [], []
    for video in videos:
        scores.append(scores_of(video))
        for _, item, file, frame, label in by_video[video.pk]:
            # A person may have picked any frame of a flash, so a candidate's span decides.
            covering = [score for first, last, score in video.candidates if first <= frame <= last]
            name, best = file.rpartition("/")[2], max(covering, default=None)
            labelled.append(Labelled(item, video.pk, name, frame, label, label in LIGHTNING, best))
    defaults = DEFAULT_THRESHOLDS[camera.method]
    return Tuning(
        camera.thresholds, defaults, suggest(scores, labelled, defaults), scores, labelled
    )


def suggest(videos: list[Scores], labelled: list[Labelled], defaults: Thresholds) -> Suggestion:
    """Thresholds that lose no confirmed flash, and depart from the defaults only for a reason."""
    flashes = [
        (one.score, one.video) for one in labelled if one.lightning and one.score is not None
    ]
    if len(flashes) < ENOUGH_FLASHES:
        more = ENOUGH_FLASHES - len(flashes)
        return Suggestion(None, f"Confirm {more} more lightning pulses to get a suggestion.")
    by_id = {video.id: video for video in videos}
    false = [(one.score, one.video) for one in labelled if not one.lightning and one.score]

    def measures(score: float, video: int) -> tuple[float, float, float]:
        return by_id[video].fq1, by_id[video].fq2, score

    chosen = []
    for place, default in enumerate((defaults.fq1, defaults.fq2, defaults.pulse)):
        ceiling = MARGIN * min(measures(*flash)[place] for flash in flashes)
        values = [measures(*pulse)[place] for pulse in false]
        # Rise only as far as it takes to shed the false pulses that can be shed safely.
        sheddable = [value for value in values if default <= value < ceiling]
        chosen.append(min(ceiling, max(sheddable) * 1.05 if sheddable else default))
    reason = f"Keeps all {len(flashes)} confirmed pulses, with a margin of {1 - MARGIN:.0%}."
    return Suggestion(Thresholds(*(float(f"{value:.3g}") for value in chosen)), reason)
