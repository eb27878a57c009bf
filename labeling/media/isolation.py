"""Working on files in processes apart, since a decoder can crash or hang."""

import os
import signal
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from typing import Any, NoReturn, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Report = Callable[[float], None]

STALL_SECONDS = 300
TIDY_SECONDS = 0.5  # for a process that is stopped to remove its half-written files

_pipes: set[Connection] = set()  # this process's, which its children must close
_patience = 0.0  # seconds that this process may go without a sign of life; 0 is for ever


@dataclass(frozen=True)
class Crash:
    cause: str
    hung: bool = False


def sign_of_life() -> None:
    """Tell that the work is moving. In an `Isolated` process, the first call starts the clock.

    The kernel ends the process when it runs out, which needs nothing of a stuck interpreter.
    """
    if _patience:
        signal.setitimer(signal.ITIMER_REAL, _patience)


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Put Ctrl-C off while forking: Python drops one that is raised in a fork's hooks.

    The child keeps it blocked, and leaves answering it to the parent.
    """
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class Isolated:
    """A process that calls `work(item, report)` for each item sent down `pipe`.

    The standard pools will not do: one dead worker fails or hangs all the work in them.
    """

    def __init__(self, work: Callable[[Any, Report], Any], stall_seconds: float) -> None:
        self.stall_seconds = stall_seconds
        self.pipe, theirs = Pipe()
        _pipes.add(self.pipe)
        # A fork starts in a millisecond or two, with all that the parent has loaded.
        with interrupts_held():
            self._pid = os.fork()
            if not self._pid:
                _serve(work, theirs, stall_seconds)
        theirs.close()

    def fileno(self) -> int:
        return self.pipe.fileno()

    def receive(self) -> tuple[bool, Any]:
        """False and a fraction that was reported, or True and the item's result or `Crash`."""
        try:
            finished, value = self.pipe.recv()
        except (EOFError, OSError):
            status = self._end()
            if status == -signal.SIGALRM:
                return True, Crash(f"no progress for {self.stall_seconds:g} s", hung=True)
            how = signal.strsignal(-status) if status < 0 else None
            return True, Crash(how or f"exit status {status}")
        return finished, value

    def stop(self) -> None:
        if not self.pipe.closed:
            os.kill(self._pid, signal.SIGTERM)
            self.pipe.poll(TIDY_SECONDS)
            self._end()

    def _end(self) -> int:
        _pipes.discard(self.pipe)
        self.pipe.close()
        os.kill(self._pid, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])


def _serve(work: Callable[[Any, Report], Any], pipe: Connection, stall_seconds: float) -> NoReturn:
    global _patience
    _patience, status = stall_seconds, 0

    def send(finished: bool, value: Any) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)  # a parent that is slow to listen is no stall
        pipe.send((finished, value))

    def report(fraction: float) -> None:
        send(False, fraction)
        sign_of_life()

    try:
        while _pipes:
            _pipes.pop().close()  # or they would outlive the parent
        _pipes.add(pipe)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(EOFError, ConnectionError, KeyboardInterrupt):  # the parent has done with it
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
            while True:
                send(True, work(pipe.recv(), report))
    except Exception:
        status = 1
        traceback.print_exc()
    finally:
        os._exit(status)


def map_isolated(
    work: Callable[[Item, Report], Result],
    items: Sequence[Item],
    jobs: int,
    progress: Report,
    stall_seconds: float = STALL_SECONDS,
) -> Iterator[Result | Crash]:
    """The result of `work(item, report)` for each item, in order, each from a process of its own.

    `progress` gets the number of items done, with the fractions that running ones have reported.
    """

    def attempt(number: int, report: Report) -> tuple[Result | Crash]:
        sign_of_life()
        try:
            return (work(items[number], report),)
        except Exception as error:
            return (Crash(f"reading it failed: {type(error).__name__}: {error}"),)

    running: dict[Any, int] = {}
    fractions: dict[int, float] = {}
    results: dict[int, Result | Crash] = {}
    started = delivered = 0
    try:
        while delivered < len(items):
            while len(running) < jobs and started < len(items):
                running[child := Isolated(attempt, stall_seconds)] = started
                child.pipe.send(started)
                started += 1
            ready = wait(running)
            for child in [one for one in running if one in ready]:
                finished, value = child.receive()
                if finished:
                    child.stop()
                    fractions.pop(number := running.pop(child), None)
                    results[number] = blame(value) if isinstance(value, Crash) else value[0]
                else:
                    fractions[running[child]] = value
            progress(started - len(running) + sum(fractions.values()))
            while delivered in results:
                yield results.pop(delivered)
                delivered += 1
    finally:
        for child in running:
            child.stop()


def blame(crash: Crash) -> Crash:
    return Crash(f"the decoder {'hung' if crash.hung else 'crashed'} ({crash.cause})", crash.hung)
