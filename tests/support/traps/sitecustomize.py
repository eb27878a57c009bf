"""Faults for Skysift's real processes, which load this when its folder is on PYTHONPATH.

A video or a picture named crash.* or hang.* does that to whatever opens it to decode. While the
file that TRAP_FILE names exists, a process waits before it moves into place any file whose path
holds that file's text, and leaves its pid beside it.
"""

import ctypes
import os
import resource
import sys
import time
from pathlib import Path

TRAP = Path(os.environ["TRAP_FILE"])


def spring(event, arguments):
    if event == "open" and (name := str(arguments[0])).endswith((".mkv", ".png")):
        frame = sys._getframe()
        while frame and frame.f_code.co_name not in ("open_video", "load_image"):
            frame = frame.f_back
        if frame and name[:-4].endswith("crash"):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            ctypes.string_at(0)
        while frame and name[:-4].endswith("hang"):
            ctypes.CDLL(None).pause()  # other threads go on, so its job keeps beating
    elif event == "os.rename" and TRAP.exists() and TRAP.read_text() in str(arguments[1]):
        TRAP.with_name(f"held-{os.getpid()}").touch()
        while TRAP.exists():
            time.sleep(0.05)


sys.addaudithook(spring)
