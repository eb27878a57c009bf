import re
from dataclasses import replace

import pytest

from inference.studies import bench
from inference.studies.cases import Case
from inference.studies.running import Brief, run_study
from tests.inference.pictures import examples_of
from tests.support.studies import by_place, shrink_studies


@pytest.fixture(autouse=True)
def small(monkeypatch, tmp_path):
    shrink_studies(monkeypatch, tmp_path / "weights")


@pytest.fixture
def trained(monkeypatch):
    """The recipes that reach the trainer."""
    recipes, train = [], bench.train

    def noted(recipe, *examples, **options):
        recipes.append(recipe)
        return train(recipe, *examples, **options)

    monkeypatch.setattr(bench, "train", noted)
    return recipes


def cases_of(folder, labels, count):
    return [
        Case(one.picture.key, one.picture.path, labels[one.label], f"group {at // len(labels)}")
        for at, one in enumerate(examples_of(folder / "pictures", list(labels), range(count)))
    ]


def test_the_lightning_study_measures_what_it_can_and_says_why_not_the_rest(tmp_path):
    cases = cases_of(tmp_path, {"Disc": "Blur", "Empty": "None", "Streaks": "Weak"}, 20)
    cases[0].path.write_bytes(b"no picture")
    written = run_study(Brief("lightning", "Storm", True), cases, tmp_path / "run", lambda _: None)
    numbers = by_place(written.numbers)
    tasks = "Both tasks at a threshold of 0.5"
    assert numbers[tasks, "Weak is not lightning", "Lightning tested"] == 4
    assert numbers[tasks, "Weak is lightning", "Lightning tested"] == 8
    assert numbers[tasks, "Weak is not lightning", "Paper: recall (%)"] == 91.6
    assert numbers[tasks, "Weak is not lightning", "AUC (%)"] > 90
    recalls = "Recall (%) of each backbone, checkpoint by checkpoint", "DenseNet161, composites"
    assert numbers[*recalls, "False detections allowed"] == 1
    assert (*recalls, "Epoch 2") in numbers and (*recalls, "Epoch 3") in numbers
    assert numbers["Source", "Unreadable, and left out", "Value"] == "1"
    assert list(written.unmeasured) == ["All-sky cameras"]
    assert "No camera with labels is marked as all-sky" in written.html
    assert "not the paper&#x27;s result" in written.html and "the data differ" in written.html


def test_all_sky_cameras_are_trained_and_tested_apart(tmp_path, trained):
    cases = cases_of(tmp_path, {"Disc": "Blur", "Empty": "None"}, 30)
    cases = [replace(case, camera="dome" if at < 20 else "north") for at, case in enumerate(cases)]
    brief = Brief("lightning", "Storm", True, ["dome"])
    numbers = by_place(run_study(brief, cases, tmp_path / "run", lambda _: None).numbers)
    table = "Each kind of camera at a threshold of 0.5"
    assert numbers[table, "All-sky cameras", "Lightning tested"] == 2
    assert numbers[table, "Directional cameras", "Lightning tested"] == 4
    assert len(trained) == 5


def test_a_stopped_study_repeats_no_cell_and_leaves_no_weights(tmp_path, trained):
    name = "<script>alert(1)</script>"
    cases = cases_of(tmp_path, {"Disc": name, "Empty": "No TLE"}, 12)
    brief, shares = Brief("tle", name, True, about={"Project": name}), []

    def stop_in_second_cell(share):
        if len(trained) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_study(brief, cases, tmp_path / "run", stop_in_second_cell)
    first = trained[0]
    trained.clear()
    written = run_study(brief, cases, tmp_path / "run", shares.append)
    assert first not in trained and shares[-1] == 1
    assert {path.suffix for path in (tmp_path / "run").rglob("*.*")} == {".json"}

    assert written.measured == 4 and len(written.unmeasured) == 4
    assert all("does not hold the weights" in why for why in written.unmeasured.values())
    numbers = by_place(written.numbers)
    table = "Accuracy and training time"
    assert numbers[table, "ResNet18, SGD, pretrained", "Balanced accuracy (%)"] == "unmeasured"
    assert numbers[table, "ResNet18, SGD, from scratch", "Training (s)"] > 0
    confusion = "ResNet18, Adam, from scratch: confusion"
    assert numbers[confusion, name, name] + numbers[confusion, name, "No TLE"] == 3
    twins, tested = map(int, re.search(r"gave (\d+) of (\d+) test", written.html).groups())
    assert tested == 30 and twins > 25
    assert "<script" not in written.html
    assert not re.findall(r'(?:src|href)="(?!data:|#)', written.html)

    trained.clear()
    run_study(brief, cases, tmp_path / "run", lambda _: None)
    assert {recipe.weights for recipe in trained} == {"pretrained"}


@pytest.mark.parametrize("study", ["lightning", "tle", "visibility"])
def test_without_labels_all_is_unmeasured(study, tmp_path):
    written = run_study(Brief(study, "Empty", False), [], tmp_path, lambda _: None)
    assert written.measured == 0 and "Too few labels" in written.html
