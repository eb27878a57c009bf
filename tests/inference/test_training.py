import threading
from dataclasses import replace

import pytest
import safetensors.torch
import torch

from inference import lessons, watch
from inference.network import Network
from inference.prediction import Predictor
from inference.recipes import recipe_for
from inference.records import Example, ModelError, Picture
from inference.training import train
from inference.trunks import Trunk
from tests.inference.pictures import FINDER, NETWORK, PROBE, fit, guesses


class CancelError(Exception):
    pass


def weights_in(folder):
    return (folder / "model.safetensors").read_bytes()


def test_a_network_learns_and_keeps_usable_checkpoints(taught, unseen, tmp_path):
    # The rate must decay, or batch norm's statistics trail the weights and the result is luck.
    epochs = fit(replace(NETWORK, epochs=24, batch=10, decay=0.88), taught, tmp_path / "model")
    assert [each.number for each in epochs] == list(range(1, 25))
    assert epochs[-1].train_loss < epochs[0].train_loss / 2
    right = [
        g.label == e.label for g, e in zip(guesses(tmp_path / "model", unseen), unseen, strict=True)
    ]
    assert sum(right) >= 13
    assert Predictor(tmp_path / "model" / "epoch-004").classes == ("Disc", "Empty", "Streaks")


@pytest.mark.parametrize(
    "recipe",
    [NETWORK, replace(NETWORK, optimiser="sgd"), replace(PROBE, epochs=3)],
    ids=["adam", "sgd", "cached"],
)
def test_a_cancelled_run_resumes_to_the_same_model(recipe, taught, tmp_path):
    def cancel(share, epochs):
        if len(epochs) == 2:
            raise CancelError

    whole = fit(recipe, taught, tmp_path / "whole")
    with pytest.raises(CancelError):
        fit(recipe, taught, tmp_path / "parts", progress=cancel)
    assert not (tmp_path / "parts" / "model.json").exists()
    assert fit(recipe, taught, tmp_path / "parts") == whole
    assert weights_in(tmp_path / "parts") == weights_in(tmp_path / "whole")


def test_epochs_that_are_done_are_not_done_again(taught, tmp_path, monkeypatch):
    first = fit(NETWORK, taught, tmp_path / "model")
    monkeypatch.setattr(Network, "loss", None)
    assert fit(NETWORK, taught, tmp_path / "model") == first


def test_other_examples_start_afresh(taught, tmp_path):
    fit(NETWORK, taught, tmp_path / "model")
    fit(NETWORK, [each for each in taught if each.label != "Disc"], tmp_path / "model")
    assert Predictor(tmp_path / "model").classes == ("Empty", "Streaks")


def test_progress_is_reported_in_the_callers_thread_during_a_long_step(
    taught, tmp_path, monkeypatch
):
    in_step, heard, loss, reports = threading.Event(), threading.Event(), Network.loss, []

    def slow_loss(*arguments):
        in_step.set()
        assert heard.wait(60)
        return loss(*arguments)

    def progress(share, epochs):
        reports.append((share, threading.current_thread()))
        if in_step.is_set():
            heard.set()

    monkeypatch.setattr(watch, "INTERVAL", 0.01)
    monkeypatch.setattr(Network, "loss", slow_loss)
    fit(NETWORK, taught, tmp_path / "model", progress=progress)
    shares, threads = zip(*reports, strict=True)
    assert list(shares) == sorted(shares) and (shares[0], shares[-1]) == (0, 1)
    assert set(threads) == {threading.current_thread()}


def test_unreadable_pictures_are_left_out_with_a_class_that_has_no_others(taught, tmp_path):
    (tmp_path / "empty.png").touch()
    bad = [Picture(tmp_path / "empty.png", "empty"), Picture(tmp_path / "gone.png")]
    examples = [*taught, *(Example(each, "Ghost", "train") for each in bad)]
    options = {"folder": tmp_path / "model", "cache": tmp_path, "progress": lambda *_: None}
    left_out = dict(train(PROBE, examples, background=None, **options))
    assert list(left_out) == bad and "empty" in left_out[bad[0]]
    assert Predictor(tmp_path / "model").classes == ("Disc", "Empty", "Streaks")


@pytest.mark.parametrize("recipe", [NETWORK, PROBE, FINDER], ids=lambda each: each.design)
def test_two_labels_and_nothing_to_validate_on_are_enough(recipe, taught, tmp_path):
    stranger = replace(taught[2], split="val")
    epochs = fit(replace(recipe, epochs=1), [*taught[:2], stranger], tmp_path / "model")
    assert (epochs[0].val_loss, epochs[0].val_accuracy) == (None, None)
    assert sum(guesses(tmp_path / "model", [stranger])[0].scores.values()) == pytest.approx(1)


def test_one_class_is_too_few(taught, tmp_path):
    with pytest.raises(ModelError, match=r"two classes, and has only Disc\. Label more"):
        fit(PROBE, taught[:1], tmp_path / "model")


def test_divergence_is_reported(taught, tmp_path):
    with pytest.raises(ModelError, match="diverged"):
        fit(replace(NETWORK, optimiser="sgd", sgd_rate=1e30), taught, tmp_path / "model")


def test_a_binary_task_on_single_frames(taught, tmp_path):
    names = {"Streaks": "Clear", "Disc": "Weak", "Empty": "None"}
    recipe = recipe_for(
        "lightning", "lightning-paper-strong-frame", backbone="squeezenet", epochs=1
    )
    examples = [replace(each, label=names[each.label]) for each in taught[:6]]
    fit(replace(recipe, size=32, stages=1), examples, tmp_path / "model", background="None")
    assert Predictor(tmp_path / "model").classes == ("Lightning", "Not lightning")


@pytest.mark.parametrize("weights", ["frozen", "pretrained"])
def test_only_frozen_weights_stay_as_they_were(weights, taught, tmp_path):
    recipe = replace(NETWORK, backbone="mobilenetv3", weights=weights, epochs=1)
    fit(recipe, taught[:6], tmp_path / "model")
    saved = safetensors.torch.load(weights_in(tmp_path / "model"))
    start = Trunk("mobilenetv3", 1, pretrained=True).state_dict()
    same = all(torch.equal(each, saved[f"trunk.{name}"]) for name, each in start.items())
    assert same == (weights == "frozen")


def test_examples_beyond_memory_give_the_same_model(taught, tmp_path, monkeypatch):
    recipe = replace(PROBE, epochs=1)
    fit(recipe, taught, tmp_path / "kept")
    monkeypatch.setattr(lessons, "MEMORY", 50_000)
    fit(recipe, taught, tmp_path / "read")
    assert weights_in(tmp_path / "read") == weights_in(tmp_path / "kept")
