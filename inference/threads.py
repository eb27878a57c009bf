"""Pictures in parallel, each batch on one core.

Torch would share every layer among all cores, and wait for the slowest after each. That is
slower even on an idle machine, and ten times slower when screening holds one of the cores.
Threads, not processes: a Celery child may not have children.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Lock, Thread
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
_changing = Lock()


def use_one_core() -> None:
    """For the calling thread, from now on."""
    with _changing:
        usual = torch.get_num_threads()
        torch.set_num_threads(1)
        # That also set what new threads start with. Setting it back here would undo both.
        other = Thread(target=torch.set_num_threads, args=(usual,))
        other.start()
        other.join()


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Results in order. Items are taken in the caller's thread, and only a little ahead."""
    pool = ThreadPoolExecutor(threads, "reader", initializer=use_one_core)
    waiting: deque[Future[Result]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
