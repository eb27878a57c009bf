import pytest

from tests.support.images import box_of, write_image
from tests.support.project import add

KINDS = [("Sprite", "bars"), ("Halo", "disc"), ("Sprite", "bars"), ("None", None)]


@pytest.fixture
def night(tle, tmp_path):
    """Twelve labelled pictures, each its own group. One, 00.png, is an event with no box."""
    nothing = tle.labels.get(background=True).name
    lines = ["file,label,x,y,width,height"]
    for seed in range(12):
        label, shape = KINDS[seed % 4]
        path = write_image(
            tmp_path / "in" / f"{seed:02}.{'jpg' if seed % 5 else 'png'}", seed, shape
        )
        box = box_of(seed) if shape and seed else [""] * 4
        lines.append(",".join(map(str, [path.name, label if shape else nothing, *box])))
    (tmp_path / "in" / "labels.csv").write_text("\n".join(lines))
    outcomes = add(tle, tmp_path / "in", labels=tmp_path / "in" / "labels.csv")
    assert [outcome.error for outcome in outcomes if outcome.error] == []
    return {int(item.asset.name[:2]): item.pk for item in tle.items.all()}


@pytest.fixture
def publish(chief):
    """Confirms every proposal of a scan."""

    def publish(scan):
        states = {"visible": [], "obscured": []}
        for item, state in scan.unit.items.values_list("pk", "sighting__proposed"):
            states[state].append(item)
        chief.post(f"scans/{scan.pk}/reports/", {"id": f"{scan.pk:032}", **states}, 201)
        return states

    return publish
