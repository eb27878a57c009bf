import random

from annotation.core.models import Item
from tests.support.project import Member


def state(item):
    return Item.objects.values_list("state", "label__name").get(pk=item)


def overlap(owner, percent=100, people=2):
    owner.send("patch", "", {"overlap_percent": percent, "overlap_people": people})


def test_a_second_person_labels_blind_and_agreement_ends_the_check(owner, crew, images):
    amy, ben, cat = crew
    overlap(owner)
    amy.press("label", images[0], label="Sprite", boxes=[[1, 2, 30, 40]])
    assert images[0] not in amy.items()
    amy.label("Elve", *images[1:])
    shown = ben.claim(1)[0]["items"][0]
    assert (shown["id"], shown["state"]) == (images[0], "waiting")
    assert (shown["label"], shown["boxes"], shown["by"]) == (None, [], "")
    assert "box=" not in str(shown)
    ben.label("Sprite", images[0])
    item = Item.objects.get(pk=images[0])
    assert (item.label.name, item.by.username, item.boxes) == ("Sprite", "amy", [[1, 2, 30, 40]])
    assert cat.items() == images[1:]


def test_no_address_gives_a_checked_label_away(owner, crew, images):
    amy, ben, _ = crew
    overlap(owner)
    amy.label("Sprite", images[0])
    assert ben.get("items/?label=Sprite")["results"] == []
    assert ben.get("items/ids/?label=Sprite")["ids"] == []
    assert ben.get(f"items/shown/?id={images[0]}") == []
    ben.get(f"items/{images[0]}/", 404)
    ben.get(f"items/{images[0]}/history/", 404)
    ben.post(f"items/{images[0]}/claim/", status=404)
    for allowed in amy, owner:
        assert allowed.get(f"items/{images[0]}/")["label"] == "Sprite"


def test_a_disagreement_goes_to_a_reviewer_and_undo_takes_it_back(owner, crew, images):
    amy, ben, cat = crew
    overlap(owner, people=3)
    amy.label("Sprite", *images)
    (item,) = ben.items(1)
    wrong = ben.label("Halo", item)
    assert state(item) == ("flagged", None)
    ben.undo(wrong)
    assert state(item) == ("labelled", "Sprite")
    ben.label("Elve", item)
    flagged = owner.claim(flagged=True)[0]["items"][0]
    assert flagged["comment"] == "Chose Elve, but amy chose Sprite."
    owner.label("Halo", item)
    assert state(item) == ("labelled", "Halo")
    assert item not in cat.items()
    assert owner.get("agreement/")["confusions"] == [{"classes": ["Elve", "Sprite"], "pairs": 1}]


def test_a_reviewer_who_is_asked_blind_does_not_overrule(owner, crew, images):
    overlap(owner)
    crew[0].label("Sprite", *images)
    first, second = owner.items(2)
    owner.label("Elve", first)
    assert state(first) == ("flagged", None)
    owner.press("label", second, label="Elve", seen=True)
    assert state(second) == ("labelled", "Elve")


def test_only_the_share_is_drawn_and_switching_off_ends_it(owner, crew, images):
    amy, ben, _ = crew
    overlap(owner, 50)
    first = amy.label("Sprite", *images)
    drawn = ben.items()
    assert 0 < len(drawn) < len(images)
    amy.undo(first)
    amy.label("Sprite", *images)
    assert ben.items() == drawn
    assert ben.post("queue/")["waiting"] == len(drawn)
    overlap(owner, 0)
    assert ben.items() == []
    assert len(ben.get("items/")["results"]) == len(images)


def test_gold_tests_people_and_never_changes(owner, crew, images):
    random.seed(0)
    amy = crew[0]
    gold = images[:3]
    owner.label("Sprite", *gold)
    assert owner.post("items/gold/", {"items": images, "gold": True}) == {"changed": 3}
    owner.send("patch", "", {"gold_percent": 50})
    answer = amy.post("queue/", {"count": 12})
    shown = {item["id"]: item for unit in answer["units"] for item in unit["items"]}
    assert set(gold) <= shown.keys()
    assert {(item["state"], item["gold"]) for item in shown.values()} == {("waiting", False)}
    assert answer["waiting"] == 9
    amy.label("Sprite", gold[0])
    amy.label("Halo", gold[1])
    amy.press("flag", gold[2])
    assert {state(item) for item in gold} == {("labelled", "Sprite")}
    (record,) = (one for one in owner.get("people/") if one["user"] == "amy")
    assert (record["gold_asked"], record["gold_right"], record["labels"]) == (3, 1, 2)
    assert owner.get("agreement/")["items"] == 0
    assert not set(gold) & set(amy.items())


