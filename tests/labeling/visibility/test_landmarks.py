import pytest

from labeling.visibility.landmarks import check_inside, read_landmarks, read_states
from labeling.visibility.records import Landmark, VisibilityError

CAFE = Landmark("Café", 310.5, (8, 5, 24, 24), "NE", "night")
HEADER = "name,distance,x,y,width,height,direction,use\n"


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", HEADER + "Café,310.5,8,5,24,24,NE,night", "utf-8-sig"),
        ("a.csv", HEADER + "Café,310.5,8,5,24,24,NE,night\nTotal,310.5,8,5,24,24,,", "utf-8"),
        ("a.csv", "Marks\n\nName;Distance (m);X;Y;Width;Height;Direction;Use;Note\n"
         "Café;310,5;8;5;24;24,0;north-east;Night;new\n;;;\n", "cp1252"),
        ("a.XML", '<observation><view azimuth="45"><landmark name="Café" distance="310.5" x="8" '
         'y="5" width="24" height="24" use="night"/></view></observation>', "utf-16"),
    ],
)  # fmt: skip
def test_tables_and_xml_read_alike(tmp_path, name, text, encoding):
    (tmp_path / name).write_text(text, encoding)
    assert read_landmarks(tmp_path / name) == [CAFE]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "Mast,-5", "line 2, landmark 'Mast': the distance is negative"),
        (HEADER + "Mast,1.500", "ambiguous"),
        (HEADER + "Mast,5 km", "not a number"),
        (HEADER + "Mast,5000000", "check its unit"),
        (HEADER + "Mast,5,1,1,0,9", "at least 1 pixel"),
        (HEADER + "Mast,5,,,,,N,dusk", "use is 'dusk'"),
        (HEADER + "Mast,5\nmast,6", "line 3: there are two landmarks"),
        (HEADER, "no landmarks"),
        ("name,distance (km)\nMast,5", "no column named distance"),
    ],
)
def test_refusals(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(VisibilityError, match=cause):
        read_landmarks(tmp_path / "a.csv")


def test_a_box_may_touch_the_edge_but_not_cross_it():
    check_inside([CAFE, Landmark("No box", 5)], 32, 29)
    with pytest.raises(VisibilityError, match="'Café' lies outside"):
        check_inside([CAFE], 31, 29)


def test_a_bad_row_of_states_spoils_only_itself(tmp_path):
    rows = "a.jpg,Mast,Visible\na.jpg,Hut,hazy\na.jpg,Mast,obscured\n,Mast,visible\nb.jpg,Mast,"
    (tmp_path / "a.csv").write_text("file,landmark,state\n" + rows)
    states = read_states(tmp_path / "a.csv")
    assert [row.state for row in states] == ["visible", "", "", "", ""]
    assert [row.error[:6] for row in states] == ["", "line 3", "line 4", "line 5", ""]
