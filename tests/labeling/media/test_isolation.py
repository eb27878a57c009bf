import ctypes
import multiprocessing
import os
import signal
import time

import pytest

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


def test_an_item_that_hangs_fails_alone_and_a_slow_one_that_reports_does_not():
    def work(item, report):
        if item == "hangs":
            ctypes.PyDLL(None).pause()  # it keeps the interpreter's lock
        for _ in range(15):
            time.sleep(0.1)
            report(0.5)
        return item

    results = map_isolated(work, ["hangs", "slow"], 2, lambda done: None, stall_seconds=1)
    assert list(results) == [Crash("the decoder hung (no progress for 1 s)", hung=True), "slow"]


def test_leaving_early_ends_the_work_that_is_running():
    second = multiprocessing.get_context("fork").SimpleQueue()

    def work(item, report):
        return second.get() if item == "first" else second.put(os.getpid()) or signal.pause()

    results = map_isolated(work, ["first", "second"], 2, lambda done: None)
    pid = next(results)
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
