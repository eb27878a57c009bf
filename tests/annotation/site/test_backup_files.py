import pytest

from annotation.site.backup.files import kept_files
from tests.support.site import until


def test_an_experiment_s_outcomes_are_kept_and_its_scratch_files_are_not(tmp_path):
    kept = {"experiments/1/cells/a.json", "scratch/upload-1/scratch/a.png"}
    for name in (*kept, "experiments/1/scratch/pictures/a.png"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    assert set(kept_files(tmp_path)) == kept


@pytest.mark.parametrize("name", ["uploads", "derived/1"])
def test_a_folder_on_another_disk_is_kept(tmp_path, name):
    home, disk = tmp_path / "home", tmp_path / "disk"
    (home / name).parent.mkdir(parents=True)
    (home / name).symlink_to(disk)
    disk.mkdir()
    (disk / "a").touch()
    assert list(kept_files(home)) == [f"{name}/a"]


@pytest.mark.parametrize("name", ["uploads", "derived/1"])
def test_no_backup_is_written_while_that_disk_is_not_mounted(site, name):
    site.add_user("ada")
    site.run("backup", "sky.backup")
    before = (site.folder / "sky.backup").read_bytes()
    (site.home / name).parent.mkdir(exist_ok=True)
    (site.home / name).symlink_to(site.folder / "disk")
    assert f"{name} is a link to nothing" in site.run("backup", "sky.backup", status=2).stderr
    assert (site.folder / "sky.backup").read_bytes() == before


def test_a_restored_site_shows_none_of_the_old_one_s_workers(site, tmp_path):
    site.add_user("ada")
    token = site.run("token", "ada").stdout.strip()
    site.serve()
    until(lambda: site.call(token, "status/")["workers"])
    site.run("backup", "sky.backup")
    site.close()
    site.environment["SKYSIFT_HOME"] = str(tmp_path / "new")
    site.run("restore", "sky.backup")
    site.serve("--no-worker")
    assert site.call(token, "status/")["workers"] == []
