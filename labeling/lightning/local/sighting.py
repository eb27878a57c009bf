"""What a second look makes of a rise in light."""

from dataclasses import dataclass
from enum import Enum

from labeling.lightning.measures import Pulse
from labeling.lightning.settings import CANDIDATE_SHARE, DEFAULT_THRESHOLDS

FIRM = DEFAULT_THRESHOLDS["local"].pulse
LEAST_SCORE = CANDIDATE_SHARE * FIRM


class Veto(Enum):
    """Why a rise is not taken for lightning."""

    FAINT = "too faint to be a candidate at any threshold"
    MOVES = "light was taken away nearby, or turned up elsewhere: something moved"
    SMALL = "too small or too sharp for a glow: a lamp, a flake or an insect"
    STAYS = "the light did not go again"
    GRADUAL = "it came and went too slowly: a sweeping beam, or the sun through cloud"
    EXPOSURE = "the whole picture changed in proportion"
    SHAPE = "too short, thick or smooth for a channel"


@dataclass(frozen=True)
class Sighting:
    pulse: Pulse
    veto: Veto | None = None
    minor: bool = False  # small or faint enough to be a beacon or a key frame, were it regular
