import uuid

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from tests.support.airport import write_scan, write_view
from tests.support.project import Member, add, run_jobs


def screen(member, **changes):
    """The scan's address, and its states as the console would send them."""
    scan, states = member.get("console/"), {"visible": [], "obscured": []}
    for one in (one for view in scan["views"] for one in view["landmarks"]):
        state = changes.get(one["name"].replace(" ", "")) or one["label"] or one["proposed"]
        states.setdefault(state, []).append(one["item"])
    return f"scans/{scan['id']}/", states


def publish(member, status=201, override=None, **changes):
    scan, states = screen(member, **changes)
    body = {"id": str(uuid.uuid4()), "override": override, **states}
    member.post(f"{scan}reports/", body, status)
    return member.post(f"{scan}reports/", body, status)  # as after a lost answer


def test_a_preview_saves_nothing_and_names_the_landmarks_that_matter(fog, airport, observer):
    scan, states = screen(observer, W1200="visible")
    preview = observer.post(f"{scan}preview/", states)
    assert preview["report"]["metar"] == "3000 1200W"
    names = fog.items.filter(pk__in=preview["decisive"]).values_list(
        "sighting__landmark__name", flat=True
    )
    assert "W 3000" in names
    assert "N 8000" not in names
    assert observer.get("status/")["labelled"] == 0


def test_publishing_confirms_the_proposals_and_an_amendment_keeps_both(airport, observer):
    observer.get(f"stations/{airport.pk}/report/", 404)
    assert publish(observer)["metar"] == "3000 0300W"
    assert observer.get("status/")["sources"]["person"] == 16
    publish(observer, 400, {"prevailing": 900, "reason": " "})
    publish(observer, 400, {"prevailing": 900, "minimum": 2000, "direction": "N", "reason": "x"})
    publish(observer, override={"prevailing": 940, "reason": "Fog behind the mast"})
    first, second = observer.get("console/")["reports"]
    assert (first["metar"], second["metar"], second["computed_metar"]) == (
        "3000 0300W",
        "0900",
        "3000 0300W",
    )
    assert observer.get(f"stations/{airport.pk}/report/") == second


def test_the_next_shift_corrects_a_toggle_without_a_reviewer(fog, airport, observer):
    item = fog.items.first().pk
    observer.label("Visible", item)
    Member(fog, "observer", "olga").label("Obscured", item)
    assert fog.items.get(pk=item).label.name == "Obscured"


def test_the_history_marks_threshold_crossings(fog, airport, observer, tmp_path):
    publish(observer)
    add(fog, write_scan(tmp_path / "later", "1205", N=2, E=2, S=2, W=2))
    publish(observer)
    reports = observer.get(f"stations/{airport.pk}/history/")["reports"]
    assert [(r["prevailing"], r["crossed"]) for r in reports] == [(3000, []), (1200, [1500, 3000])]
    assert b"below 1,500 m" in observer.get(f"/projects/fog/stations/{airport.pk}/history/")


def test_day_marks_do_not_count_at_night(airport, chief):
    view = airport.views.get(direction="W")
    old = view.landmarks.get(distance=300)
    changed = {"name": old.name, "distance": 300, "box": old.box, "use": "day", "replaces": old.pk}
    chief.post(f"views/{view.pk}/landmarks/", changed, 201)
    for longitude, metar in (0, "3000 0300W"), (180, "3000 0000W"):
        chief.send("patch", f"stations/{airport.pk}/", {"latitude": 0, "longitude": longitude})
        run_jobs()
        assert airport.scans.get().proposed_metar == metar


def test_the_clearest_picture_is_suggested_as_a_reference(fog, airport, chief, tmp_path):
    add(
        fog,
        write_scan(tmp_path / "clearer", "1205", "W", W=4),
        write_scan(tmp_path / "thick", "1210", "W", W=0),
    )
    view = airport.views.get(direction="W")
    assert b'alt="W_20260714_120530.png"></a>' in chief.get(f"/projects/fog/views/{view.pk}/")
    small = tmp_path / "small.png"
    Image.open(write_view(small, "W", 4)).reduce(2).save(small)
    body = {"file": SimpleUploadedFile("small.png", small.read_bytes())}
    assert (
        "480x360"
        in chief.post(f"views/{view.pk}/references/", body, 400, format="multipart")["detail"]
    )


def test_the_threshold_is_fitted_to_the_stations_decisions(fog, airport, chief, tmp_path):
    fit = f"stations/{airport.pk}/threshold/"
    assert "Too few" in chief.post(fit, {"miss_percent": 5}, 400)["detail"]
    for clock in ("1205", "1210", "1215"):
        add(fog, write_scan(tmp_path / clock, clock, N=2, E=2, S=2, W=2))
        publish(chief)
    threshold = chief.post(fit, {"miss_percent": 5})["thresholds"]["reference"]
    for label, score in fog.items.filter(source="person").values_list(
        "label__name", "sighting__score"
    ):
        assert (score > threshold) == (label == "Visible")


def test_a_report_is_refused_if_the_screen_was_out_of_date(airport, observer):
    scan, states = screen(observer)
    body = {"id": str(uuid.uuid4()), **states}
    assert (
        "now 3000 0300W"
        in observer.post(f"{scan}reports/", body | {"expected": "9999"}, 400)["detail"]
    )
    assert publish(observer, override={"prevailing": 9999, "reason": "Clear"})["metar"] == "9999"
    assert "meanwhile" in observer.post(f"{scan}reports/", body | {"amends": 0}, 400)["detail"]


def test_an_edited_landmark_keeps_what_was_said_of_it(airport, chief):
    view = airport.views.get(direction="W")
    old = view.landmarks.get(distance=1200)
    chief.label("Visible", old.sightings.get().pk)
    chief.post(
        f"views/{view.pk}/landmarks/",
        {"name": old.name, "distance": 1300, "box": old.box, "replaces": old.pk},
        201,
    )
    run_jobs()
    assert airport.scans.get().proposed_metar == "3000 1300W"
    assert len(chief.get("console/")["views"][3]["landmarks"]) == 4


def test_the_overview_is_in_the_station_s_units(airport, chief):
    assert b"<td>3000 0300W</td>" in chief.get("/projects/fog/")
    chief.send("patch", f"stations/{airport.pk}/", {"units": "miles"})
    run_jobs()
    assert b"<td>1 3/4SM</td>" in chief.get("/projects/fog/")
