import itertools
import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest

from inference import trunks
from inference.prediction import Predictor
from inference.records import Guess, ModelError, Picture, Unreadable
from tests.inference.pictures import FINDER, NETWORK, PROBE, fit, guesses, hottest, is_near

RECIPES = {each.design: each for each in (PROBE, FINDER, replace(NETWORK, epochs=8))}


@pytest.fixture(scope="module")
def trained(home, taught):
    for design, recipe in RECIPES.items():
        fit(recipe, taught, home / design)
    return home


@pytest.mark.parametrize("design", ["probe", "finder"])
def test_the_defaults_learn_from_ten_labels_a_class(design, trained, unseen):
    for guess, example in zip(guesses(trained / design, unseen), unseen, strict=True):
        assert guess.label == example.label == max(guess.scores, key=guess.scores.get)
        assert sum(guess.scores.values()) == pytest.approx(1)


@pytest.mark.parametrize("design", RECIPES)
def test_the_heat_is_on_the_event(design, trained, unseen):
    events = [each for each in unseen if each.label == "Disc"]
    for guess, example in zip(guesses(trained / design, events), events, strict=True):
        assert guess.heat.dtype == np.uint8 and max(guess.heat.shape) <= 48
        assert is_near(hottest(guess), example.boxes[0], margin=16)
    assert next(Predictor(trained / design).predict([events[0].picture])).heat is None


def test_the_finder_boxes_events_and_nothing_else(trained, unseen):
    for guess, example in zip(guesses(trained / "finder", unseen), unseen, strict=True):
        assert guess.box == (pytest.approx(example.boxes[0], abs=8) if example.boxes else None)


@pytest.mark.parametrize("lacking", ["boxes", "some boxes", "background", "both"])
def test_the_finder_does_without(lacking, home, taught, unseen):
    kept = {"boxes": 0, "both": 0, "some boxes": 6}.get(lacking, len(taught))
    examples = [*taught[:kept], *(replace(each, boxes=()) for each in taught[kept:])]
    if lacking in ("background", "both"):
        examples = [each for each in examples if each.label != "Empty"]
    fit(FINDER, examples, home / lacking)
    events = [each for each in unseen if each.boxes]
    for guess, example in zip(guesses(home / lacking, events, home / "cache"), events, strict=True):
        x, y, width, height = example.boxes[0]
        assert guess.label == example.label
        assert is_near((x + width / 2, y + height / 2), guess.box)
        assert guess.box[2] * guess.box[3] < 3 * width * height


@pytest.mark.parametrize("design", RECIPES)
def test_odd_pictures_get_a_guess_and_bad_files_a_cause_in_order(design, trained, tmp_path):
    rng, pictures = np.random.default_rng(0), []
    for at, shape in enumerate([(1, 1), (3, 700), (501, 2), (97, 131)]):
        cv2.imwrite(str(tmp_path / f"{at}.png"), rng.integers(256, size=shape, dtype=np.uint8))
        pictures += [Picture(tmp_path / f"{at}.png"), Picture(tmp_path / "gone.png")]
    cv2.imwrite(str(tmp_path / "black.png"), np.zeros((60, 80), np.uint8))
    pictures.append(Picture(tmp_path / "black.png"))
    results = list(Predictor(trained / design).predict(pictures, explain=True))
    assert [type(each) for each in results] == [Guess, Unreadable] * 4 + [Guess]
    assert [sum(each.scores.values()) for each in results[::2]] == pytest.approx([1] * 5)


@pytest.mark.parametrize("design", ["probe", "finder"])
def test_cached_features_stand_in_for_the_file(design, trained, unseen, tmp_path):
    copy = replace(unseen[0], picture=Picture(tmp_path / "copy.png", "copy"))
    shutil.copy(unseen[0].picture.path, copy.picture.path)
    (first,) = guesses(trained / design, [copy], tmp_path / "cache")
    (entry,) = (tmp_path / "cache").rglob("*.safetensors")
    entry.write_bytes(b"damaged")
    assert guesses(trained / design, [copy], tmp_path / "cache")[0].scores == first.scores
    copy.picture.path.unlink()
    (again,) = guesses(trained / design, [copy], tmp_path / "cache")
    assert (again.scores, again.box) == (first.scores, first.box)
    assert np.array_equal(again.heat, first.heat)


def test_predictions_stream(trained, unseen):
    endless = itertools.repeat(unseen[0].picture)
    assert next(Predictor(trained / "probe").predict(endless)).label == unseen[0].label


def test_a_model_folder_needs_no_download(trained, unseen, monkeypatch):
    monkeypatch.setattr(trunks, "find_weights", None)
    assert guesses(trained / "probe", unseen[:1])[0].label == unseen[0].label


@pytest.mark.parametrize("name", ["model.json", "model.safetensors"])
def test_a_damaged_model_says_so(name, trained, tmp_path):
    folder = shutil.copytree(trained / "network", tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(ModelError, match="missing or damaged"):
        Predictor(folder)


def test_a_model_with_other_preprocessing_is_refused(trained, tmp_path):
    card = json.loads((trained / "finder" / "model.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(card | {"version": 0}))
    with pytest.raises(ModelError, match="another version"):
        Predictor(tmp_path)
