import multiprocessing
import os
import signal

from labeling.media.isolation import Crash, map_isolated


def square(number, report):
    report(0.5)
    if number == 2:
        os.kill(os.getpid(), signal.SIGKILL)
    if number == 3:
        raise MemoryError("too large")
    return number**2


def test_a_crash_or_an_error_fails_only_its_own_item():
    done = []
    one, killed, failed, *rest = map_isolated(square, [1, 2, 3, 4, 5], 2, done.append)
    assert [one, *rest] == [1, 16, 25]
    assert killed == Crash(f"the decoder crashed ({signal.strsignal(signal.SIGKILL)})")
    assert "too large" in failed.cause
    assert done == sorted(done)
    assert done[-1] == 5


def test_items_run_at_the_same_time_and_come_back_in_order():
    second_has_run = multiprocessing.get_context("fork").Event()

    def work(item, report):
        return second_has_run.wait(30) if item == "first" else second_has_run.set()

    assert list(map_isolated(work, ["first", "second"], 2, lambda done: None)) == [True, None]


def test_leaving_early_ends_the_work_that_is_running():
    before = set(multiprocessing.active_children())
    results = map_isolated(lambda item, _: item or signal.pause(), [1, 0], 2, lambda done: None)
    assert next(results) == 1
    results.close()
    assert set(multiprocessing.active_children()) == before
