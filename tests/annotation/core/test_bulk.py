import random
from collections import Counter

import pytest

from annotation.core import actions, decisions, tally
from annotation.core.models import Item, Prediction
from annotation.core.proposals import set_hidden
from annotation.core.standing import standing


def labels():
    return list(Item.objects.order_by("pk").values_list("label__name", flat=True))


def propose(owner, *proposals):
    rows = [
        dict(zip(("item", "label", "confidence", "box"), row, strict=False)) for row in proposals
    ]
    owner.post("predictions/", {"model": "mine", "predictions": rows})


@pytest.mark.parametrize(
    ("query", "places"),
    [
        ("", range(12)),
        ("state=&label=&since=&confidence_from=", range(12)),
        ("state=waiting", range(4, 12)),
        ("state=flagged&state=labelled", range(4)),
        ("label=sprites", [0, 1]),
        ("label=Sprite&label=Elve", [0, 1, 2]),
        ("person=BEN", [2, 3]),
        ("person=nobody", []),
        ("source=person&camera=north", range(4)),
        ("source=model", []),
        ("camera=south", range(6, 12)),
        ("since=2026-07-12&until=2026-07-13", [2, 3]),
        ("proposal=Halo", [4, 5]),
        ("confidence_from=0.5", [5, 6]),
        ("proposal=Halo&confidence_to=0.5", [4]),
        ("gold=yes", [0]),
    ],
)
def test_filters(owner, crew, images, query, places):
    crew[0].label("Sprite", *images[:2])
    crew[1].label("Elve", images[2])
    crew[1].press("flag", images[3])
    owner.post("items/gold/", {"items": images[:1], "gold": True})
    propose(
        owner,
        *zip(images[4:], ("Halo", "Halo", "Elve", "Halo"), (0.3, 0.9, 0.8, 0.9), strict=False),
    )
    set_hidden(Prediction.objects.filter(pk=images[7]), True)
    expected = [images[place] for place in places]
    assert [item["id"] for item in owner.get(f"items/?{query}")["results"]] == expected
    assert owner.get(f"items/ids/?{query}")["ids"] == expected


def test_orders_keep_a_hidden_proposal_hidden(owner, images):
    a, b, c, d = images[:4]
    propose(owner, (a, "Halo", 0.5), (b, "Elve", 0.7), (c, "Halo", 0.9), (d, "Elve", 0.1))
    set_hidden(Prediction.objects.filter(pk=d), True)
    assert owner.get("items/ids/?order=proposal")["ids"][:4] == [c, a, b, d]
    assert owner.get("items/ids/?order=uncertain")["ids"][:4] == [a, b, c, d]
    assert owner.get("items/ids/?order=newest")["ids"] == images[::-1]


def test_cursor_pages_hold_each_item_once(owner, images):
    seen, address = [], "items/?page_size=5&state=waiting"
    while address:
        page = owner.get(address.removeprefix("http://testserver"))
        seen += [item["id"] for item in page["results"]]
        owner.label("Sprite", page["results"][0]["id"])
        address = page["next"]
    assert seen == images


def test_a_whole_filter_is_one_action_and_one_undo(owner, images, monkeypatch):
    monkeypatch.setattr(decisions, "ROWS_AN_INSERT", 4)
    owner.label("Elve", images[6])
    action = owner.press("label", filter={"camera": "south"}, label="sprites")
    assert labels() == [None] * 6 + ["Sprite"] * 6
    owner.undo(action)
    assert labels() == [None] * 6 + ["Elve"] + [None] * 5
    assert owner.get("status/")["waiting"] == 11


@pytest.mark.parametrize(
    "wrong",
    [
        {"camra": "south"},
        {"label": "Dog"},
        {"since": "July"},
        {"camera": "east"},
        {"camera": ""},
        {"since": ""},
        {"label": []},
    ],
)
def test_a_wrong_filter_labels_nothing(owner, images, wrong):
    owner.press("label", filter=wrong, label="Sprite", outcome="refused")
    assert set(labels()) == {None}


