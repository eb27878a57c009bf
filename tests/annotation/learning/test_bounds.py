import numpy as np

from annotation.learning.bounds import next_test, threshold


def test_too_few_labels_accept_nothing():
    assert [next_test(count, 0.05) for count in (0, 71, 72, 143, 144)] == [72, 72, 144, 144, 288]
    right = [(1 - n / 1000, True) for n in range(72)]
    assert threshold(right[:71], 0.05) is None
    assert threshold(right, 0.05) == right[-1][0]


def test_the_search_stops_at_the_first_failure_and_keeps_ties_together():
    checked = [(0.99, True)] * 150 + [(0.9, False)] * 5 + [(0.8, True)] * 133
    assert threshold(checked, 0.05) == 0.99
    assert threshold([(0.99, False)] * 5 + [(0.99, True)] * 139, 0.05) is None


def test_a_model_just_over_the_budget_seldom_passes_however_often_it_is_looked_at():
    rng = np.random.default_rng(0)

    def passes(error):
        checked = list(zip(rng.random(600), rng.random(600) > error, strict=True))
        return any(threshold(checked[:n], 0.05) is not None for n in range(60, 600, 20))

    assert np.mean([passes(0.052) for _ in range(200)]) < 0.05
    assert np.mean([passes(0.005) for _ in range(50)]) > 0.9
