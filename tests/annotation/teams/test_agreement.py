import random

import krippendorff
import numpy as np
import pytest

from annotation.teams.agreement import alpha


@pytest.mark.parametrize("seed", range(10))
def test_alpha_matches_an_independent_implementation(seed):
    rng = random.Random(seed)
    truths = [rng.randrange(4) for _ in range(40)]
    table = [
        [rng.choice([truth, truth, rng.randrange(4), np.nan]) for truth in truths]
        for _ in range(rng.randint(2, 5))
    ]
    ratings = [[str(one) for one in item if one == one] for item in zip(*table, strict=True)]
    assert alpha(ratings) == pytest.approx(
        krippendorff.alpha(table, level_of_measurement="nominal")
    )


def test_alpha_is_undefined_without_two_classes():
    assert alpha([]) is alpha([["a", "a"], ["b"]]) is None


def test_agreement_counts_independent_labels_and_not_the_reviewers(owner, crew, images):
    amy, ben, _ = crew
    owner.send("patch", "", {"overlap_percent": 100})
    amy.label("Sprite", *images[:6])
    amy.label("Elve", *images[6:])
    ben.claim()
    ben.label("Sprite", *images[:8])
    ben.label("Elve", *images[8:])
    owner.label("Halo", *owner.items(flagged=True))
    assert owner.get("agreement/") == {
        "items": 12,
        "alpha": pytest.approx(1 - 23 * 4 / (2 * 14 * 10)),
        "share": pytest.approx(10 / 12),
        "confusions": [{"classes": ["Elve", "Sprite"], "pairs": 2}],
    }
    records = {one["user"]: one for one in owner.get("people/")}
    assert [records["ben"][key] for key in ("labels", "actions", "compared", "agreed")] == [
        12,
        2,
        12,
        10,
    ]
    assert records["ben"]["labels_a_minute"] in (12, 6)
    assert (records["cat"]["labels"], records["cat"]["labels_a_minute"]) == (0, None)
