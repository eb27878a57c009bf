import contextlib
from dataclasses import replace
from datetime import UTC, datetime

import cv2
import numpy as np
import pytest

from labeling.media import scan as scanning
from labeling.media.scan import scan_video
from labeling.media.uncompressed import LumaReader
from labeling.media.video import VideoError
from tests.labeling.footage import (
    H264,
    LOSSLESS,
    MJPEG,
    RAW,
    X264,
    XVID,
    Format,
    as_bytes,
    packet_spans,
    sky,
    storm,
    write,
)

MATROSKA = replace(H264, container="matroska")
TRANSPORT = replace(H264, container="mpegts")


def scanned(path, most_pixels=None):
    with scan_video(path, most_pixels) as scan:
        return scan, np.array(list(scan.pictures())), scan.warnings()


@pytest.mark.parametrize(
    "form",
    [
        H264,
        MJPEG,
        XVID,
        RAW,
        LOSSLESS,
        Format("avi", "rawvideo", "bgr24"),
        Format("avi", "rawvideo", "yuyv422"),
        Format("avi", "ljpeg", "bgr24"),
        Format("matroska", "ffv1", "gray16le"),
        Format("mp4", "libx264", "yuv420p10le", X264),
    ],
    ids=lambda form: f"{form.codec}-{form.pixels}",
)
@pytest.mark.parametrize("halvings", [0, 1, 2])
def test_every_layout_gives_the_same_grey_levels(tmp_path, form, halvings):
    light = storm(5, [2], (164, 122))
    path = write(tmp_path / "video", light, form)
    scan, pictures, warnings = scanned(path, 164 * 122 >> 2 * halvings)
    width, height = 164 >> halvings, 122 >> halvings
    whole = light[:, : height << halvings, : width << halvings]
    expected = [cv2.resize(each, (width, height), interpolation=cv2.INTER_AREA) for each in whole]
    assert (scan.width, scan.height, scan.fps, warnings) == (164, 122, 25, ())
    assert np.abs(pictures - np.array(expected)).mean((1, 2)).max() < 2


@pytest.mark.parametrize("indexed", [True, False])
def test_reading_luma_alone_gives_what_decoding_does(tmp_path, monkeypatch, indexed):
    stamps = [*range(10), *range(13, 23)]
    data = write(path := tmp_path / "a.avi", storm(20, [7]), RAW, stamps=stamps).read_bytes()
    path.write_bytes(data if indexed else data[: data.rindex(b"idx1")])
    quick, pictures, _ = scanned(path, 5000)
    assert isinstance(quick._decoder, LumaReader) == indexed
    monkeypatch.setattr(LumaReader, "suits", lambda video: False)
    plain, expected, _ = scanned(path, 5000)
    np.testing.assert_equal(
        (pictures, quick.times(), vars(quick.index())),
        (expected, plain.times(), vars(plain.index())),
    )


def test_uncompressed_grey_is_exact(tmp_path):
    light = storm(4, [2], (161, 121))
    assert (scanned(write(tmp_path / "a.avi", light, LOSSLESS))[1] == as_bytes(light)).all()


@pytest.mark.parametrize("quarters", [1, 2, -1])
def test_pictures_are_turned_as_a_player_would(tmp_path, quarters):
    light = storm(4, [2])
    scan, pictures, _ = scanned(write(tmp_path / "a.mp4", light, turn=90 * quarters))
    shown = np.rot90(light, quarters, axes=(1, 2))
    assert (scan.height, scan.width) == shown.shape[1:]
    assert np.abs(pictures - shown).mean() < 2


def test_a_change_of_size_midway_keeps_the_first(tmp_path):
    bare = Format("mjpeg", "mjpeg", "yuvj420p")
    parts = [
        write(tmp_path / "part", sky(5, size), bare).read_bytes() for size in [(320, 240), (96, 64)]
    ]
    (path := tmp_path / "joined").write_bytes(b"".join(parts))
    assert scanned(path)[1].shape == (10, 240, 320)


@pytest.mark.parametrize("form", [H264, MJPEG, MATROSKA, TRANSPORT])
def test_frames_keep_their_own_times_across_a_gap(tmp_path, form):
    stamps = np.array([*range(20), *range(26, 46)])
    scan, pictures, warnings = scanned(
        write(tmp_path / "a", sky(40), form, 60, stamps=list(stamps))
    )
    assert (len(pictures), warnings) == (40, ())
    assert scan.fps == pytest.approx(60, rel=0.01)
    assert scan.times() == pytest.approx(stamps / 60, abs=0.001)


