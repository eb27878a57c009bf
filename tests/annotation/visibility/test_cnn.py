from tests.support.airport import DIRECTIONS, write_scan
from tests.support.project import add, run_jobs


def test_a_cnn_trained_on_published_scans_proposes_the_next(fog, airport, chief, tmp_path):
    def landmarks():
        scan = chief.get("console/")
        return scan["id"], [one for view in scan["views"] for one in view["landmarks"]]

    for turn in range(1, 6):
        seen = {direction: (turn + place) % 5 for place, direction in enumerate(DIRECTIONS)}
        add(fog, write_scan(tmp_path / str(turn), f"13{turn}0", **seen))
        scan, shown = landmarks()
        states = {
            state: [one["item"] for one in shown if one["proposed"] == state]
            for state in ("visible", "obscured")
        }
        chief.post(f"scans/{scan}/reports/", {"id": str(turn) * 32, **states}, 201)
    chief.post("models/", {"epochs": 25}, 201)
    chief.send("patch", f"stations/{airport.pk}/", {"method": "cnn"})
    run_jobs()

    add(fog, write_scan(tmp_path / "next", "1400", N=2, E=2, S=2, W=2))
    _, shown = landmarks()
    assert all(one["patch"] for one in shown)
    right = [(one["proposed"] == "visible") == (one["distance"] <= 1200) for one in shown]
    assert sum(right) >= 14
    assert chief.get(f"items/{shown[0]['item']}/heat/").startswith(b"\x89PNG")
