import pytest
import torch

from tests.inference.pictures import examples_of

LABELS = ("Disc", "Empty", "Streaks")


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    """Tiny layers gain nothing from more, and crawl if another program holds a core."""
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(usual)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="session")
def taught(home):
    folder = home / "pictures"
    return examples_of(folder, LABELS, range(10)) + examples_of(
        folder, LABELS, range(10, 12), "val"
    )


@pytest.fixture(scope="session")
def unseen(home):
    return examples_of(home / "pictures", LABELS, range(100, 105))
