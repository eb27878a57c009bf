import json
from dataclasses import replace

import pytest

from labeling.simulator import demo
from labeling.simulator.__main__ import main
from labeling.simulator.clip import FLASH_KINDS, NUISANCES
from labeling.simulator.recording import write_clip
from labeling.simulator.suite import suite_clip


def test_any_twenty_seeds_cover_every_case():
    clips = [suite_clip(seed) for seed in range(600)]
    for start in range(580):
        run = clips[start : start + 20]
        assert {kind for clip in run for kind in clip.flashes} == set(FLASH_KINDS)
        assert {nuisance for clip in run for nuisance in clip.nuisances} == set(NUISANCES)
        assert {clip.fps for clip in run} == {25, 60, 1000}
        assert len({clip.lens for clip in run}) == 2
        assert len({clip.light for clip in run}) == 3
        assert any(clip.light == "day" and "weak" in clip.flashes for clip in run)
        assert any(not clip.flashes for clip in run)


def test_the_command_writes_videos_and_their_truth(tmp_path):
    small = ["--width=160", "--height=120", "--fps=25", "--seconds=2", "--nuisances", "clock"]
    main([str(tmp_path), "--seeds", "2-3", "--codec", "xvid", *small])
    truths = json.loads((tmp_path / "truth.json").read_text())
    assert sorted(truths) == sorted(path.name for path in tmp_path.glob("*.avi"))
    stormy, calm = truths.values()
    assert (stormy["frames"], stormy["nuisances"]) == (50, ["clock"])
    assert len(stormy["flashes"]) == len(stormy["kinds"]) == len(stormy["classes"]) >= 3
    assert calm["flashes"] == []


@pytest.mark.parametrize("mistake", ["--seeds=9-2", "--seeds=some", "--width=3", "--fps=0"])
def test_the_command_refuses_wrong_usage(tmp_path, mistake):
    with pytest.raises(SystemExit) as stop:
        main([str(tmp_path), mistake])
    assert stop.value.code == 2
    assert not list(tmp_path.iterdir())


def test_the_demo_holds_every_class_and_yields_finished_files(tmp_path, monkeypatch):
    truths = []

    def write_small(path, clip):
        truths.append(write_clip(path, replace(clip, width=clip.width // 4, height=144)))

    monkeypatch.setattr(demo, "write_clip", write_small)
    shares = []
    sizes = [path.stat().st_size for path in demo.write_demo(tmp_path / "new", shares.append)]
    assert len(sizes) == len(set(shares)) == 10
    assert min(sizes) > 1000
    assert shares == sorted(shares)
    assert shares[-1] == 1
    strokes = [stroke for truth in truths for stroke in truth.strokes]
    assert 15 <= len(strokes) <= 25
    assert strokes[0].label == "Clear"
    assert {stroke.label for stroke in strokes} == {"Clear", "Blur", "Weak"}
    assert any(truth.living for truth in truths)
