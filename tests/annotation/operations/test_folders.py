import os
import signal

import pytest

from annotation.core import assets
from annotation.jobs.models import Job
from annotation.jobs.waiting import finish
from annotation.operations import listing
from annotation.operations.models import Entry
from annotation.workflows.tle import images
from tests.support.airport import write_scan
from tests.support.images import write_image
from tests.support.project import Member
from tests.support.videos import write_video


def watch(admin, path, feed="north"):
    made = admin.post("folders/", {"path": str(path), "feed": feed}, 201)
    return f"folders/{made['id']}/"


def counts(admin, folder):
    answer = admin.get(folder)
    keys = "settling", "added", "duplicate", "ignored", "refused"
    return {key: answer[key] for key in keys if answer[key]}


def refused(admin, folder):
    rows = admin.get(f"{folder}refused/")["results"]
    return {row["file"].rpartition("/")[2]: row["cause"] for row in rows}


@pytest.fixture
def hashed(monkeypatch, tmp_path):
    """The names of the files that have been hashed, by any process."""
    (log := tmp_path / "hashed").touch()
    plain = assets._digest

    def logged(path, *part):
        with log.open("a") as file:
            print(*[path.name] * (not part), file=file)
        return plain(path, *part)

    monkeypatch.setattr(assets, "_digest", logged)
    return lambda: sorted(log.read_text().split())


def test_each_file_gets_an_outcome_once_it_has_stopped_growing(project, admin, root, look):
    north = root / "north"
    whole = write_video(north / "june" / os.fsdecode(b"caf\xe9.mkv"), [20]).read_bytes()
    (north / "notes.txt").write_text("moved to the roof")
    (north / "<b>broken.avi").write_text("not a video")
    (north / "copy.mkv").write_bytes(whole[:5000])
    folder = watch(admin, north)
    look(1)
    assert counts(admin, folder) == {"settling": 4}
    (north / "copy.mkv").write_bytes(whole)
    look(1)
    assert counts(admin, folder) == {"settling": 1, "added": 2, "ignored": 1, "refused": 1}
    look(1)
    assert counts(admin, folder) == {"added": 2, "duplicate": 1, "ignored": 1, "refused": 1}
    assert refused(admin, folder) == {"<b>broken.avi": "not a video, or damaged at its start"}
    assert project.items.get(state="waiting").camera == "north"
    page = admin.get("/projects/sky/folders/")
    assert b"&lt;b&gt;broken.avi" in page
    assert b"<b>broken" not in page
    admin.send("delete", folder, status=204)
    look()
    assert (Entry.objects.count(), project.videos.count()) == (0, 2)


def test_a_look_neither_reads_nor_asks_about_files_that_it_has_taken(
    admin, root, look, hashed, monkeypatch
):
    north = root / "north"
    write_video(north / "may" / "old.mkv", frames=10)
    write_video(north / "june" / "a.mkv", frames=10, seed=1)
    os.utime(north / "may", (0, 0))
    folder = watch(admin, north)
    look(3)
    assert hashed() == ["a.mkv", "old.mkv"]
    listed, asked, plain_list, plain_examine = [], [], listing._list, listing._examine
    monkeypatch.setattr(listing, "_list", lambda *a: listed.append(a[1]) or plain_list(*a))
    monkeypatch.setattr(listing, "_examine", lambda f: asked.append(f.name) or plain_examine(f))
    write_video(north / "june" / "b.mkv", frames=10, seed=2)
    look(thorough=False)
    assert str(north / "may") not in listed
    assert {name for name in asked if b"." in name} == {b"b.mkv"}
    write_video(north / "may" / "old.mkv", frames=10, seed=3)  # a camera reuses a name
    look()
    assert hashed() == ["a.mkv", "b.mkv", "old.mkv", "old.mkv"]
    assert counts(admin, folder) == {"added": 4}


