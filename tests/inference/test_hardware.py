import threading
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace

import pytest
import safetensors.torch
import torch

from inference import hardware
from inference.network import Network
from inference.recipes import recipe_for
from inference.records import ModelError
from inference.threads import in_parallel
from tests.inference.pictures import FINDER, NETWORK, PROBE, fit, guesses

# No batch norm and no augmentation, which both depend on what else is in a batch.
PLAIN = replace(NETWORK, backbone="squeezenet", augment=False, optimiser="sgd", sgd_rate=0.01)
SHALLOW = replace(recipe_for("visibility"), size=32)


def run_out_of_memory(monkeypatch, above):
    votes = Network._votes

    def limited(self, batch):
        if len(batch["pixels"]) > above:
            raise torch.OutOfMemoryError
        return votes(self, batch)

    monkeypatch.setattr(Network, "_votes", limited)


def test_smaller_batches_train_and_predict_the_same(taught, unseen, tmp_path, monkeypatch):
    monkeypatch.setattr(hardware, "_precision", lambda cuda: torch.float32)
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    fit(PLAIN, taught, tmp_path / "roomy")
    expected = guesses(tmp_path / "roomy", unseen)
    run_out_of_memory(monkeypatch, above=1)
    fit(PLAIN, taught, tmp_path / "tight")
    roomy, tight = (
        safetensors.torch.load_file(tmp_path / name / "model.safetensors")
        for name in ("roomy", "tight")
    )
    torch.testing.assert_close(tight, roomy, atol=1e-4, rtol=1e-3)
    for guess, wanted in zip(guesses(tmp_path / "roomy", unseen), expected, strict=True):
        assert guess.scores == pytest.approx(wanted.scores, abs=1e-4)


def test_no_room_for_one_picture(taught, tmp_path, monkeypatch):
    run_out_of_memory(monkeypatch, above=0)
    with pytest.raises(ModelError, match="not enough memory"):
        fit(PLAIN, taught, tmp_path / "model")


def test_the_cpus_own_refusal_counts_as_running_out():
    def work(part):
        return len(torch.empty(2**55 if len(part) > 2 else len(part)))

    assert hardware.Hardware().in_parts(work, range(5)) == [2, 2, 1]


def test_readers_use_one_core_each_and_leave_other_threads_alone():
    torch.set_num_threads(2)
    try:
        assert set(in_parallel(lambda _: torch.get_num_threads(), range(9), 2)) == {1}
        with ThreadPoolExecutor() as pool:
            assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(1)


@pytest.mark.parametrize("precision", [torch.bfloat16, torch.float16], ids=str)
@pytest.mark.parametrize("recipe", [NETWORK, PROBE, FINDER, SHALLOW], ids=lambda one: one.design)
def test_every_design_runs_as_it_must_on_a_gpu(recipe, precision, taught, tmp_path, monkeypatch):
    """In half precision, in one other thread, and with the default device not the model's."""
    in_parts, threads = hardware.Hardware.in_parts, set()

    def as_on_a_gpu(self, work, *arguments):
        def elsewhere(part):
            threads.add(threading.current_thread())
            with torch.device("meta"):
                return work(part)

        twin = copy(self)
        twin.cuda = True
        return in_parts(twin, elsewhere, *arguments)

    with monkeypatch.context() as patched:
        patched.setattr(hardware.Hardware, "in_parts", as_on_a_gpu)
        patched.setattr(hardware, "_precision", lambda cuda: precision)
        fit(replace(recipe, epochs=1), taught[-12:], tmp_path / "model")
        halved = guesses(tmp_path / "model", taught[:3])
    assert len(threads) == 1
    monkeypatch.setattr(hardware, "_precision", lambda cuda: torch.float32)
    for guess, exact in zip(halved, guesses(tmp_path / "model", taught[:3]), strict=True):
        assert guess.scores == pytest.approx(exact.scores, abs=0.05)
        assert guess.box == (exact.box and pytest.approx(exact.box, abs=1))
