import json
from dataclasses import astuple

import numpy as np
import pytest

from labeling.lightning import measures as saving
from labeling.lightning.measures import Measures
from labeling.lightning.screening import measure
from labeling.lightning.settings import METHODS, Options
from tests.labeling.footage import storm, write


@pytest.fixture(scope="module", params=METHODS)
def measures(request, tmp_path_factory) -> Measures:
    path = tmp_path_factory.mktemp("storm") / "a.mp4"
    write(path, storm(), tags={"creation_time": "2023-07-01T21:15:00Z"})
    return measure(path, Options(request.param))


def test_measures_come_back_as_they_were_saved(measures, tmp_path):
    measures.save(path := tmp_path / "measures.part")
    assert measures.created
    assert measures.candidates
    assert measures.doubts
    np.testing.assert_equal(astuple(Measures.load(path)), astuple(measures))


def test_pulses_hold_plain_numbers(measures):
    for pulse in (*measures.candidates, *measures.doubts):
        assert json.loads(json.dumps(astuple(pulse)))[0] == pulse.frame
        assert type(pulse.score) is float


def test_another_format_is_refused(measures, tmp_path, monkeypatch):
    measures.save(path := tmp_path / "a.npz")
    monkeypatch.setattr(saving, "FORMAT_VERSION", 2)
    with pytest.raises(ValueError, match="format 1"):
        Measures.load(path)


def test_a_damaged_file_is_refused(measures, tmp_path):
    measures.save(path := tmp_path / "a.npz")
    whole = path.read_bytes()
    zeroed = (whole[:at] + bytes(200) + whole[at + 200 :] for at in range(0, len(whole) - 200, 50))
    for content in (whole[:200], b"", *zeroed):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="damaged"):
            Measures.load(path)
