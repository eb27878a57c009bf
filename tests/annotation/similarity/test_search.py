import os
from datetime import timedelta

import cv2
import numpy as np
import pytest

from annotation.jobs.dispatch import cancel
from annotation.jobs.models import Job
from annotation.learning.examples import pictures_of
from annotation.similarity import blocks
from annotation.similarity.index import describe_missing, ensure
from annotation.similarity.search import copies, most_like
from tests.support.project import add, run_jobs


def sky(seed, event=None, at=(200, 150), level=90):
    """One fixed camera: the stars, skyline and lamp never change, and the noise always does."""
    fixed = np.random.default_rng(0)
    levels = np.linspace(15, 50, 480)[:, None] + np.linspace(0, 12, 640)
    levels[fixed.integers(400, size=60), fixed.integers(640, size=60)] += 150
    levels[430:, :400] = 8
    cv2.circle(levels, (90, 440), 4, 220, -1)
    light, (x, y) = np.zeros_like(levels), at
    if event == "columns":
        light[y : y + 24, x : x + 24 : 8] = light[y : y + 24, x + 1 : x + 24 : 8] = level
    elif event == "speck":
        light[y : y + 9, x : x + 4] = level
    elif event == "disc":
        cv2.ellipse(light, at, (50, 12), 0, 0, 360, level, -1)
        light = cv2.GaussianBlur(light, (0, 0), 6)
    levels += light + np.random.default_rng(seed).normal(0, 3, levels.shape)
    return levels.clip(0, 255).astype(np.uint8)


def bring(project, folder, pictures):
    """Item ids by name."""
    for name, picture in pictures.items():
        cv2.imwrite(str(folder / f"{name}.jpg"), picture)
    add(project, folder)
    return {item.asset.name[:-4]: item.pk for item in project.items.all()}


def index(project):
    job = ensure(project)
    run_jobs()
    job.refresh_from_db()
    assert (job.state, job.error) == (Job.State.DONE, "")
    assert ensure(project) is None


def test_copies_are_found_and_other_events_on_the_same_sky_are_not(tle, tmp_path):
    one = sky(1, "speck")
    same = {
        "one": one,
        "small": cv2.resize(one, (400, 300), interpolation=cv2.INTER_AREA),
        "mirrored": one[:, ::-1],
        "bright": cv2.convertScaleAbs(one, alpha=1.3, beta=10),
        "coarse": cv2.imdecode(cv2.imencode(".jpg", one, [cv2.IMWRITE_JPEG_QUALITY, 60])[1], 0),
        "next": sky(2, "speck", level=75),
    }
    others = {"empty": sky(3), "moved": sky(4, "speck", (420, 90)), "disc": sky(5, "disc")}
    ids = bring(tle, tmp_path, same | others)
    index(tle)
    assert copies(tle, list(ids.values())) == [[pk for name, pk in ids.items() if name in same]]
    two = [ids["small"], ids["empty"], ids["mirrored"]]
    assert copies(tle, two) == [two[::2]]
    assert copies(tle, two[:2]) == []


def test_a_later_import_is_compared_with_earlier_ones(tle, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "FULL", 2)
    bring(tle, tmp_path, {"a": sky(1, "disc"), "b": sky(2, "columns")})
    index(tle)
    ids = bring(tle, tmp_path, {"c": sky(2, "columns")[:, ::-1]})
    everything = sorted(ids.values())
    assert most_like(tle, ids["b"], everything) == [ids["b"], ids["a"], ids["c"]]
    assert most_like(tle, ids["c"], everything) == [ids["c"], ids["a"], ids["b"]]
    index(tle)
    assert copies(tle, everything) == [[ids["b"], ids["c"]]]
    assert most_like(tle, ids["b"], everything) == [ids["b"], ids["c"], ids["a"]]


def test_the_same_kind_of_event_comes_first_wherever_it_is(tle, tmp_path):
    places = [(120, 90), (330, 210), (500, 300)]
    pictures = {
        f"{kind}{n}": sky(n + 10 * len(kind), kind, at, 80 + 10 * n)
        for kind in ("columns", "disc", "empty")
        for n, at in enumerate(places)
    }
    ids = bring(tle, tmp_path, pictures)
    index(tle)
    names = {pk: name for name, pk in ids.items()}
    for name, pk in ids.items():
        order = [names[other] for other in most_like(tle, pk, list(names))]
        assert order[0] == name
        assert {other[:-1] for other in order[:3]} == {name[:-1]}
    assert most_like(tle, ids["disc0"], [ids["empty0"], ids["disc1"]])[0] == ids["disc1"]


def test_searches_take_more_ids_than_a_query_can_hold(tle, tmp_path):
    assert (most_like(tle, 7, [9, 7]), copies(tle, [9, 7]), ensure(tle)) == ([7, 9], [], None)
    ids = bring(tle, tmp_path, {"a": sky(1), "b": sky(1)[:, ::-1]})
    among = range(200_000, 0, -1)
    describe_missing(tle, among, lambda _: None)
    assert most_like(tle, ids["a"], among)[:3] == [ids["a"], ids["b"], 200_000]
    assert most_like(tle, ids["a"], []) == []
    assert copies(tle, among) == [[ids["b"], ids["a"]]]


def test_one_urgent_job_is_shared_and_a_cancelled_one_rests(tle, tmp_path):
    bring(tle, tmp_path, {"a": sky(1)})
    job = ensure(tle)
    assert job.urgent
    assert ensure(tle) == job
    cancel(job)
    assert ensure(tle) == job
    Job.objects.update(created=job.created - timedelta(hours=1))
    index(tle)


def test_a_missing_picture_comes_last_and_is_tried_again_with_the_next_new_ones(tle, tmp_path):
    ids = bring(tle, tmp_path, {"a": sky(1), "b": sky(1)[:, ::-1], "c": sky(2, "disc")})
    (tmp_path / "b.jpg").rename(tmp_path / "b.away")
    index(tle)
    assert most_like(tle, ids["a"], list(ids.values())) == [ids["a"], ids["c"], ids["b"]]
    (tmp_path / "b.away").rename(tmp_path / "b.jpg")
    ids = bring(tle, tmp_path, {"d": sky(3, "columns")})
    index(tle)
    assert copies(tle, list(ids.values())) == [[ids["a"], ids["b"]]]


@pytest.mark.parametrize("filled", ["storm", "airport"])
def test_other_workflows_are_described(request, filled):
    project = request.getfixturevalue(filled).project
    ids = list(project.items.values_list("pk", flat=True))
    shares = []
    describe_missing(project, ids, shares.append)
    assert shares == sorted(shares) and shares[-1] == 1
    assert ensure(project) is None
    assert project.prints.filter(readable=True).count() == len(ids)
    order = most_like(project, ids[-1], ids)
    assert order[0] == ids[-1] and sorted(order) == sorted(ids)


@pytest.mark.parametrize("name", ["b.png", "b.bmp"])  # read as it is, and converted first
def test_a_picture_that_has_rotted_on_disk_fails_alone(tle, tmp_path, name):
    cv2.imwrite(str(path := tmp_path / name), sky(2))
    ids = bring(tle, tmp_path, {"a": sky(1), "c": sky(3, "disc")})
    stat = path.stat()
    path.write_bytes(bytes(stat.st_size))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    index(tle)
    assert most_like(tle, ids["a"], list(ids.values())) == [ids["a"], ids["c"], ids["b"]]
    assert dict(pictures_of(tle, list(ids.values())))[ids["c"]]  # for training, too
