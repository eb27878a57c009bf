import shutil
from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from PIL import Image

from annotation.core.projects import change_project
from annotation.workflows.lightning.plots import by_date, measures_of
from tests.support.datasets import card, freeze
from tests.support.project import add, run_jobs


def place(project, **splits):
    for split, items in splits.items():
        for item in project.items.filter(pk__in=items):
            project.splits.create(group=item.group, split=split)


def sets_of(admin):
    found = card(admin, freeze(admin, survey=True))["survey"]["straddling"]["sets"]
    return [(one["reasons"], {item["id"]: item["split"] for item in one["items"]}) for one in found]


def test_events_of_one_moment_and_like_pictures_are_reported_across_splits(
    night, tle, owner, tmp_path
):
    (tmp_path / "Sprite").mkdir()
    Image.open(tmp_path / "in" / "10.png").save(tmp_path / "Sprite" / "copy.jpg", quality=90)
    add(tle, tmp_path / "Sprite")
    copy, start = tle.items.latest("pk").pk, datetime(2026, 7, 1, tzinfo=UTC)
    # Two events; then two of one split; two too far apart; and two empty skies.
    for seed, seconds in {0: 0, 1: 0.9, 2: 60, 4: 60, 5: 120, 6: 121.5, 3: 180, 7: 180}.items():
        tle.items.filter(pk=night[seed]).update(taken=start + timedelta(seconds=seconds))
    tested = [night[1], night[6], night[7], copy]
    place(tle, test=tested, train=set(night.values()) - set(tested))
    assert sets_of(owner) == [
        (["moment"], {night[0]: "train", night[1]: "test"}),
        (["picture"], {night[10]: "train", copy: "test"}),
    ]
    page = owner.get(f"/projects/tle/exports/versions/{tle.datasets.get().pk}/")
    assert b"Events with no time to compare: 4." in page
    assert f'/projects/tle/grid/?like={copy}">{copy} in test'.encode() in page


def test_a_card_admits_the_pictures_that_it_could_not_compare(night, owner, tmp_path):
    (tmp_path / "in" / "01.jpg").unlink()
    assert card(owner, freeze(owner, survey=True))["survey"]["straddling"]["unreadable"] == 1


def test_visibility_reports_only_a_file_that_a_frozen_camera_repeated(
    airport, fog, chief, tmp_path
):
    shutil.copy(next((tmp_path / "scans").glob("N_*")), tmp_path / "N_20260720_120000.png")
    add(fog, tmp_path / "N_20260720_120000.png", station="TEST")
    first, second = (scan.unit.items.order_by("pk") for scan in airport.scans.order_by("time"))
    chief.label("Visible", *first.values_list("pk", flat=True))
    chief.label("Visible", *second.values_list("pk", flat=True))
    place(fog, train=[first[0].pk], val=[second[0].pk])
    north = first.filter(asset=second[0].asset)[0]
    assert sets_of(chief) == [(["file"], {north.pk: "train", second[0].pk: "val"})]


def test_a_lightning_card_is_exportable_before_its_plots_are_drawn(storm, admin):
    admin.label("Blur", *admin.items())
    dataset = freeze(admin)
    assert card(admin, dataset)["survey"] is None
    run_jobs()
    dates, brightness, saturation, _ = card(admin, dataset)["survey"]["plots"]
    assert (dates["places"], dict(dates["series"])["Blur"]) == (["No date"], [4])

    def mean(plot, name):
        return np.dot(plot["places"], dict(plot["series"])[name]) / 100

    assert mean(brightness, "Blur") > mean(brightness, "None")
    assert mean(saturation, "Blur") > mean(saturation, "None")
    assert dict(brightness["series"])["Clear"] == []
    page = admin.get(f"/projects/sky/exports/versions/{dataset.pk}/")
    assert b"Maximum saturation" in page and b"<polyline" in page and b"<rect" in page


def test_agreement_is_of_the_versions_own_items(storm, project, admin, ann, bob):
    change_project(project, {"overlap_percent": 100})
    first, *others = ann.items()
    ann.label("Clear", first)
    ann.label("Blur", *others)
    asked = bob.items()
    bob.label("Clear", first)
    bob.label("Blur", *(set(asked) - {first}))
    whole = card(admin, freeze(admin))["agreement"]
    assert (whole["items"], whole["alpha"]) == (4, 1)
    assert card(admin, freeze(admin, "v2", filter={"label": "Blur"}))["agreement"]["items"] == 3


def test_brightness_and_saturation_are_those_of_the_three_frames():
    picture = np.full((2, 2, 3), 100, np.uint8)
    picture[0, 0, 1] = 200
    assert measures_of(picture) == pytest.approx((108.33, 12.5, 50), abs=0.25)


def test_quiet_days_are_pooled_as_in_the_paper():
    days = {f"2026-07-{day:02}": Counter(Clear=1, Blur=day // 5, Weak=9) for day in range(1, 22)}
    plot = by_date(days)
    assert plot.places == ["2026-07-20", "2026-07-21", "Other"]
    assert dict(plot.series)["Weak"] == [9, 9, 171]
