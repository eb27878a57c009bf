"""Backup and restore through the real commands, on both databases."""

import hashlib
import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import threading
import uuid
from contextlib import closing

import pytest

from tests.support.images import write_image
from tests.support.servers import Postgres
from tests.support.site import PASSWORD, Site

AWKWARD = """
from datetime import UTC, datetime
from django.test import Client
from annotation.core.models import *
item = Item.objects.order_by("pk").first()
Item.objects.filter(pk=item.pk).update(taken=datetime(2026, 7, 14, 21, 30, 5, 999, UTC))
Prediction.objects.create(
    item=item, heat=bytes(range(256)), confidence=0.1 + 0.2, scores={"雷 %s '\\\\": [1e-9, None]}
)
Job.objects.create(kind="under.way", state="running", progress=0.5, arguments={"n": 2**62})
Project.objects.create(slug="gone").delete()
client = Client()
client.force_login(User.objects.get())
print(client.cookies["sessionid"].value)
"""
EVERY_ROW = """
import json
from django.apps import apps
def plain(value):
    return bytes(value).hex() if isinstance(value, bytes | memoryview) else repr(value)
print(json.dumps({
    model._meta.label: sorted(
        json.dumps(row, default=plain, sort_keys=True) for row in model._base_manager.values()
    )
    for model in apps.get_models(include_auto_created=True)
}))
"""


