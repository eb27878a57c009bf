"""Sharing the machine: the server first, then screening, then models."""

import os
from contextlib import suppress
from pathlib import Path

SCREENING, MODELS, SESSION = 10, 15, 12  # niceness


def cores() -> int:
    """How many cores this process may use. A container or `taskset` may allow fewer than all."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def give_way(niceness: int = MODELS) -> None:
    """Lower this process's priority, for good."""
    os.nice(max(0, niceness - os.nice(0)))


def give_way_to_other_sessions() -> None:
    """Linux shares the cores equally among sessions, whatever their processes' niceness."""
    if os.getsid(0) == os.getpid():  # or it would slow the terminal that started it
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(SESSION))
