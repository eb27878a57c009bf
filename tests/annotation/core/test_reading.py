import os
import signal

from annotation.core.reading import read_each
from labeling.media.folders import Found


def test_a_file_is_not_blamed_for_a_reader_that_was_killed_once(tmp_path):
    def read(found):
        if found.path == "7" and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return int(found.path)

    files = [Found(str(number), named=True) for number in range(20)]
    assert list(read_each(files, bool, read, lambda _: None)) == list(range(20))
    assert (tmp_path / "killed").exists()
