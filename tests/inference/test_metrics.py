import json
from dataclasses import asdict

import numpy as np
import pytest
from sklearn import metrics

from inference.calibration import Calibration
from inference.metrics import evaluate


def test_agrees_with_scikit_learn():
    rng, classes = np.random.default_rng(0), ["a", "b", "c"]
    truth = rng.choice(3, 2000, p=(0.6, 0.3, 0.1))
    table = rng.random((2000, 3)) + 0.4 * np.eye(3)[truth]
    called = table.argmax(1)
    scores = [dict(zip(classes, row, strict=True)) for row in table]
    report = evaluate(classes, [classes[at] for at in truth], scores)
    assert report.confusion == metrics.confusion_matrix(truth, called).tolist()
    assert report.macro_f1 == pytest.approx(metrics.f1_score(truth, called, average="macro"))
    assert report.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(truth, called))
    b = report.per_class[1]
    assert b.precision == pytest.approx(metrics.precision_score(truth == 1, called == 1))
    assert b.specificity == pytest.approx(metrics.recall_score(truth != 1, called != 1))
    assert b.auc == pytest.approx(metrics.roc_auc_score(truth == 1, table[:, 1]))
    assert len(b.roc) <= 100 and (b.roc[0], b.roc[-1]) == ([0, 0], [1, 1])


def test_a_class_that_the_model_lacks_counts_against_it():
    report = evaluate(["a", "b"], ["a", "new"], [{"a": 0.9, "b": 0.1}] * 2)
    assert report.classes == ["a", "b", "new"]
    assert report.confusion == [[1, 0, 0], [0, 0, 0], [1, 0, 0]]
    assert (report.balanced_accuracy, report.per_class[1].recall) == (0.5, None)
    json.dumps(asdict(report), allow_nan=False)


def test_nothing_to_evaluate():
    report = evaluate(["a", "b"], [], [])
    assert (report.count, report.accuracy, report.macro_f1) == (0, None, None)


def test_calibration_undoes_overconfidence():
    rng = np.random.default_rng(0)
    honest = rng.normal(0, 2, (3000, 3)).astype(np.float32)
    targets = (honest + rng.gumbel(size=honest.shape)).argmax(1)
    assert Calibration.fit(4 * honest, targets).temperature == pytest.approx(4, rel=0.1)


def test_few_examples_cannot_make_a_model_certain():
    logits = np.array([[50, 0], [0, 50]], np.float32)
    scores = Calibration.fit(logits, np.array([0, 1])).scores(logits[0])
    assert scores.tolist() == pytest.approx([0.875, 0.125])
