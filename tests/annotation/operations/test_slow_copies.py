from django.db.models import F

from annotation.operations.folders import watch
from annotation.operations.listing import UNFILLED_WAIT
from annotation.operations.models import Entry
from tests.support.videos import write_video


def test_a_copy_that_set_its_size_aside_and_paused_is_taken_once(project, root, look):
    path = write_video(root / "north" / "storm.mkv", [20, 80])
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    watch(project, str(path.parent), "north")
    look()
    assert not project.assets.exists()
    path.write_bytes(whole)
    look()
    assert project.assets.count() == 1
    assert project.items.filter(state="waiting").count() == 2


def test_a_file_that_really_ends_in_zeros_is_taken_later(project, root, look):
    path = write_video(root / "north" / "storm.mkv", [20])
    path.write_bytes(path.read_bytes() + bytes(8192))
    watch(project, str(path.parent), "north")
    look()
    Entry.objects.update(noticed=F("noticed") - UNFILLED_WAIT)
    look()
    assert project.assets.count() == 1
