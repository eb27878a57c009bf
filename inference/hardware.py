"""Where a model runs and in what precision: CUDA when there is one, with nothing to configure."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from inference.records import ModelError

# Pictures to predict at once. On a CPU, more would spill out of its cache.
CPU_BATCH, GPU_BATCH = 8, 64

Arrays = Mapping[str, NDArray[Any]]  # what is known of one picture
Batch = dict[str, Tensor]  # the same of several, stacked
Item = TypeVar("Item")
Result = TypeVar("Result")
Module = TypeVar("Module", bound=nn.Module)

# CuDNN plans every layer anew in each thread that runs it, so one does and the others decode.
_gpu_thread = ThreadPoolExecutor(1, "gpu")


class Hardware:
    def __init__(self) -> None:
        self.cuda = torch.cuda.is_available()
        self.device = torch.device("cuda" if self.cuda else "cpu")
        self.precision = _precision(self.cuda)
        if self.cuda:
            torch.backends.cudnn.deterministic = True
        self.threads = torch.get_num_threads()
        self.batch = GPU_BATCH if self.cuda else CPU_BATCH
        self.largest_batch: int | None = None  # known once memory has run out

    def place(self, module: Module) -> Module:
        placed: Module = module.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        return placed

    def mixed_precision(self, wanted: bool) -> torch.autocast:
        enabled = wanted and self.precision != torch.float32
        return torch.autocast(self.device.type, self.precision if enabled else None, enabled)

    def send(self, values: NDArray[Any]) -> Tensor:
        tensor = torch.from_numpy(values)
        # From pinned memory, the copy overlaps with what the device is still computing.
        return (tensor.pin_memory() if self.cuda else tensor).to(self.device, non_blocking=True)

    def stack(self, pictures: Sequence[Arrays]) -> Batch:
        """Shorter arrays are padded with zeros."""
        batch = {}
        for name, first in pictures[0].items():
            length = max(len(each[name]) for each in pictures)
            stacked = np.zeros((len(pictures), length, *first.shape[1:]), first.dtype)
            for row, each in zip(stacked, pictures, strict=True):
                row[: len(each[name])] = each[name]
            batch[name] = self.send(stacked)
        return batch

    def in_parts(
        self,
        work: Callable[[Sequence[Item]], Result],
        items: Sequence[Item],
        start_again: Callable[[], None] = lambda: None,
    ) -> list[Result]:
        """Works on all the items at once, or else in parts as large as memory allows.

        `work` may run in another thread. So it enters `no_grad` and autocast itself, since those
        belong to a thread, and it never calls this, which would wait for itself.
        """
        while True:
            size = max(min(self.largest_batch or len(items), len(items)), 1)
            try:
                results = (work(items[at : at + size]) for at in range(0, len(items), size))
                return _gpu_thread.submit(list, results).result() if self.cuda else list(results)
            except (RuntimeError, MemoryError) as error:
                if not _is_out_of_memory(error):
                    raise
            # Outside the handler, whose traceback holds on to the failed batch's tensors.
            if size == 1:
                raise ModelError(
                    "There is not enough memory for even one picture at a time. "
                    "Close other programs, or choose a smaller backbone."
                )
            self.largest_batch = size // 2
            start_again()
            torch.cuda.empty_cache()


def _precision(cuda: bool) -> torch.dtype:
    """Bfloat16 is twice as fast where the hardware has it, and far slower where it has not."""
    if cuda:
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    has = torch.cpu.get_capabilities()
    return torch.bfloat16 if has.get("avx512_bf16") or has.get("amx_bf16") else torch.float32


def _is_out_of_memory(error: Exception) -> bool:
    # The CPU's allocator raises a plain RuntimeError.
    known = isinstance(error, torch.OutOfMemoryError | MemoryError)
    return known or "DefaultCPUAllocator" in str(error)