@pytest.mark.parametrize("leaves_mount_point", [True, False])
def test_an_unmounted_folder_says_so_and_recovers(admin, root, look, hashed, leaves_mount_point):
    north = root / "north"
    write_video(north / "june" / "a.mkv", frames=10)
    folder = watch(admin, north)
    look()
    north.rename(root / "away")
    if leaves_mount_point:
        north.mkdir()
    look()
    assert "mounted?" in admin.get(folder)["problem"]
    write_video(root / "away" / "b.mkv", frames=10, seed=1)
    (root / "away").rename(north)
    look()
    assert (admin.get(folder)["problem"], hashed()) == ("", ["a.mkv", "b.mkv"])


def test_only_folders_under_the_roots_are_allowed(admin, root, settings, tmp_path):
    (root / "out").symlink_to(tmp_path)
    (tmp_path / "data2").mkdir()
    settings.WATCH_ROOTS += [settings.HOME]
    outside = [tmp_path, root / "out", root / "..", tmp_path / "data2", "data", settings.HOME]
    for address in ("folders/", "searches/"):
        for path in outside:
            assert "whole path under" in admin.post(address, {"path": str(path)}, 400)["detail"]
        for name in ("gone", "x" * 300):
            assert "no such" in admin.post(address, {"path": f"{root}/{name}"}, 400)["detail"]
    watch(admin, root / "north")
    assert "already" in admin.post("folders/", {"path": str(root)}, 400)["detail"]
    settings.WATCH_ROOTS = []
    assert "WATCH_ROOTS" in admin.post("folders/", {"path": str(root)}, 400)["detail"]


def test_links_are_followed_only_within_the_roots(project, admin, root, look, settings, tmp_path):
    north = root / "north"
    write_video(tmp_path / "private" / "a.mkv", frames=10)
    write_video(root / "south" / "b.mkv", frames=10, seed=1)
    (north / "a.mkv").symlink_to(tmp_path / "private" / "a.mkv")
    (north / "private").symlink_to(tmp_path / "private")
    (north / "south").symlink_to(root / "south")
    (north / "loop").symlink_to(north)
    folder = watch(admin, north)
    look()
    assert refused(admin, folder) == dict.fromkeys(["a.mkv", "private"], listing.OUTSIDE)
    assert project.assets.get().name == "b.mkv"
    settings.WATCH_ROOTS = [root / "south"]
    look()
    assert "WATCH_ROOTS" in admin.get(folder)["problem"]


def test_a_picture_that_kills_its_import_is_refused_alone(tle, owner, root, look, monkeypatch):
    for seed, name in enumerate(["a.png", "crash.png", "z.png"]):
        write_image(root / "north" / name, seed=seed)
    plain = images._taken

    def taken(arrival):
        return os.kill(os.getpid(), signal.SIGKILL) if "crash." in arrival.file else plain(arrival)

    monkeypatch.setattr(images, "_taken", taken)
    folder = watch(owner, root / "north")
    look(3, run=lambda: list(finish([Job.objects.get(folder__isnull=False).pk], 1, lambda _: None)))
    cause = "importing it failed 3 times: the worker's log may say why"
    assert refused(owner, folder) == {"crash.png": cause}
    assert list(tle.items.values_list("camera", flat=True)) == ["north", "north"]
    monkeypatch.setattr(images, "_taken", plain)
    owner.post(f"{folder}look/", status=204)
    look(1)
    assert (counts(owner, folder).get("refused"), tle.items.count()) == (None, 3)


def test_a_station_s_scans_are_taken(airport, chief, root, look):
    write_scan(root / "north", "1300")
    folder = watch(chief, root / "north", feed=airport.name)
    look()
    assert (airport.scans.count(), refused(chief, folder)) == (2, {})


@pytest.mark.parametrize("role", ["reviewer", "annotator", "observer"])
def test_only_a_project_s_admins_see_or_set_its_folders(project, admin, owner, root, role):
    folder, member = watch(admin, root / "north"), Member(project, role)
    search = admin.post("searches/", {"path": str(root)}, 201)["id"]
    for method, path in [
        *(("get", path) for path in ("folders/", folder, f"{folder}refused/", "searches/")),
        *(("post", path) for path in ("folders/", f"{folder}look/", "searches/")),
        ("get", f"searches/{search}/"),
        ("delete", folder),
    ]:
        member.send(method, path, status=403)
        owner.send(method, admin.base + path, status=404)
    member.get("/projects/sky/folders/", 403)
    owner.get(folder, 404)
