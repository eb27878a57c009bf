import random
from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pytest

from annotation.jobs.models import Job
from annotation.workflows.lightning import funnel
from annotation.workflows.lightning.audit import draw
from annotation.workflows.lightning.misses import estimate
from labeling.lightning.measures import Pulse
from labeling.lightning.settings import DEFAULT_THRESHOLDS
from tests.support.project import add, run_jobs
from tests.support.videos import write_video


def test_moments_are_drawn_as_often_as_their_recorded_chance_says():
    scale = DEFAULT_THRESHOLDS["local"].pulse
    near, dull = (Pulse(n, n, n, share * scale, (0, 0, 1, 1)) for n, share in [(1, 0.9), (9, 0.3)])
    measures = SimpleNamespace(method="local", candidates=(near,), doubts=(dull,))
    drawn = [pair for seed in range(4000) for pair in draw(measures, 50, str(seed))]
    counts = {moment: sum(m == moment for m, _ in drawn) for moment in (near, dull)}
    assert counts[near] > 5 * counts[dull]
    for moment, chance in set(drawn):
        assert counts[moment] / 4000 == pytest.approx(chance, rel=0.2)


def test_the_estimate_is_unbiased_and_its_interval_covers_the_truth():
    rng = random.Random(3)
    nearness = [rng.random() ** 2 for _ in range(2000)]
    moments = [(0.01 + 0.2 * near, rng.random() < 0.15 * near) for near in nearness]
    truth = sum(lightning for _, lightning in moments)
    trials = [estimate([m for m in moments if rng.random() < m[0]]) for _ in range(400)]
    assert np.mean([count for count, _, _ in trials]) == pytest.approx(truth, rel=0.05)
    assert np.mean([low <= truth <= high for _, low, high in trials]) >= 0.94


def test_with_no_finds_the_upper_bound_is_poissons():
    assert estimate([(0.1, False)] * 30) == pytest.approx((0, 0, 36.9), rel=0.01)


def test_passed_over_flashes_reach_people_unmarked_and_give_a_miss_rate(project, admin, tmp_path):
    add(project, write_video(tmp_path / "a.mkv", {20: 30, 60: 160}, frames=120))
    video = project.videos.get()
    pulse = admin.claim()[0]["items"][0]
    changes = {"audit_percent": 100, "thresholds": {"pulse": video.samples.get(frame=60).score}}
    admin.send("patch", f"cameras/{video.camera_id}/", changes)
    run_jobs()
    assert video.samples.get(frame=20).kind == "audit"
    shown = {item["view"]["frame"]: item for unit in admin.claim() for item in unit["items"]}
    assert shown[20] == pulse
    assert admin.get("funnel/")["missed"] is None

    admin.label("Blur", shown[20]["id"], shown[60]["id"])
    missed = admin.get("funnel/")["missed"]
    assert missed["rate"] == pytest.approx(0.5)
    assert missed["low"] <= 0.5 < missed["high"] < 1
    for pulse, rate in (1, None), (changes["thresholds"]["pulse"], 0.5), (1e9, 1):
        admin.send("patch", f"cameras/{video.camera_id}/", {"thresholds": {"pulse": pulse}})
        run_jobs()
        missed = admin.get("funnel/")["missed"]
        assert (missed and missed["rate"]) == rate
    assert b"95% interval" in admin.get("/projects/sky/")


def test_a_video_counts_as_lightning_free_only_once_that_is_known(project, storm, admin, tmp_path):
    add(project, write_video(tmp_path / "static.mkv", noise=0))
    assert admin.get("funnel/")["share_by_rule"] == 1
    admin.label("None", *admin.items())
    assert admin.get("funnel/")["share_by_rule"] == 0.5


def test_a_large_projects_funnel_is_counted_in_the_background(storm, ann, monkeypatch):
    live = ann.get("funnel/")
    monkeypatch.setattr(funnel, "LARGE_ITEMS", 1)
    monkeypatch.setattr(funnel, "SOONEST", timedelta())
    monkeypatch.setattr(funnel, "REST", 0)
    assert ann.get("funnel/") | {"age_seconds": 0} == live
    ann.label("Clear", ann.items()[0])
    assert ann.get("funnel/")["pulses_labelled"] == 0
    assert Job.objects.filter(state="queued").count() == 1
    run_jobs()
    assert ann.get("funnel/")["pulses_labelled"] == 1
