"""Reading files in parallel, each in a process of its own, since a decoder can crash."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar, cast

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Crash:
    cause: str


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Put Ctrl-C off while forking: Python drops one that is raised in a fork's hooks.

    The child keeps it blocked, and leaves answering it to the parent.
    """
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def map_isolated(
    work: Callable[[Item, Callable[[float], None]], Result],
    items: Sequence[Item],
    jobs: int,
    progress: Callable[[float], None],
) -> Iterator[Result | Crash]:
    """The result of `work(item, report)` for each item, in order. `progress` gets the number of
    items done, with the fractions that the running ones have reported.

    The standard pools will not do: one dead worker fails or hangs all the work in them.
    """
    # A fork starts in a millisecond or two, with the decoders already loaded.
    context = multiprocessing.get_context("fork")
    running: dict[Connection, tuple[int, BaseProcess]] = {}
    fractions: dict[int, float] = {}
    results: dict[int, Result | Crash] = {}
    started = delivered = 0
    try:
        while delivered < len(items):
            while len(running) < jobs and started < len(items):
                receiver, sender = context.Pipe(duplex=False)
                arguments = (work, items[started], sender, [receiver, *running])
                process = context.Process(target=_serve, args=arguments)
                with interrupts_held():
                    process.start()
                    running[receiver] = (started, process)
                sender.close()
                started += 1
            for pipe in cast(list[Connection], wait(running)):
                number, child = running[pipe]
                try:
                    finished, value = pipe.recv()
                except (EOFError, OSError):
                    child.join()
                    finished, value = True, _crash(child.exitcode or 0)
                if finished:
                    child.join()
                    pipe.close()
                    del running[pipe]
                    fractions.pop(number, None)
                    results[number] = value
                else:
                    fractions[number] = value
            progress(started - len(running) + sum(fractions.values()))
            while delivered in results:
                yield results.pop(delivered)
                delivered += 1
    finally:
        for _, child in running.values():
            child.kill()
            child.join()


def _serve(
    work: Callable[..., Any], item: object, pipe: Connection, inherited: list[Connection]
) -> None:
    for receiver in inherited:
        receiver.close()  # or the pipes would outlive the parent
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # with the parent gone, end without a word
    try:
        result = work(item, lambda fraction: pipe.send((False, fraction)))
    except Exception as error:
        result = Crash(f"reading it failed: {type(error).__name__}: {error}")
    pipe.send((True, result))


def _crash(status: int) -> Crash:
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return Crash(f"the decoder crashed ({how})")
