import pytest

from tests.support.images import write_image
from tests.support.project import add


@pytest.fixture
def item(tle, tmp_path):
    add(tle, write_image(tmp_path / "a.png"))
    return tle.items.get()


def test_boxes_are_part_of_the_label_and_undo_brings_them_back(item, owner):
    def boxes():
        return owner.get("items/")["results"][0]["boxes"]

    owner.press("label", item.pk, label="Sprite", boxes=[[150, 0, 11, 5]], outcome="refused")
    owner.press("label", item.pk, label="Sprite", boxes=[[150, 0, 10, 5]])
    owner.label("Halo", item.pk)
    assert boxes() == [[150, 0, 10, 5]]
    nothing = owner.label("No TLE", item.pk)
    assert boxes() == []
    owner.undo(nothing)
    assert boxes() == [[150, 0, 10, 5]]


def test_classes_are_added_renamed_and_retired_under_numbers_that_stay(item, owner):
    assert owner.post("labels/", {"name": "Ghost"}, 201)["number"] == 8
    owner.post("labels/", {"name": "ghosts"}, 400)
    owner.send("patch", "labels/8/", {"name": "Green Ghost"})
    owner.press("label", item.pk, label_id=8)
    assert b"An example of Green Ghost" in owner.get("/projects/tle/review/")
    owner.send("patch", "labels/8/", {"retired": True})
    owner.send("patch", "labels/7/", {"retired": True}, 400)
    assert b"Green Ghost" not in owner.get("/projects/tle/review/")
    assert owner.get("status/")["classes"]["Green Ghost"] == 1
    assert owner.post("labels/", {"name": "Troll"}, 201)["number"] == 9


def test_lightnings_classes_are_fixed(admin):
    admin.send("patch", "labels/0/", {"name": "Bright"}, 400)


def test_the_overview_shows_someone_s_box_to_reviewers_only(tle, owner, images, crew):
    crew[0].press("label", images[-1], label="Sprite", boxes=[[5, 6, 7, 8]])
    assert b"box=5,6,7,8" in owner.get("/projects/tle/")
    assert b"box=" not in crew[1].get("/projects/tle/").replace(b"viewbox=", b"")
