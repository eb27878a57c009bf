"""Small files that claim to be vast. Each is refused by a process with little memory and time."""

import os
import resource
import struct
import subprocess
import sys
import zipfile
import zlib

import av
import numpy as np
from PIL import Image

MEMORY, CPU_SECONDS = 1_000_000_000, 10  # importing the decoders reserves over half of that memory
READERS = {
    "image": "from labeling.media.image import ImageError as Refusal, load_image as read",
    "xml": "from labeling.media.xml import XmlError as Refusal, read_xml as read",
    "table": "from labeling.media.tables import TableError as Refusal, read_table\n"
    "def read(path): list(read_table(path, ['file']))",
    "zip": "from labeling.media.archive import ArchiveError as Refusal, unpack\n"
    "def read(path): unpack(path, path + '.out')",
    "video": "from labeling.media.video import VideoError as Refusal\n"
    "from labeling.media.scan import scan_video\n"
    "def read(path):\n with scan_video(Path(path)) as scan: list(scan.pictures())",
}


def refusals(kind, folder):
    """By the name of each file in the folder."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    paths = sorted(folder.iterdir())
    code = f"""import sys
from pathlib import Path
{READERS[kind]}
for path in sys.argv[1:]:
    try:
        read(path)
        print("it was read")
    except Refusal as refusal:
        print(refusal)
"""
    done = subprocess.run(
        [sys.executable, "-c", code, *paths],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread reserves memory
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return dict(zip((path.name for path in paths), done.stdout.splitlines(), strict=True))


def vast(path, start):
    """Ten gigabytes that take no room on the disk."""
    path.write_bytes(start)
    os.truncate(path, 10**10)


def patched(path, old, new):
    content = path.read_bytes()
    assert old in content
    path.write_bytes(content.replace(old, new))


def test_pictures(tmp_path):
    side, small = 60_000, Image.new("RGB", (123, 77))
    for suffix in ("png", "jpg", "bmp", "gif"):
        small.save(tmp_path / f"a.{suffix}")
    headers = [
        b"IHDR" + struct.pack(">II5B", *size, 8, 2, 0, 0, 0) for size in (small.size, [side] * 2)
    ]
    patched(tmp_path / "a.png", *(one + zlib.crc32(one).to_bytes(4) for one in headers))
    patched(tmp_path / "a.jpg", struct.pack(">HH", 77, 123), struct.pack(">HH", side, side))
    patched(tmp_path / "a.bmp", struct.pack("<II", 123, 77), struct.pack("<II", side, side))
    patched(tmp_path / "a.gif", struct.pack("<HH", 123, 77), struct.pack("<HH", side, side))
    vast(tmp_path / "a.ppm", b"P6 60000 60000 255\n")
    found = refusals("image", tmp_path)
    assert all("million pixels" in cause for cause in found.values()), found


def test_videos(tmp_path):
    vast(tmp_path / "a.y4m", b"YUV4MPEG2 W16000 H16000 F25:1 C444\nFRAME\n")
    with av.open(tmp_path / "a.avi", "w") as container:
        stream = container.add_stream("mjpeg", 25, width=176, height=112, pix_fmt="yuvj420p")
        for _ in range(5):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((112, 176, 3), "u1"))))
    # The container gives a small size, and the pictures in it a vast one.
    patched(tmp_path / "a.avi", struct.pack(">HH", 112, 176), struct.pack(">HH", 16_000, 16_000))
    found = refusals("video", tmp_path)
    assert all("pictures" in cause or "damaged" in cause for cause in found.values()), found


def test_xml(tmp_path):
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    for name, text in {
        "50 deep": "<a>" * 1_000_000,
        "entities": f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}]><a>&e10;</a>',
        "expands to": f'<!DOCTYPE a [<!ATTLIST b c CDATA "{"x" * 10**6}">]><a>{"<b/>" * 10**5}</a>',
    }.items():
        (tmp_path / name).write_text(text)
    vast(tmp_path / "4 MB", b"<a>")
    found = refusals("xml", tmp_path)
    assert all(name in cause for name, cause in found.items()), found


def test_tables(tmp_path):
    vast(tmp_path / "32 MB", b"file,label\n")
    (tmp_path / "cells").write_text("file,label\n" + "a,b,c,d,e,f,g,h,i,j\n" * 1_500_000)
    found = refusals("table", tmp_path)
    assert all(name in cause for name, cause in found.items()), found


def test_zips(tmp_path):
    for name, entries, size in [
        ("50 GB", 1, 10**12),
        ("100 times", 1, 10**10),
        ("entries", 100_001, 1),
    ]:
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr("a", "x")
            archive.filelist[0].file_size = size
            archive.filelist *= entries
    found = refusals("zip", tmp_path)
    assert all(name in cause for name, cause in found.items()), found
    assert not list(tmp_path.glob("*.out/*"))
