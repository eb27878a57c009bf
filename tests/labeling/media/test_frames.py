from dataclasses import replace

import av
import numpy as np
import pytest

from labeling.media.decoding import Decoder
from labeling.media.frames import read_frames
from labeling.media.scan import scan_video
from labeling.media.video import VideoError
from tests.labeling.footage import FINE, H264, MJPEG, RAW, X264, XVID, Format, sky, write

FRAMES = 60
OPEN_GROUPS = X264 | {"x264-params": "open-gop=1:b-adapt=0:scenecut=0"}
MPEG2 = FINE | {"g": "12", "bf": "2"}
SEEKABLE = {
    "h264": H264,
    "open groups": replace(H264, options=OPEN_GROUPS),
    "h264 in avi": replace(H264, container="avi"),
    "matroska": replace(H264, container="matroska"),
    "transport stream": replace(H264, container="mpegts"),
    "flash": replace(H264, container="flv"),
    "bare h264": replace(H264, container="h264"),
    "bare mjpeg": replace(MJPEG, container="mjpeg"),
    "mjpeg": MJPEG,
    "xvid": XVID,
    "raw": RAW,
    "bottom-up": Format("avi", "rawvideo", "bgr24"),
}
OTHERS = {
    "program stream": Format("mpeg", "mpeg2video", options=MPEG2),
    "bare mpeg2": Format("mpeg2video", "mpeg2video", options=MPEG2),
    "windows media": Format("asf", "wmv2", options=FINE),
    "gif": Format("gif", "gif", "gray"),
    "y4m": Format("yuv4mpegpipe", "rawvideo"),
    "intra refresh": replace(H264, options=X264 | {"intra-refresh": "1"}),
}


def indexed(path, form, **options):
    """A video in which no two frames are alike, and its index."""
    light = sky(FRAMES, (96, 64))
    for number, picture in enumerate(light):
        picture[:20, number : number + 9] = 200
    with scan_video(write(path, light, form, **options), 2000) as scan:
        assert sum(1 for _ in scan.pictures()) == FRAMES
        return scan.index()


def decoded(path):
    with av.open(path) as container:
        return [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]


@pytest.mark.parametrize("name", SEEKABLE | OTHERS)
def test_a_frame_is_the_nth_picture_of_a_sequential_decode(tmp_path, name):
    index = indexed(path := tmp_path / "video", (SEEKABLE | OTHERS)[name])
    pictures = decoded(path)
    for numbers in ([0], [11], [12], [23, 24, 25], [59], [47, 3, 35, 3], range(FRAMES)):
        got = list(read_frames(path, numbers, index))
        assert [number for number, _ in got] == sorted(set(numbers))
        assert all(np.array_equal(picture, pictures[number]) for number, picture in got)


@pytest.mark.parametrize("name", SEEKABLE)
def test_a_late_frame_is_reached_without_decoding_the_rest(tmp_path, monkeypatch, name):
    index = indexed(path := tmp_path / "video", SEEKABLE[name])
    packets, decode = [], Decoder._decode
    monkeypatch.setattr(Decoder, "_decode", lambda *args: packets.append(1) or decode(*args))
    assert len(list(read_frames(path, [55], index))) == 1
    assert len(packets) < 24


def test_a_seek_that_lands_wrong_falls_back_to_decoding_in_order(tmp_path):
    index = indexed(path := tmp_path / "video", H264)
    misleading = replace(index, key_stamps=np.full_like(index.key_stamps, index.key_stamps[-1] * 2))
    ((_, picture),) = read_frames(path, [30], misleading)
    assert np.array_equal(picture, decoded(path)[30])


def test_frames_are_turned_as_displayed(tmp_path):
    index = indexed(path := tmp_path / "video", H264, turn=90)
    ((_, picture),) = read_frames(path, [30], index)
    assert np.array_equal(picture, np.rot90(decoded(path)[30]))


@pytest.mark.parametrize("number", [-1, FRAMES])
def test_a_frame_that_is_not_there_is_refused(tmp_path, number):
    index = indexed(path := tmp_path / "video", MJPEG)
    with pytest.raises(VideoError, match=f"no frame {number}"):
        list(read_frames(path, [number], index))


def test_a_replaced_file_is_noticed(tmp_path):
    index = indexed(path := tmp_path / "video", MJPEG)
    write(path, sky(FRAMES, seed=1), MJPEG)
    with pytest.raises(VideoError, match="changed"):
        list(read_frames(path, [30], index))
