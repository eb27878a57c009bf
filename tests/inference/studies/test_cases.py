from collections import Counter
from pathlib import Path

import pytest

from inference.studies.cases import Case, draw_split, thinned
from inference.studies.detection import Contingency, best_threshold, recall_at


def cases_of(label, count, groups, **others):
    return [
        Case(f"{label}{n}{others}", Path(), label, f"{label}{n % groups}", **others)
        for n in range(count)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_split_keeps_groups_whole_and_tests_a_class_of_two_groups(seed):
    cases = cases_of("Common", 1000, 100) + cases_of("Rare", 6, 2)
    split = draw_split(cases, (0.8, 0.1, 0.1), seed)
    assert sum(len({case.group for case in part}) for part in split.parts) == 102
    assert [len(part) for part in split.parts] == [803, 100, 103]
    assert not split.shortage()
    assert split.test != draw_split(cases, (0.8, 0.1, 0.1), seed + 1).test


def test_labels_made_by_a_rule_only_train_and_never_beside_a_tested_group():
    ruled = cases_of("None", 40, 20, by_rule=True)
    split = draw_split(cases_of("None", 10, 10) + ruled, (0.5, 0.2, 0.3))
    held_out = [*split.val, *split.test]
    assert len(held_out) == 5 and not any(case.by_rule for case in held_out)
    assert not {case.group for case in split.train} & {case.group for case in held_out}
    assert sum(case.by_rule for case in split.train) == 30


def test_a_class_in_one_group_is_too_little():
    split = draw_split(cases_of("Common", 8, 8) + cases_of("Rare", 9, 1), (0.5, 0.25, 0.25))
    assert "Common 4 and 2, Rare 9 and 0" in split.shortage()


def test_thinning_spares_rare_classes_whatever_the_order():
    cases = cases_of("Common", 100, 5) + cases_of("Rare", 4, 2)
    assert Counter(case.label for case in thinned(cases, 20)) == {"Common": 16, "Rare": 4}
    assert thinned(cases, 20) == thinned(reversed(cases), 20)


def test_recall_at_a_number_of_false_detections_lets_ties_pass_together():
    truth = [True, False, True, True, False, False, True]
    scores = [0.9, 0.8, 0.7, 0.5, 0.5, 0.2, 0.1]
    assert [recall_at(truth, scores, allowed) for allowed in range(4)] == [0.25, 0.5, 0.75, 1]
    assert Contingency.of(truth, scores, 0.5) == Contingency(tp=3, fn=1, fp=2, tn=1)


def test_the_best_threshold_lies_between_the_classes():
    assert best_threshold([False, False, False, True], [2, 4, 10, 30]) == 20
