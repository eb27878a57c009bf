import random
import uuid

from annotation.core.decisions import decide
from annotation.core.models import Decision, Item, State
from annotation.core.projects import create_project
from tests.support.project import Member


def state_of(item):
    return Item.objects.values_list("state", "label__name", "source").get(pk=item)


def test_an_action_sent_twice_is_saved_once(storm, ann):
    (item,) = ann.items(1)
    press = {"id": str(uuid.uuid4()), "kind": "label", "items": [item], "label": "Clear"}
    ann.post("actions/", [press])
    ann.label("Blur", item)
    assert ann.post("actions/", [press])[0]["outcome"] == "duplicate"
    assert state_of(item) == ("labelled", "Blur", "person")
    assert Decision.objects.filter(item=item, action__isnull=False).count() == 2


def test_a_bad_action_is_refused_with_its_cause_and_the_rest_are_saved(storm, ann):
    first, second = ann.items(2)
    presses = [
        {"kind": "label", "items": [first], "label": "Sprite"},
        {"kind": "label", "items": [10**12], "label": "Clear"},
        {"kind": "label", "items": [first, None], "label": "Clear"},
        {"kind": "dance"},
        {"kind": "label", "items": [second], "label": "Weak"},
    ]
    results = ann.post("actions/", [7, *({"id": str(uuid.uuid4())} | press for press in presses)])
    assert [result["outcome"] for result in results] == ["refused"] * 5 + ["saved"]
    assert "Sprite" in results[1]["error"]
    assert (state_of(first)[0], state_of(second)[1]) == ("waiting", "Weak")


def test_items_of_another_project_cannot_be_labelled(storm, ann):
    stranger = Member(create_project("other", "lightning"), "admin")
    stranger.press("label", *ann.items(1), label="Clear", outcome="refused")


def test_undo_appends_and_gives_the_unit_back_to_its_owner(storm, ann, bob):
    (item,) = ann.items(1)
    action = ann.label("Clear", item)
    bob.undo(action, outcome="refused")
    ann.undo(action)
    assert state_of(item) == ("waiting", None, "")
    log = Decision.objects.filter(item=item).order_by("pk").values_list("state", flat=True)
    assert list(log) == ["waiting", "labelled", "waiting"]
    assert item not in bob.items()


def test_undoing_a_change_to_a_rules_label_restores_it(storm, ann):
    item = storm.samples.filter(kind="background").first().pk
    ann.undo(ann.label("Weak", item))
    assert state_of(item) == ("labelled", "None", "rule")


def test_in_any_order_of_undos_the_latest_label_left_stands(storm, ann):
    rng, (item,), stack = random.Random(1), ann.items(1), []
    for _ in range(40):
        if stack and rng.random() < 0.5:
            ann.undo(stack.pop(rng.randrange(len(stack)))[0])
        else:
            name = rng.choice(["Clear", "Blur", "None"])
            stack.append((ann.label(name, item), name))
        assert state_of(item)[1] == (stack[-1][1] if stack else None)


def test_a_machine_never_overrides_a_person(storm, ann):
    (item,) = ann.items(1)
    ann.label("Clear", item)
    decide([Decision(item_id=item, state=State.WITHDRAWN)])
    assert state_of(item) == ("labelled", "Clear", "person")


def test_a_late_label_that_disagrees_is_kept_and_goes_to_a_reviewer(storm, ann, bob, admin):
    (item,) = ann.items(1)
    bob.label("Blur", item)
    ann.label("Blur", item)
    assert state_of(item)[:2] == ("labelled", "Blur")
    ann.label("Clear", item)
    assert Decision.objects.filter(item=item, label__name="Clear", action__user=ann.user).exists()
    (unit,) = admin.claim(flagged=True)
    assert unit["items"][0]["comment"] == "Chose Clear, but bob chose Blur."
    admin.label("Weak", item)
    assert state_of(item)[:2] == ("labelled", "Weak")


def test_half_a_character_that_is_echoed_back_does_not_stop_the_answer(ann):
    body = '[{"id": "\\ud800"}]'
    answer = ann.client.post(ann.base + "actions/", body, content_type="application/json")
    assert answer.json()[0]["outcome"] == "refused"
