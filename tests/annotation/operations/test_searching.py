from annotation.jobs.models import Job
from annotation.workflows.lightning.videos import screen_again
from tests.support.airport import write_scan
from tests.support.images import write_image
from tests.support.project import add, run_jobs
from tests.support.videos import write_video


def search(admin, path):
    made = admin.post("searches/", {"path": str(path)}, 201)
    run_jobs()
    result = admin.get(f"searches/{made['id']}/")
    return result["missing"], result["found"]


def test_a_search_finds_moved_originals_by_content_and_changes_nothing_else(
    project, storm, admin, root, tmp_path
):
    admin.label("Clear", *admin.items())
    before = list(project.items.values())
    whole = storm.asset.path.read_bytes()
    storm.asset.path.rename(tmp_path / "private.mkv")
    (root / "link.mkv").symlink_to(tmp_path / "private.mkv")
    (root / "storm.mkv").write_bytes(whole[:-1] + b"x")
    admin.get(f"{storm.pictures}tsc-20.jpg")
    assert search(admin, root) == (1, 0)
    (root / "north" / "renamed.bin").write_bytes(whole)
    assert search(admin, root) == (1, 1)
    assert search(admin, root) == (0, 0)
    admin.get(f"{storm.pictures}frame-150.png")
    assert list(project.items.values()) == before
    assert project.videos.get().job == storm.job
    assert b"Found 1 of 1 missing" in admin.get("/projects/sky/folders/")


def test_a_job_that_lacked_its_original_goes_on_once_that_is_found(project, storm, admin, root):
    storm.asset.path.rename(root / "a.mkv")
    storm.measures_path.unlink()
    screen_again(storm.pk)
    run_jobs()
    assert "Folders page" in project.videos.get().job.error
    search(admin, root)
    assert project.videos.get().job.state == "done"


def test_originals_that_turn_up_in_a_watch_folder_are_matched(project, admin, root, look, tmp_path):
    video = write_video(tmp_path / "20240601_120000.mkv", [20])
    add(project, video)
    before, job = list(project.items.values()), project.videos.get().job
    assert before[0]["taken"]
    video.rename(root / "north" / "a.mkv")
    admin.post("folders/", {"path": str(root / "north")}, 201)
    look()
    assert project.assets.get().path == root / "north" / "a.mkv"
    assert (list(project.items.values()), project.videos.get().job) == (before, job)


def test_pictures_that_turn_up_in_a_new_import_are_matched(tle, fog, airport, tmp_path):
    add(tle, write_image(tmp_path / "old" / "a.png"))
    write_scan(tmp_path / "old" / "scans", "1300")
    add(fog, tmp_path / "old" / "scans")
    before = [list(project.items.values()) for project in (tle, fog)]
    (tmp_path / "old").rename(tmp_path / "new")
    add(tle, tmp_path / "new" / "a.png")
    add(fog, tmp_path / "new" / "scans")
    assert [list(project.items.values()) for project in (tle, fog)] == before
    assert all(asset.path.exists() for project in (tle, fog) for asset in project.assets.all())
    assert not Job.objects.filter(state="failed")
