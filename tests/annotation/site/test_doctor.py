import shutil

import pytest

from annotation.site.doctor import machine
from tests.support.images import write_image
from tests.support.servers import Postgres, Redis
from tests.support.site import Site


def faults(rows):
    found = [row for row in rows if row["state"] == "fault"]
    assert all(row["mend"] for row in found)
    return [(row["check"], row["found"]) for row in found]


def test_a_new_machine_is_sound_with_or_without_a_gpu(site):
    shutil.rmtree(site.home)
    rows = site.rows("doctor")
    assert {row["check"] for row in rows} == {"database", "broker", "storage", "codecs", "gpu"}
    assert not (site.home / "skysift.db").exists()


def test_servers_that_are_down_are_faults_and_the_rest_is_still_checked(tmp_path):
    with Postgres(fsync="off") as postgres, Redis() as redis:
        url = postgres.url.replace("sky@", "sky:hush-hush@")
        site = Site(tmp_path, DATABASE_URL=url, REDIS_URL=redis.url)
        assert "Redis answers" in site.run("doctor", "database", "broker").stdout
    rows = site.rows("doctor", "database", "broker", "storage", status=1)
    assert [check for check, _ in faults(rows)] == ["database", "broker"]
    assert any("writable" in row["found"] for row in rows)
    assert "hush-hush" not in str(rows)


def test_a_moved_original_and_an_open_key_are_faults(site, tmp_path):
    pictures = [write_image(tmp_path / "in" / f"{seed}.png", seed) for seed in range(3)]
    site.run("import", "tle", "in", "--project", "sky")
    site.run("doctor", "storage", "database")
    pictures[1].unlink()
    (site.home / "secret-key").chmod(0o644)
    key, originals = faults(site.rows("doctor", "storage", status=1))
    assert "secret key" in key[1]
    assert originals[1] == f"1 of 3 originals tried cannot be read, such as {pictures[1]}"


def test_a_refused_file_that_was_deleted_is_no_fault(site):
    (junk := site.folder / "junk.avi").write_text("not a video")
    site.run("import", "lightning", junk, "--project", "sky", status=1)
    junk.unlink()
    assert not faults(site.rows("doctor", "storage"))


@pytest.mark.parametrize(
    ("name", "value"),
    [("SKYSIFT_URL", "example.org"), ("DATABASE_URL", "sky"), ("SKYSIFT_HOME", "/dev/null/home")],
)
def test_a_wrong_setting_is_named(site, name, value):
    site.environment[name] = value
    assert name in faults(site.rows("doctor", "database", status=1))[0][1]


def test_a_decoder_that_is_missing_is_a_fault(monkeypatch):
    monkeypatch.setattr("labeling.media.video._allowed_formats", lambda: "avi")
    found = {finding.found.split(":")[0]: finding.state for finding in machine.codecs()}
    assert found["H.264"] == found["FFV1"] == "fault"
    assert "Motion JPEG" in list(found)[-1]
