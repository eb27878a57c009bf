"""Telling that a recording was cut off, where its demuxer reads to the cut and says nothing."""

import os

from labeling.media.video import OpenVideo

NEVER_CLOSED = "the recording was never closed, so its end may be missing"
CUT_SHORT = "the file is cut short, so its end is missing"
MATROSKA_SEGMENT = bytes.fromhex("18538067")


def ending_fault(video: OpenVideo) -> str | None:
    """Judged by the sizes in bytes that the file declares. Its frame count is often just wrong."""
    descriptor = video.file.fileno()
    size = os.fstat(descriptor).st_size
    name = video.container.format.name
    if name == "avi":
        return _avi_fault(descriptor, size)
    if name.startswith("matroska"):
        return _matroska_fault(descriptor, size)
    entries = video.stream.index_entries
    if name.startswith("mov") and len(entries):
        last = entries[len(entries) - 1]
        return CUT_SHORT if last.pos + last.size > size else None
    return None


def _avi_fault(descriptor: int, size: int) -> str | None:
    # Past a gigabyte, an AVI goes on in further RIFF chunks.
    end = 0
    while (header := os.pread(descriptor, 8, end)).startswith(b"RIFF"):
        declared = int.from_bytes(header[4:], "little")
        if declared in (0, 0xFFFFFFFF):
            return NEVER_CLOSED
        end += 8 + declared
    return CUT_SHORT if end > size else None


def _matroska_fault(descriptor: int, size: int) -> str | None:
    before, found, after = os.pread(descriptor, 256, 0).partition(MATROSKA_SEGMENT)
    if not after:
        return None
    # The size's leading zero bits give its length. All ones means unknown, as in a live stream.
    length = 9 - after[0].bit_length()
    unknown = (1 << 7 * length) - 1
    declared = int.from_bytes(after[:length], "big") & unknown
    end = len(before) + len(found) + length + declared
    return CUT_SHORT if declared != unknown and end > size else None
