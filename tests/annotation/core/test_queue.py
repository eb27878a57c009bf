from datetime import timedelta

from django.utils import timezone

from annotation.core.models import Ticket


def ids(units):
    return [unit["id"] for unit in units]


def let_pass(**time):
    for ticket in Ticket.objects.all():
        ticket.expires -= timedelta(**time)
        ticket.save()


def test_strokes_of_one_flash_come_together_in_order(storm, ann):
    frames = [[item["view"]["frame"] for item in unit["items"]] for unit in ann.claim()]
    assert frames == [[20], [60], [100, 106]]


def test_two_people_never_hold_the_same_unit(storm, ann, bob):
    hers, his = ids(ann.claim(2)), ids(bob.claim(2))
    assert (len(hers), len(his)) == (2, 1)
    assert not set(hers) & set(his)
    assert bob.post("queue/", {"count": 0, "keep": hers})["kept"] == []


def test_a_reload_gets_the_same_units_before_any_earlier_ones(storm, ann, bob):
    first = bob.items(1)
    held = ids(ann.claim(2))
    bob.press("skip", *first)
    assert ids(ann.claim(2)) == held


def test_a_lease_that_ran_out_goes_to_someone_else(storm, ann, bob):
    held = ids(ann.claim())
    let_pass(minutes=31)
    assert ids(bob.claim()) == held
    assert ann.post("queue/", {"count": 0, "keep": held})["kept"] == []


def test_leaving_frees_units_within_seconds_unless_they_are_renewed(storm, ann, bob):
    held = ids(ann.claim())
    ann.post("queue/release/", {"units": held}, 204)
    assert bob.claim() == []
    ann.claim(0, keep=held[:1])
    let_pass(seconds=20)
    assert ids(bob.claim()) == held[1:]
    assert all(ticket.expires > timezone.now() for ticket in Ticket.objects.all())


def test_a_skipped_unit_goes_to_others_and_comes_back_on_request(storm, ann, bob):
    first, second = ann.items(2)
    ann.press("skip", first)
    ann.press("skip", second)
    assert not {first, second} & set(ann.items())
    assert bob.items(1) == [first]
    assert ann.post("queue/", {"count": 0})["skipped"] == 2
    ann.send("delete", "queue/skips/", status=204)
    assert second in ann.items()


def test_an_item_cannot_be_opened_while_another_person_holds_it(storm, ann, bob):
    (item,) = ann.items(1)
    bob.post(f"items/{item}/claim/", status=409)
    ann.label("Clear", item)
    (shown,) = bob.post(f"items/{item}/claim/")["items"]
    assert (shown["label"], shown["by"]) == ("Clear", "ann")


def test_flags_go_to_reviewers_with_their_comment(storm, ann, admin):
    (item,) = ann.items(1)
    ann.press("flag", item, comment="bird?")
    assert item not in ann.items()
    ann.post("queue/", {"flagged": True}, 403)
    ((shown,),) = (unit["items"] for unit in admin.claim(flagged=True))
    assert (shown["id"], shown["by"], shown["comment"]) == (item, "ann", "bird?")
    admin.label("Living", item)
    assert admin.claim(flagged=True) == []


def test_two_tabs_share_nothing_until_one_falls_silent(storm, ann):
    first = ids(ann.claim(2, page="one"))
    assert not set(ids(ann.claim(page="two"))) & set(first)
    let_pass(seconds=25)
    assert set(ids(ann.claim(page="two"))) > set(first)
    assert ann.post("queue/", {"count": 0, "keep": first, "page": "one"})["kept"] == []


def test_a_skip_cannot_be_undone_once_someone_else_has_the_unit(storm, ann, bob):
    (item,) = ann.items(1)
    skip = ann.press("skip", item)
    assert bob.items(1) == [item]
    ann.undo(skip, outcome="refused")
