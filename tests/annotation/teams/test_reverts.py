from uuid import uuid4

from annotation.core.models import Action, Item
from tests.support.project import add

JULY = {"user": "amy", "since": "2026-07-01T00:00", "until": "2026-08-01T00:00"}


def labels():
    return list(Item.objects.order_by("pk").values_list("label__name", "by__username"))[:5]


def in_july(*actions):
    Action.objects.filter(pk__in=actions).update(created="2026-07-15T12:00Z")


def test_a_revert_takes_back_one_persons_range_and_can_be_undone(owner, crew, images):
    amy, ben, _ = crew
    a, b, c, d, e = images[:5]
    ben.label("Elve", b)
    in_july(amy.label("Halo", a, c), amy.press("flag", b), ben.label("Elve", e))
    owner.label("Sprite", c)
    amy.label("Halo", d)
    before = labels()
    assert owner.send("get", "revert/", JULY) == {"actions": 2, "labels": 3}
    sent = JULY | {"id": str(uuid4())}
    assert owner.post("revert/", sent) == owner.post("revert/", sent)
    assert labels() == [(None, None), ("Elve", "ben"), ("Sprite", "tess"), *before[3:]]
    assert a in ben.items()
    owner.post("revert/", JULY, 400)
    amy.undo(sent["id"], "refused")
    owner.undo(sent["id"])
    assert labels() == before


def test_history_shows_everything_in_order(owner, crew, images):
    amy, item = crew[0], images[0]
    amy.undo(amy.label("Halo", item))
    in_july(amy.press("flag", item, comment="<b>odd</b>"))
    owner.post("revert/", JULY)
    keys = "who", "action", "state", "label", "comment", "undone"
    assert [tuple(map(event.get, keys)) for event in amy.get(f"items/{item}/history/")] == [
        ("", "", "waiting", None, "", False),
        ("amy", "label", "labelled", "Halo", "", True),
        ("amy", "undo", "waiting", None, "", False),
        ("amy", "flag", "flagged", None, "<b>odd</b>", True),
        ("tess", "revert", "waiting", None, "", False),
    ]


def test_an_import_that_came_later_stands_once_the_person_is_reverted(
    tle, owner, crew, images, tmp_path
):
    in_july(crew[0].label("Halo", images[0]))
    (table := tmp_path / "labels.csv").write_text("file,label\nnorth/M20260710_220000.png,Elve\n")
    add(tle, tmp_path / "north", labels=table)
    assert labels()[0] == ("Halo", "amy")
    owner.post("revert/", JULY)
    assert labels()[0] == ("Elve", None)
