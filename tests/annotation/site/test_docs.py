"""The manual's commands, run as they are written."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

from annotation.site.cli import parse_arguments
from tests.support.airport import BOXES, write_scan, write_view
from tests.support.images import write_image
from tests.support.label_studio import choice, task
from tests.support.site import need
from tests.support.videos import write_video

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FIRST = ("README", "tle", "lightning", "stations", "datasets")  # the others use their projects
# These never end, or take minutes to days. Their words are checked here, and other tests run them.
TOO_LONG = re.compile(r"^(serve|worker|experiment) |lightning-paper")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)


def commands(page):
    for block in blocks(page, "sh"):
        for line in block.replace("\\\n", "").splitlines():
            program, *words = shlex.split(line, comments=True) or [""]
            if Path(program).name == "skysift":
                # Folders that a server would have lie in the test's own.
                yield [re.sub("^(/|~/)", "", word) for word in words]


def write_inputs(folder):
    for seed, name in enumerate(["data/videos/a", "data/north/b", "videos/c", "night"]):
        write_video(folder / f"{name}.avi", [20], seed=seed)
    (folder / "roof.json").write_text("[[[0, 0], [0.4, 0], [0.4, 0.1]]]")
    for seed in range(12):
        name, shape = [("Sprite", "bars"), ("No TLE", None)][seed % 2]
        write_image(folder / "data/sprites" / name / f"{seed}.png", seed, shape)
    write_image(folder / "data/amos/a.png", 20, "disc")
    (folder / "data/amos/labels.csv").write_text("file,label\na.png,Halo\n")
    (folder / "export.json").write_text(json.dumps([task("0.png", [choice("Sprite")])]))
    write_scan(folder / "scans", "1200", ["N"])
    write_view(folder / "clear/N.jpg", "N", 4), write_view(folder / "clear/NE.jpg", "E", 4)
    rows = [f"Mast,300,{','.join(map(str, BOXES[0]))},{side}" for side in ("N", "NE")]
    header = "name,distance,x,y,width,height,direction"
    (folder / "landmarks.csv").write_text("\n".join([header, *rows]))
    (folder / "backups").mkdir()


def test_every_command_in_the_manual_works(site, monkeypatch):
    write_inputs(site.folder)
    ran = 0
    for page in sorted(PAGES, key=lambda page: [*FIRST, page.stem].index(page.stem)):
        for words in commands(page):
            if TOO_LONG.search(" ".join(words)):
                monkeypatch.setattr(sys, "argv", ["skysift", *words])
                assert parse_arguments().command == words[0]
                continue
            if words[0] == "restore":
                site.environment["SKYSIFT_HOME"] = str(site.folder / f"empty-{ran}")
            site.run(*words)
            ran += 1
    assert ran > 20
    assert site.status("tles")["labelled"] == 13


def test_the_api_script_goes_from_upload_to_export(site):
    need("curl", "curl"), need("jq", "jq")
    (script,) = blocks(ROOT / "docs/api.md", "bash")
    assert len(script.splitlines()) <= 10
    for seed in range(3):
        write_image(site.folder / "images" / f"{seed}.png", seed)
    site.add_user("ada")
    token = site.run("token", "ada").stdout.strip()
    site.serve()
    environment = site.environment | {"TOKEN": token, "SKYSIFT": site.url, "no_proxy": "*"}
    subprocess.run(
        ["bash", "-ec", script], cwd=site.folder, env=environment, check=True, timeout=120
    )
    assert (site.folder / "labels.csv").read_text().count(",Sprite,") == 3


def test_every_link_between_pages_leads_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                anchors = [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in titles]
                assert anchor in anchors, (page.name, file, anchor)