def test_time_runs_on_where_timestamps_start_again(tmp_path):
    part = write(tmp_path / "part.ts", sky(10), TRANSPORT).read_bytes()
    (path := tmp_path / "joined.ts").write_bytes(part * 2)
    assert scanned(path)[0].times() == pytest.approx(np.arange(20) / 25)


def test_the_creation_time_comes_from_the_metadata(tmp_path):
    tags = {"creation_time": "2023-07-01T21:15:00Z"}
    dated = write(tmp_path / "a.mp4", sky(3), tags=tags)
    assert scanned(dated)[0].created == datetime(2023, 7, 1, 21, 15, tzinfo=UTC)
    assert scanned(write(tmp_path / "b.mp4", sky(3)))[0].created is None


@pytest.mark.parametrize("form", [MJPEG, RAW, H264, MATROSKA])
@pytest.mark.parametrize("into", [0, 0.5], ids=["between frames", "inside a frame"])
@pytest.mark.parametrize("most_pixels", [None, 5000])
def test_a_cut_file_gives_its_frames_so_far_and_a_warning(tmp_path, form, into, most_pixels):
    muxing = {"movflags": "frag_keyframe"} if form is H264 else {}
    path = write(tmp_path / "a", sky(40), form, muxing=muxing)
    position, size = packet_spans(path)[30]
    path.write_bytes(path.read_bytes()[: position + int(into * size)])
    _, pictures, warnings = scanned(path, most_pixels)
    assert len(pictures) in (30, 31)
    assert "cut short" in warnings[0]
    assert np.ptp(pictures.mean((1, 2))) < 1


def test_an_avi_that_was_never_closed_gets_a_warning(tmp_path):
    data = write(path := tmp_path / "a.avi", sky(10), MJPEG).read_bytes()
    path.write_bytes(b"RIFF" + bytes(4) + data[8 : data.rindex(b"idx1")])
    _, pictures, (warning,) = scanned(path)
    assert len(pictures) == 10
    assert "never closed" in warning


@pytest.mark.parametrize("claimed", [3, 99])
def test_a_wrong_count_in_the_header_is_no_damage(tmp_path, claimed):
    data = bytearray(write(path := tmp_path / "a.avi", sky(10), MJPEG).read_bytes())
    data[data.index(b"avih") + 24] = data[data.index(b"strh") + 40] = claimed
    path.write_bytes(data)
    _, pictures, warnings = scanned(path)
    assert (len(pictures), warnings) == (10, ())


@pytest.mark.parametrize("most_pixels", [None, 5000])
def test_reading_goes_on_past_a_ruined_frame(tmp_path, most_pixels):
    data = bytearray(write(path := tmp_path / "a.avi", storm(20, [15]), MJPEG).read_bytes())
    position, size = packet_spans(path)[8]
    data[position : position + size] = bytes(size)
    path.write_bytes(data)
    _, pictures, (warning,) = scanned(path, most_pixels)
    assert (len(pictures), pictures.mean((1, 2)).argmax()) == (19, 14)
    assert "near frame 8" in warning


@pytest.mark.parametrize("form", [H264, MJPEG, XVID, RAW, MATROSKA, TRANSPORT])
def test_random_damage_gives_pictures_or_a_refusal(tmp_path, form):
    whole = write(path := tmp_path / "a", storm(12, [5], (96, 64)), form).read_bytes()
    rng, read = np.random.default_rng(0), 0
    for _ in range(25):
        data = np.frombuffer(whole, np.uint8).copy()
        data[rng.integers(len(data), size=12)] = rng.integers(256, size=12)
        path.write_bytes(data.tobytes())
        with contextlib.suppress(VideoError):
            scan, pictures, _ = scanned(path, 2000)
            assert len(pictures) == len(scan.index()) == len(scan.times())
            read += 1
    assert read


def test_a_video_over_the_limit_is_refused_before_it_is_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr(scanning, "MAX_FRAMES", 7)
    assert len(scanned(write(tmp_path / "a.mp4", sky(7)))[1]) == 7
    with pytest.raises(VideoError, match="more than 7 frames"):
        scan_video(write(tmp_path / "b.mp4", sky(8))).__enter__()


def test_so_is_a_bare_stream_when_it_passes_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(scanning, "MAX_FRAMES", 7)
    with pytest.raises(VideoError, match="more than 7 frames"):
        scanned(write(tmp_path / "a.h264", sky(8), replace(H264, container="h264")))
