from pathlib import Path

from labeling.media.watching import settled_files


def test_a_file_is_taken_once_it_stops_growing_and_again_if_it_changes(tmp_path):
    rounds, file = settled_files([str(tmp_path)], pause=0), tmp_path / "a.avi"

    def taken():
        return [Path(found.path).name for found in next(rounds)]

    file.write_text("1")
    assert taken() == []
    file.write_text("12")
    assert [taken(), taken(), taken()] == [[], ["a.avi"], []]
    file.write_text("123")
    assert [taken(), taken()] == [[], ["a.avi"]]