def python(site, code):
    start = "from annotation.site.home import open_home; open_home()\n"
    done = subprocess.run(
        [sys.executable, "-c", start + code], env=site.environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def files_of(site):
    found = (path for path in site.home.rglob("*") if path.is_file())
    kept = (path for path in found if ".db" not in path.name and path.suffix != ".lock")
    return {str(path.relative_to(site.home)): path.read_bytes() for path in kept}


def elsewhere(folder, **environment):
    folder.mkdir()
    return Site(folder, **environment)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A home with a project, and its backup."""
    site = Site(tmp_path_factory.mktemp("source")).migrated()
    for seed in range(4):
        write_image(site.folder / "in" / f"{seed}.png", seed)
    write_image(site.folder / "in" / os.fsdecode(b"\xe9clair.png"), 9)
    site.run("import", "tle", "in", "--project", "sky")
    site.add_user("ada")
    site.token, site.session = site.run("token", "ada").stdout.strip(), python(site, AWKWARD)
    site.left_out = {"scratch/tmp1", "features/a", "models/1/.draft"}
    for name in (*site.left_out, "models/1/weights", "plugin/雷" + "x" * 200, "scratch/upload-1/a"):
        (site.home / name).parent.mkdir(parents=True, exist_ok=True)
        (site.home / name).write_bytes(name.encode())
    site.backup = site.folder / "sky.backup"
    site.run("backup", site.backup)
    return site


def rewritten(backup, path, change):
    """The backup with other members, and a checksum that fits them."""
    with tarfile.open(backup) as tar:
        members = {member.name: tar.extractfile(member).read() for member in tar}
    change(members)
    with tarfile.open(path, "w", format=tarfile.GNU_FORMAT) as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    content = path.read_bytes()
    path.write_bytes(content + hashlib.sha256(content).hexdigest().encode())
    return path


def with_contents(change):
    def rewrite(members):
        contents = json.loads(members["contents.json"])
        change(contents)
        members["contents.json"] = json.dumps(contents).encode()

    return rewrite


def test_a_home_moves_to_postgresql_and_back_with_nothing_changed(source, tmp_path):
    assert source.backup.stat().st_mode & 0o777 == 0o600
    rows = json.loads(python(source, EVERY_ROW))
    assert len(rows["core.Item"]) == 5
    rows["jobs.Job"] = [
        row.replace('"running"', '"queued"').replace('"progress": 0.5', '"progress": 0.0')
        for row in rows["jobs.Job"]
    ]
    files = {name: data for name, data in files_of(source).items() if name not in source.left_out}
    with Postgres(fsync="off") as postgres:
        moved, back = (
            elsewhere(tmp_path / "a", DATABASE_URL=postgres.url),
            elsewhere(tmp_path / "b"),
        )
        python(moved, "")  # a first start has made its tables and a key
        moved.run("restore", source.backup)
        moved.run("backup", tmp_path / "again")
        back.run("restore", tmp_path / "again")
        for site in (moved, back):
            assert json.loads(python(site, EVERY_ROW)) == rows
            assert files_of(site) == files
            assert (site.home / "secret-key").stat().st_mode & 0o777 == 0o600
            in_use = f"""
from django.test import Client
from annotation.core.models import *
by_session, by_token = Client(SERVER_NAME="localhost"), Client(SERVER_NAME="localhost")
by_session.cookies["sessionid"] = "{source.session}"
print(
    by_session.get("/").status_code,
    by_token.get("/api/v1/projects/", HTTP_AUTHORIZATION="Token {source.token}").status_code,
    User.objects.get().check_password("{PASSWORD}"),
    Item.objects.filter(taken="2026-07-14T21:30:05.000999Z").count(),
    Project.objects.create(slug="new").pk,
)"""
            assert python(site, in_use) == "200 200 True 1 3"
        assert "has users" in moved.run("restore", source.backup, status=2).stderr


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_backup_made_while_someone_labels_is_of_one_moment(source, tmp_path, request, database):
    environment = {}
    if database == "postgresql":
        request.addfinalizer((postgres := Postgres(fsync="off")).__exit__)
        postgres.start()
        environment["DATABASE_URL"] = postgres.url
    site, copy = elsewhere(tmp_path / "a", **environment), elsewhere(tmp_path / "b")
    request.addfinalizer(site.close)
    site.run("restore", source.backup)
    site.serve("--no-worker")
    saved, stop = [], threading.Event()

    def label():
        while not stop.is_set():
            press = {"id": str(uuid.uuid4()), "kind": "label", "items": [1 + len(saved) % 5]}
            press["label"] = ("Sprite", "No TLE")[len(saved) % 2]
            saved.extend(site.call(source.token, "projects/sky/actions/", [press]))

    (labeller := threading.Thread(target=label)).start()
    site.run("backup", tmp_path / "busy")
    stop.set()
    labeller.join()
    assert {answer["outcome"] for answer in saved} == {"saved"}
    copy.run("restore", tmp_path / "busy")
    with closing(sqlite3.connect(copy.home / "skysift.db")) as restored:

        def ask(query):
            return restored.execute(query).fetchall()

        ((actions,),) = ask("SELECT count(*) FROM core_action")
        assert 0 < actions < len(saved)
        assert ask("SELECT count(action_id) FROM core_decision") == [(actions,)]
        assert ask("SELECT label_id, count(*) FROM core_item GROUP BY 1") == ask(
            "SELECT label_id, sum(change) AS n FROM core_tally GROUP BY 1 HAVING n <> 0"
        )


def test_files_that_come_and_go_around_the_snapshot_are_kept(source, tmp_path):
    site, copy = elsewhere(tmp_path / "a"), elsewhere(tmp_path / "b")
    site.run("restore", source.backup)
    python(
        site,
        f"""
from contextlib import contextmanager
from pathlib import Path
from annotation.core.models import Project
from annotation.site.backup import saving, tables
models, snapshot = Path("{site.home}/models/1"), tables.snapshot
@contextmanager
def busy():
    (models / "just-before").write_text("new")
    with snapshot():
        (models / "weights").unlink()
        yield
    Project.objects.create(slug="just-after")
tables.snapshot = busy
saving.save(Path("{tmp_path}/busy"), print)
""",
    )
    copy.run("restore", tmp_path / "busy")
    assert {path.name for path in (copy.home / "models/1").iterdir()} == {"just-before", "weights"}
    new = (
        "from annotation.core.models import *; print(Project.objects.create(slug='just-after').pk)"
    )
    assert python(copy, new) == "4"


def test_a_later_release_restores_an_earlier_backup_and_migrates_it(tmp_path):
    plugin = tmp_path / "plugins" / "gauges" / "migrations"
    plugin.mkdir(parents=True)
    (plugin / "__init__.py").touch()
    start = "from django.db import migrations as m, models\nclass Migration(m.Migration):\n"
    (plugin / "0001_initial.py").write_text(
        start + " operations = [m.CreateModel('Gauge', [('id', models.AutoField(primary_key=True)),"
        " ('rain', models.IntegerField())]), m.RunSQL('INSERT INTO gauges_gauge VALUES (1, 7)')]"
    )
    paths = os.pathsep.join([str(tmp_path / "plugins"), *sys.path])
    old, new = (
        elsewhere(tmp_path / name, SKYSIFT_PLUGINS="gauges", PYTHONPATH=paths) for name in "ab"
    )
    sql = "from django.db import connection as c; print(c.cursor().execute({!r}).fetchall())".format
    python(old, sql("INSERT INTO gauges_gauge VALUES (2, 12)"))
    (plugin / "0002_mm.py").write_text(
        start + " dependencies = [('gauges', '0001_initial')]\n"
        " operations = [m.RenameField('Gauge', 'rain', 'mm')]"
    )
    old.run("backup", tmp_path / "old")
    new.run("restore", tmp_path / "old")
    assert python(new, sql("SELECT mm FROM gauges_gauge")) == "[(7,), (12,)]"


def test_a_bad_backup_is_refused_and_leaves_the_home_as_it_was(source, site, tmp_path):
    shutil.rmtree(site.home)
    whole, bad = source.backup.read_bytes(), tmp_path / "bad"
    site.run("doctor", "broker")
    before = files_of(site)

    def refusal():
        said = site.run("restore", bad, status=2).stderr
        assert files_of(site) == before
        with closing(sqlite3.connect(site.home / "skysift.db")) as database:
            assert database.execute("SELECT name FROM sqlite_master").fetchall() == []
        return said

    middle = len(whole) // 2
    for words, content in [
        ("not a file that", b"file,label\n"),
        ("cut short", whole[:middle]),
        ("damaged", whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]),
    ]:
        bad.write_bytes(content)
        assert words in refusal()
    for words, change in [
        ("outside", lambda members: members.update({"home/../../../../escaped": b"x"})),
        ("outside", lambda members: members.update({str(tmp_path / "escaped"): b"x"})),
        ("outside", lambda members: members.update({"home/link": str(tmp_path)})),
        ("later release", with_contents(lambda c: c["migrations"].append(["core", "9999_next"]))),
        ("refuses a row", with_contents(lambda c: c["tables"]["core_asset"].__setitem__(1, 0))),
        ("secret-key", lambda members: members.pop("home/secret-key")),  # after the files' move
    ]:
        rewritten(source.backup, bad, change)
        assert words in refusal()
    assert not (tmp_path / "escaped").exists()

    (site.home / "models/mine").write_text("kept")
    assert "models/mine" in site.run("restore", source.backup, status=2).stderr
    (site.home / "models/mine").unlink()
    assert site.rows("restore", source.backup)[0]["files"] >= 3


def test_a_backup_replaces_nothing_but_an_earlier_backup(source, site, tmp_path):
    shutil.rmtree(site.home)
    original = source.folder / "in" / "0.png"
    before = original.read_bytes()
    assert "not a backup" in source.run("backup", original, status=2).stderr
    assert original.read_bytes() == before
    assert "outside the home" in source.run("backup", source.home / "b", status=2).stderr
    assert "nothing to back up" in site.run("backup", "b", status=2).stderr
    earlier = shutil.copy(source.backup, tmp_path / "nightly")
    source.run("backup", earlier)
    assert earlier.read_bytes() != source.backup.read_bytes()
