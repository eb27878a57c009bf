"""The loop around a model, with predictions written by the test so that their errors are known."""

import pytest

from annotation.core.models import Prediction
from annotation.jobs.models import Job
from annotation.learning.examples import gather
from annotation.learning.loop import make_current, start_training
from annotation.learning.prelabelling import prediction_from, save_predictions
from inference.records import Guess
from tests.support.images import write_image
from tests.support.project import add, run_jobs


@pytest.fixture
def propose(tle, tmp_path):
    """Adds images, each with a (class, confidence) proposal, and returns their items."""
    version = start_training(tle)
    version.label_ids = dict(tle.labels.values_list("name", "pk"))
    version.save()
    version.job.state = Job.State.DONE
    version.job.save()

    def propose(proposals):
        known = tle.items.count()
        add(
            tle,
            *(write_image(tmp_path / f"{known + n}.png", known + n) for n in range(len(proposals))),
        )
        items = list(tle.items.order_by("pk").values_list("pk", flat=True)[known:])
        guesses = [
            Guess(label, {"No TLE": 1 - p, label: p}, (1, 2, 3, 4), None) for label, p in proposals
        ]
        save_predictions(
            [prediction_from(version, *pair) for pair in zip(items, guesses, strict=True)]
        )
        make_current(version)
        run_jobs()
        return items

    return propose


def change(owner, **changes):
    owner.send("patch", "learning/", changes)
    run_jobs()
    return owner.get("learning/")


def blind(tle):
    return list(tle.items.filter(draw__blind=True, state="waiting").values_list("pk", flat=True))


def test_auto_accept_waits_for_blind_labels_then_accepts_and_its_audit_can_stop_it(
    tle, owner, propose
):
    propose([("Sprite", 0.99)] * 130 + [("Elve", 0.6)] * 10 + [("Halo", 0.99)] * 5)
    owner.label("Sprite", tle.items.first().pk)
    owner.label("Halo", tle.items.last().pk)
    assert owner.get("status/")["sources"]["model"] == 0
    assert change(owner, budget_percent=20)["calibration"][0]["more_needed"] == 17

    hidden = blind(tle)
    shown = [unit["items"][0] for unit in owner.claim(min(50, len(hidden)))]
    assert all(item["id"] in hidden and item["proposal"] is None for item in shown)
    sure = Prediction.objects.filter(pk__in=hidden, confidence=0.99, label__name="Sprite")
    owner.label("Halo", *hidden)
    owner.label("Sprite", *sure.values_list("pk", flat=True))
    (on_screen,) = owner.items(1)
    change(owner)
    accepted = tle.items.filter(source="model")
    assert set(accepted.values_list("label__name", "prediction__confidence")) == {("Sprite", 0.99)}
    assert accepted.first().boxes == [[1, 2, 3, 4]]
    assert not accepted.filter(pk=on_screen).exists()
    assert len(gather(tle)) == 2  # neither blind nor accepted labels teach
    assert b"accepts from 99%" in owner.get("/projects/tle/models/")

    propose([("Sprite", 0.99)] * 200)
    owner.label("No TLE", *blind(tle))
    loop = change(owner)
    assert (loop["budget_percent"], "disagreed" in loop["breach"]) == (None, True)
    assert not Prediction.objects.filter(hidden=True).exists()
    owner.post("learning/take-back/", status=204)
    assert not accepted.all().exists()


def test_the_queue_can_put_the_uncertain_or_the_rare_first(tle, owner, propose):
    *common, rare = propose([("Sprite", 0.9)] * 10 + [("Elve", 0.9)])
    owner.label("Sprite", *common)
    owner.label("No TLE", *common[:5])
    owner.label("Elve", rare)
    oldest, unsure, elve = propose([("Sprite", 0.9), ("Sprite", 0.55), ("Elve", 0.95)])
    for order, first in ("uncertain", unsure), ("rare", elve), ("oldest", oldest):
        change(owner, order=order)
        assert owner.items()[0] == first


def test_a_confident_dispute_is_listed_until_a_second_look(owner, propose):
    items = propose([("Sprite", 0.99), ("Sprite", 0.6), ("Halo", 0.99)])
    owner.label("Halo", *items)
    assert [item["id"] for item in owner.get("items/disputed/")["results"]] == items[:1]
    assert b"Model: Sprite, 99%" in owner.get("/projects/tle/models/")
    owner.label("Halo", items[0])
    assert owner.get("items/disputed/")["results"] == []
