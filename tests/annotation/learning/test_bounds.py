import numpy as np

from annotation.learning.bounds import labels_needed, threshold


def test_too_few_labels_accept_nothing():
    assert labels_needed(0.05) == 59
    right = [(1 - n / 1000, True) for n in range(59)]
    assert threshold(right[:58], 0.05) is None
    assert threshold(right, 0.05) == right[-1][0]


def test_the_search_stops_at_the_first_failure_and_keeps_ties_together():
    checked = [(0.99, True)] * 60 + [(0.9, False)] * 5 + [(0.8, True)] * 170
    assert threshold(checked, 0.05) == 0.99
    assert threshold([(0.99, True)] * 60 + [(0.99, False)] * 5, 0.05) is None


def test_the_true_error_leaves_the_budget_in_under_one_calibration_in_twenty():
    rng, found = np.random.default_rng(0), []
    for _ in range(400):
        confidence = rng.uniform(0.7, 1, 600)
        found.append(
            threshold(list(zip(confidence, rng.random(600) < confidence, strict=True)), 0.1)
        )
    # Here the true error above a threshold t is (1 - t) / 2.
    errors = np.array([(1 - t) / 2 for t in found if t is not None])
    assert len(errors) > 300
    assert np.mean(errors > 0.1) < 0.05
