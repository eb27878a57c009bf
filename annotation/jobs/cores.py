"""Sharing the machine: the server first, then screening, then models."""

import os

SCREENING, MODELS = 5, 10  # niceness


def cores() -> int:
    """How many cores this process may use. A container or `taskset` may allow fewer than all."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def give_way(niceness: int = MODELS) -> None:
    """Lower this process's priority, for good."""
    os.nice(max(0, niceness - os.nice(0)))
