import numpy as np

from labeling.likeness.neighbours import LEAF, earlier_neighbours


def test_near_keys_are_found_among_many_and_only_earlier_ones_are_given():
    rng, count = np.random.default_rng(0), 4 * LEAF
    old = rng.normal(0, 30, (count, 64))
    keys = np.vstack([old, old + rng.normal(0, 2, old.shape)]).clip(-127, 127).astype(np.int8)
    found = earlier_neighbours(keys, count)
    assert (found[:, 0] == np.arange(count)).mean() > 0.99
    assert (found < np.arange(count, 2 * count)[:, None]).all()
    assert all(len(set(row)) == len(row) for row in found.tolist())


def test_equal_keys_end_the_halving_and_the_first_has_no_neighbour():
    found = earlier_neighbours(np.zeros((3 * LEAF, 64), np.int8), 0)
    assert set(found[0]) == {-1}
    assert (found[:, 0] >= 0).mean() > 0.99
