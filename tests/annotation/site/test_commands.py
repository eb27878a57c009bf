import os
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.site import Site, until
from tests.support.videos import write_video


def test_a_command_leaves_the_database_whole_in_one_file(site):
    site.add_user("ada")
    assert [path.name for path in site.home.glob("skysift.db*")] == ["skysift.db"]


def test_import_gives_each_file_an_outcome_and_a_bad_one_stops_nothing(site, tmp_path):
    good = write_video(tmp_path / "in" / "a.mkv", [20, 60])
    before = good.read_bytes()
    (tmp_path / "in" / "b.mkv").write_bytes(before)
    write_video(tmp_path / "in" / os.fsdecode(b"caf\xe9.mkv"), [30], seed=1)
    (tmp_path / "in" / "empty.avi").touch()
    (tmp_path / "in" / "notes.txt").write_text("moved to the roof")

    def outcomes():
        rows = site.rows("import", "lightning", "in", "gone.avi", "--project", "sky", status=1)
        return {row["file"]: row.get("outcome") or bool(row["error"]) for row in rows}

    first = outcomes()
    assert first == {
        "in/a.mkv": "added",
        "in/b.mkv": "duplicate",
        os.fsdecode(b"in/caf\xe9.mkv"): "added",
        "in/empty.avi": True,
        "in/notes.txt": "ignored",
        "gone.avi": True,
    }
    assert outcomes() == {k: "duplicate" if v == "added" else v for k, v in first.items()}
    assert site.status()["waiting"] == 3
    assert "not an empty folder" in (
        site.run("export", "sky", "--format", "imagefolder", "--output", "in", status=2).stderr
    )
    site.run("export", "sky", "--format", "csv", "--output", good, status=2)
    assert good.read_bytes() == before
    site.run("export", "sky", "--format", "imagefolder", "--output", "out/pictures")
    assert len(list(tmp_path.glob("out/pictures/None/*.png"))) == site.status()["labelled"] > 0


def test_an_interrupted_import_finishes_with_the_result_of_a_clean_one(site, tmp_path):
    for seed in range(6):
        write_video(tmp_path / "in" / f"{seed}.mkv", [20], frames=300, seed=seed)
    command = "import", "lightning", tmp_path / "in", "--project", "sky"
    process = site.start(*command, "--json")
    process.stdout.readline()
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait() == 130
    with closing(sqlite3.connect(site.home / "skysift.db")) as database:
        assert ("queued",) in database.execute("SELECT state FROM jobs_job").fetchall()
    site.run(*command)
    (tmp_path / "clean").mkdir()
    clean = Site(tmp_path / "clean").migrated()
    clean.run(*command)

    def result(site):
        return site.status(), sorted((r["file"], r["frame"], r["split"]) for r in site.exported())

    assert result(site) == result(clean)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("status nowhere", "no project 'nowhere'"),
        ("token nobody", "no user 'nobody'"),
        ("import lightning . --project no/good", "slug"),
        ("import lightning . --project sky --time-zone Mars", "not a time zone"),
        ("user add ada --role admin --password-stdin", "too short"),
    ],
)
def test_a_mistake_gets_its_cause_and_exit_2(site, words, cause):
    assert cause in site.run(*words.split(), status=2).stderr


def test_a_busy_port_gets_a_way_out(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in site.run("serve", "--port", taken.getsockname()[1], status=2).stderr


def test_serve_brings_a_worker_and_takes_it_down_again(site, tmp_path):
    write_video(tmp_path / "a.mkv", [20])
    site.run("import", "lightning", "a.mkv", "--project", "sky", "--no-wait")
    site.run("user", "add", "robot", "--role", "annotator", "--project", "sky")
    token = site.run("token", "robot").stdout.strip()
    assert site.status()["items"] == 0
    site.serve()
    until(lambda: site.call(token, "projects/sky/status/")["waiting"] == 1)
    assert (site.home / "secret-key").stat().st_mode & 0o077 == 0
    site.server.terminate()
    assert site.server.wait(20) == 0
    assert site.server.stdout.read().count("/setup/") == 1  # ends once no process holds the pipe


def test_the_server_loads_no_decoder_and_screen_loads_no_django(site, tmp_path):
    def loaded(code):
        script = f"import sys; {code}; print(*sys.modules)"
        options = {"env": site.environment, "cwd": tmp_path, "text": True}
        return set(subprocess.check_output([sys.executable, "-c", script], **options).split())

    server = loaded("import annotation.site.wsgi, annotation.site.urls")
    assert "django" in server
    assert not server & {"numpy", "cv2", "av", "torch"}
    write_video(tmp_path / "a.mkv")
    screen = loaded(
        "from annotation.site.cli import main; sys.argv[1:] = 'screen', 'a.mkv'; main()"
    )
    assert "av" in screen
    assert not screen & {"django", "torch"}


def test_serve_replaces_a_dead_worker_and_ends_with_its_terminal(site, tmp_path):
    site.serve()
    with closing(sqlite3.connect(site.home / "skysift.db")) as database:
        ((worker,),) = until(lambda: database.execute("SELECT pid FROM jobs_worker").fetchall())
    os.kill(worker, signal.SIGKILL)
    site.run(
        "import", "lightning", write_video(tmp_path / "a.mkv"), "--project", "sky", "--no-wait"
    )
    until(lambda: site.status()["items"])
    site.server.send_signal(signal.SIGHUP)
    assert site.server.wait(30) == 0


def test_stopping_serve_hands_running_jobs_back(site):
    def demo_job():
        with closing(sqlite3.connect(site.home / "skysift.db")) as database:
            return database.execute("SELECT state, lost FROM jobs_job WHERE id = 1").fetchone()

    site.serve("--demo")
    until(lambda: demo_job() == ("running", 0))
    site.server.send_signal(signal.SIGINT)
    site.server.wait(30)
    assert demo_job() == ("queued", 0)
