import io
import shutil
import zipfile

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from tests.support.images import write_image
from tests.support.project import add, run_jobs

RECORD = '<ufocapture_record y="2026" mo="7" d="{}" h="{}" m="0" s="1.5" tz="0" lid="Roof"/>'


def labels(owner):
    items = owner.get("items/")["results"]
    return {item["file"].rpartition("/")[2]: (item["label"], item["boxes"]) for item in items}


def errors(outcomes):
    return {outcome.file.rpartition("/")[2]: outcome.error for outcome in outcomes if outcome.error}


def test_folders_name_classes_however_they_are_spelled(tle, owner, tmp_path):
    for seed, folder in enumerate(["blue_jets", "SPRITE HALO/2026", "Elves", "unsorted"]):
        write_image(tmp_path / folder / f"{seed}.png", seed)
    add(tle, tmp_path)
    found = [label for label, _ in labels(owner).values()]
    assert sorted(found, key=str) == ["Blue Jet", "Elve", None, "Sprite-Halo"]


def test_a_table_gives_labels_and_boxes_and_each_fault_stays_with_its_file(tle, owner, tmp_path):
    for seed, name in enumerate("abcde"):
        write_image(tmp_path / "in" / f"{name}.png", seed)
    shutil.copy(tmp_path / "in" / "a.png", tmp_path / "in" / "copy.png")
    (tmp_path / "in" / "empty.jpg").touch()
    table = tmp_path / "labels.csv"
    table.write_text(
        "file,label,x,y,width,height\nin/a.png,sprite,1,2,3,4\nin/a.png,Sprite,5,6,7,8\n"
        "in/b.png,Ghost,,,,\nin/c.png,Halo,150,0,50,5\nin/d.png,No TLE,,,,\n"
        "in/copy.png,Halo,,,,\nin/gone.png,Halo,,,,\nelsewhere/f.png,Halo,,,,\n"
    )
    refused = errors(add(tle, tmp_path / "in", labels=table))
    assert refused.keys() == {"b.png", "c.png", "copy.png", "empty.jpg", "labels.csv"}
    assert "Ghost" in refused["b.png"]
    assert "in/gone.png" in refused["labels.csv"]
    assert labels(owner) == {
        "a.png": ("Sprite", [[1, 2, 3, 4], [5, 6, 7, 8]]),
        "d.png": ("No TLE", []),
        "e.png": (None, []),
    }

    owner.label("Elve", tle.items.get(label__name="No TLE").pk)
    add(tle, tmp_path / "in", labels=table, add_classes=True)
    assert (labels(owner)["b.png"][0], labels(owner)["d.png"][0]) == ("Ghost", "Elve")


def test_a_stations_night_is_one_group(tle, tmp_path):
    for seed, (day, hour) in enumerate([(14, 23), (15, 2), (15, 22)]):
        write_image(tmp_path / f"{seed}P.jpg", seed)
        (tmp_path / f"{seed}.xml").write_text(RECORD.format(day, hour))
    add(tle, tmp_path)
    groups = tle.items.order_by("pk").values_list("group", flat=True)
    assert list(groups) == ["Roof 2026-07-14", "Roof 2026-07-14", "Roof 2026-07-15"]


def test_an_upload_takes_folders_zips_and_their_tables(tle, owner, tmp_path):
    pictures = [write_image(tmp_path / f"{seed}.png", seed).read_bytes() for seed in range(2)]
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("night/b.png", pictures[1])
        archive.writestr("night/labels.csv", "file,label\nb.png,Halo\n")
    files = {"Sprites/a.png": pictures[0], "more.zip": packed.getvalue(), "bad.jpg": b"text"}
    upload = f"uploads/{owner.post('uploads/', status=201)['id']}/"

    def send(path, data, status):
        body = {"path": path, "file": SimpleUploadedFile("file", data)}
        owner.post(f"{upload}files/", body, status, format="multipart")

    for path, data in files.items():
        send(path, data, 204)
    send("../outside.png", pictures[0], 400)
    owner.post(f"{upload}finish/", {}, 202)
    run_jobs()
    assert labels(owner) == {"a.png": ("Sprite", []), "b.png": ("Halo", [])}
    assert [remark["file"] for remark in owner.get(upload)["remarks"]] == ["bad.jpg"]
    assert b"2 added" in owner.get("/projects/tle/")


def test_an_export_shows_a_turned_picture_as_its_boxes_saw_it(tle, owner, tmp_path):
    upright = Image.open(write_image(tmp_path / "upright.png", shape="bars"))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.rotate(90, expand=True).save(tmp_path / "turned.png", exif=exif)
    (outcome,) = add(tle, tmp_path / "turned.png")
    assert outcome.details == {"width": 160, "height": 120}
    owner.label("Sprite", *owner.items())
    export = owner.post("exports/", {"format": "imagefolder"}, 201)
    run_jobs()
    archive = zipfile.ZipFile(io.BytesIO(owner.get(f"exports/{export['id']}/download/")))
    assert np.array_equal(Image.open(archive.open(archive.namelist()[0])), upright)


def test_a_table_that_names_none_of_the_images_is_reported(tle, tmp_path):
    write_image(tmp_path / "in" / "a.png")
    (table := tmp_path / "labels.csv").write_text("file,label\na.png,Sprite\n")
    added, fault = add(tle, tmp_path / "in", labels=table)
    assert added.outcome == "added" and "from the table's folder" in fault.error