def test_landmarks_are_checked_without_holding_up_the_report(fog, airport, chief, observer):
    other = Member(fog, "observer", "olga")
    overlap(chief)
    assert other.claim() == []
    first, second = fog.items.order_by("pk").values_list("pk", flat=True)[:2]
    observer.press("label", first, second, label="Visible", seen=True)
    assert other.items() == [first, second]
    other.label("Visible", first)
    other.label("Obscured", second)
    assert [state(first), state(second)] == [("labelled", "Visible"), ("flagged", None)]
    assert chief.items(flagged=True) == [second]


def test_blind_answers_stand_once_the_first_label_is_taken_back(owner, crew, images):
    amy, ben, cat = crew
    overlap(owner)
    first = amy.label("Halo", *images)
    agreed, disputed = ben.items(2)
    ben.label("Halo", agreed)
    ben.label("Sprite", disputed)
    amy.press("undo", undoes=first, seen=True)
    assert [state(agreed), state(disputed)] == [("labelled", "Halo"), ("labelled", "Sprite")]
    assert cat.items()[:2] == [agreed, disputed]
    assert not {agreed, disputed} & {*amy.items(), *ben.items()}


def test_changing_an_agreed_label_goes_to_a_reviewer_and_stays_concealed(owner, crew, images):
    amy, ben, _ = crew
    overlap(owner)
    amy.label("Elve", *images)
    ben.label("Elve", item := ben.items(1)[0])
    amy.press("label", item, label="Halo", seen=True)
    assert state(item) == ("flagged", None)
    for person in amy, ben:
        person.get(f"items/{item}/history/", 404)
    assert owner.get("agreement/")["share"] == 1


def test_a_verdict_before_the_answer_is_not_counted_as_an_opinion(owner, crew, images):
    amy, ben, _ = crew
    overlap(owner)
    amy.label("Elve", *images)
    (item,) = ben.items(1)
    owner.press("label", item, label="Halo", seen=True)
    ben.label("Halo", item)
    assert owner.get("agreement/")["confusions"] == [{"classes": ["Elve", "Halo"], "pairs": 1}]


def test_gold_whose_label_changes_stops_being_gold_and_keeps_its_scores(owner, crew, images):
    amy, ben, cat = crew
    item = images[0]
    amy.label("Sprite", item)
    owner.post("items/gold/", {"items": [item], "gold": True})
    owner.send("patch", "", {"gold_percent": 50})
    random.seed(0)
    assert item in ben.items()
    ben.label("Sprite", item)
    amy.press("label", item, label="Elve", seen=True)
    assert owner.get(f"items/shown/?id={item}")[0]["gold"] is False
    assert owner.get("items/?gold=yes")["results"] == []
    assert [one["gold_right"] for one in owner.get("people/") if one["user"] == "ben"] == [1]
    assert item not in cat.items()
    owner.post("items/gold/", {"items": [item], "gold": False})
    assert owner.get("agreement/")["items"] == 0


def test_overlap_that_was_switched_off_does_not_come_back(owner, crew, images):
    amy, ben, _ = crew
    overlap(owner)
    amy.undo(amy.label("Halo", *images))
    overlap(owner, 0)
    amy.label("Halo", *images)
    assert ben.items() == []


def test_confirming_a_proposal_is_a_blind_answer_too(tle, owner, crew, images):
    amy, ben, _ = crew
    overlap(owner)
    amy.label("Halo", *images)
    first, second = ben.items(2)
    elve = tle.labels.get(name="Elve").number
    ben.press("confirm", first, proposals=[elve])
    ben.press("confirm", second, proposals=[elve], seen=True)  # from a grid that is out of date
    assert [state(first), state(second)] == [("flagged", None), ("labelled", "Halo")]


def test_a_blind_answer_does_not_keep_the_boxes_of_a_label_that_is_taken_back(owner, crew, images):
    amy, ben, _ = crew
    overlap(owner)
    first = amy.press("label", *images, label="Halo", boxes=[[1, 2, 30, 40]])
    answered, doubted = ben.items(2)
    ben.label("Halo", answered)
    ben.press("flag", doubted)
    assert Item.objects.get(pk=doubted).boxes == [[1, 2, 30, 40]]
    amy.undo(first)
    assert Item.objects.values_list("by__username", "boxes").get(pk=answered) == ("ben", [])


def test_a_check_on_someone_elses_screen_does_not_stop_an_undo(owner, crew, images):
    amy, ben, cat = crew
    overlap(owner)
    slip = amy.label("Halo", item := images[0])
    assert ben.items(1) == [item]
    amy.undo(slip)
    assert state(item) == ("waiting", None)
    assert item not in ben.items(1) + cat.items(1)
    amy.label("Elve", item)
    ben.label("Elve", item)  # his page still had it
    assert owner.get("agreement/")["share"] == 1