def test_too_many_at_once_are_refused(owner, images, monkeypatch):
    monkeypatch.setattr(actions, "MOST_AT_ONCE", 11)
    owner.press("label", filter={}, label="Sprite", outcome="refused")


def test_confirming_gives_what_was_shown_and_spares_what_someone_labelled(tle, owner, crew, images):
    a, b, c = images[:3]
    propose(owner, (a, "Halo", 0.9, [1, 2, 3, 4]), (b, "Elve", 0.9), (c, "Elve", 0.9))
    crew[0].label("Sprite", c)
    propose(owner, (b, "Sprite", 0.6))  # since the page was drawn
    number = dict(tle.labels.values_list("name", "number"))
    owner.press("confirm", a, b, c, proposals=[number[name] for name in ("Halo", "Elve", "Elve")])
    assert labels()[:3] == ["Halo", "Elve", "Sprite"]
    assert Item.objects.get(pk=a).boxes == [[1, 2, 3, 4]]
    owner.press("confirm", *images[3:5], proposals=[1], outcome="refused")


def test_outside_proposals_are_checked_whole_and_can_be_removed(owner, images, storm):
    foreign = storm.samples.first().pk
    for bad in (foreign, "Halo"), (images[1], "Dog"), (images[1], "Halo", 1, [0, 0, 999, 9]):
        with pytest.raises(AssertionError, match="detail"):
            propose(owner, (images[0], "Halo"), bad)
    assert not Prediction.objects.exists()
    propose(owner, (images[0], "halos"))
    proposal = owner.claim(1)[0]["items"][0]["proposal"]
    assert proposal == {"label": "Halo", "confidence": None, "box": None, "heat": False}
    owner.send("delete", "predictions/", status=204)
    assert not Prediction.objects.exists()


def test_the_tally_and_the_items_follow_any_run_of_actions(tle, owner, crew, images, monkeypatch):
    monkeypatch.setattr(tally, "FOLD_EVERY", 7)
    owner.send("patch", "", {"overlap_percent": 50})
    rng, done = random.Random(1), []
    for _ in range(60):
        person, some = rng.choice([owner, *crew]), rng.sample(images, rng.randint(2, 5))
        if done and rng.random() < 0.3:
            person, action = done.pop(rng.randrange(len(done)))
            person.press("undo", undoes=action, seen=True)
        else:
            person.claim(3)
            kind, label = rng.choice(["label", "label", "flag"]), rng.choice(["Halo", "Elve"])
            done.append((person, person.press(kind, *some, label=label)))
        truth = Counter(tle.items.values_list("state", "label", "source"))
        assert {row[:3]: row[3] for row in tally.counts(tle)} == truth
        logged = {item: one[:2] for item, one in standing(images).items()}
        assert logged == {pk: (*now,) for pk, *now in tle.items.values_list("pk", "state", "label")}
    assert tle.tallies.count() < 20
    for person, action in done:
        person.press("undo", undoes=action, seen=True)
    assert set(tle.items.values_list("state", "by")) == {("waiting", None)}


def test_pages_of_a_date_filter_are_whole_though_dates_run_against_ids(owner, images):
    for day, item in enumerate(images):
        Item.objects.filter(pk=item).update(taken=f"2026-07-{10 + day * 5 % 12}T22:00Z")
    pages = [owner.get("items/?since=2026-07-12&page_size=3")]
    while pages[-1]["next"]:
        pages.append(owner.get(pages[-1]["next"].removeprefix("http://testserver")))
    listed = [row["id"] for page in pages for row in page["results"]]
    assert listed == [item for day, item in enumerate(images) if day * 5 % 12 >= 2]
    back = owner.get(pages[-1]["previous"].removeprefix("http://testserver"))
    assert back["results"] == pages[-2]["results"]
