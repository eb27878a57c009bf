"""Keeps a caller informed, and able to cancel, while a single step of the work takes long."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from threading import Event
from typing import TypeVar

from inference.records import Epoch

Progress = Callable[[float, Sequence[Epoch]], None]
Result = TypeVar("Result")
INTERVAL = 0.5  # seconds between reports


class Watch:
    """The work runs in a thread, so that `progress` is only ever called in the caller's own."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.share = 0.0
        self.epochs: list[Epoch] = []
        self._cancelled = Event()

    def run(self, work: Callable[[], Result]) -> Result:
        with ThreadPoolExecutor(1, "trainer") as pool:
            outcome = pool.submit(work)
            try:
                while not wait([outcome], INTERVAL).done:
                    self.report()
            except BaseException:
                self._cancelled.set()
                raise
        result = outcome.result()
        self.report()
        return result

    def report(self) -> None:
        self.progress(self.share, tuple(self.epochs))

    def reach(self, share: float) -> None:
        """Called by the work between its steps, where it stops if the caller has cancelled."""
        if self._cancelled.is_set():
            raise CancelledError
        self.share = max(self.share, share)
