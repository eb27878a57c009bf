import pytest
from django.core.exceptions import ValidationError

from annotation.core.file_names import (
    time_in,
    validate_pattern,
    validate_zone,
)


@pytest.mark.parametrize(
    ("name", "pattern", "expected"),
    [
        ("north_20260714_213005.avi", "", "2026-07-14T19:30:05"),
        ("2026-01-14 21.30.05.mp4", "", "2026-01-14T20:30:05"),
        ("cam2-2026-07-14T21-30-05Z.mp4", "", "2026-07-14T21:30:05"),
        ("20260714213005250.avi", "", "2026-07-14T19:30:05.250000"),
        ("CAM 14JUL26 2130.avi", "cam %d%b%y %H%M", "2026-07-14T19:30:00"),
        ("2026.195.2130.avi", "%Y.%j.%H%M", "2026-07-14T19:30:00"),
        ("field_20151009_0030.jpg", "", "2015-10-08T22:30:00"),
        ("TP_2014_Aug_04_234916.jpg", "", "2014-08-04T21:49:16"),
        ("01-02-2026_213005.avi", "", None),
        ("20261340_213005.avi", "", None),
        ("clip7.avi", "%Y%m%d", None),
    ],
)
def test_names(name, pattern, expected):
    start = time_in(name, pattern, "Europe/Berlin")
    assert (start and start.isoformat()) == (expected and f"{expected}+00:00")


@pytest.mark.parametrize("pattern", ["%Y%m%d%q", "%Y%m%d%", "%Y%m%d%d", "%H%M%S", "plain"])
def test_a_pattern_that_cannot_give_a_date_is_refused(pattern):
    with pytest.raises(ValidationError):
        validate_pattern(pattern)


@pytest.mark.parametrize("zone", ["Mars/Olympus", "Asia", "/UTC"])
def test_an_unknown_zone_is_refused(zone):
    with pytest.raises(ValidationError):
        validate_zone(zone)
