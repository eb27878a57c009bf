import os
import wave
from pathlib import Path

import pytest
from PIL import Image

from labeling.media import video
from labeling.media.video import VideoError, is_video_candidate, open_video
from tests.labeling.footage import H264, MJPEG, Format, as_bytes, sky, write


def cause(path: Path) -> str:
    with pytest.raises(VideoError) as refusal, open_video(path):
        pass
    assert path.name not in str(refusal.value)
    return str(refusal.value)


@pytest.mark.parametrize(
    ("content", "words"), [(b"", "empty"), (b"The camera faces north.\n" * 50, "not a video")]
)
def test_a_file_named_as_a_video_is_refused_with_its_cause(tmp_path, content, words):
    (path := tmp_path / "night.avi").write_bytes(content)
    assert is_video_candidate(path)
    assert words in cause(path)


def test_an_mp4_that_was_never_closed_is_refused(tmp_path):
    data = write(path := tmp_path / "night.mp4", sky(5)).read_bytes()
    path.write_bytes(data[: data.rindex(b"moov") - 4])
    assert "index is missing" in cause(path)


def test_sound_alone_is_refused(tmp_path):
    with wave.open(str(path := tmp_path / "thunder.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    assert not is_video_candidate(path)
    assert "no video stream" in cause(path)


def test_a_missing_file_and_a_pipe_are_refused(tmp_path):
    assert "cannot open" in cause(tmp_path / "gone.avi")
    os.mkfifo(pipe := tmp_path / "live.avi")
    assert "not an ordinary file" in cause(pipe)


@pytest.mark.parametrize("name", ["list.m3u8", "list.avi"])
@pytest.mark.parametrize(
    "text",
    [
        "ffconcat version 1.0\nfile part.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{part}\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_refused_though_its_parts_are_there(tmp_path, monkeypatch, name, text):
    monkeypatch.chdir(tmp_path)
    part = write(tmp_path / "part.ts", sky(5), Format("mpegts", "libx264"))
    (path := tmp_path / name).write_text(text.format(part=part))
    assert is_video_candidate(path)
    assert "playlist" in cause(path)


@pytest.mark.parametrize(
    "name", ["concat:a|b", "pipe:0", "%03d.jpg", "éclair 雷.txt", "-", "\udcff"]
)
def test_a_video_is_known_by_its_content_whatever_its_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "video", sky(5), MJPEG).rename(name)
    assert is_video_candidate(Path(name))
    with open_video(Path(name)) as opened:
        assert opened.stream.codec_context.width == 320


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "bmp", "webp", "gif"])
def test_a_still_image_is_not_a_video(tmp_path, suffix):
    Image.fromarray(as_bytes(sky(1))[0]).save(path := tmp_path / f"sprite.{suffix}")
    assert not is_video_candidate(path)
    assert "still image" in cause(path)


def test_other_files_in_a_folder_are_passed_over(tmp_path):
    (tmp_path / "labels.csv").write_text("file,label\na.avi,Clear\n" * 50)
    (tmp_path / "truth.json").write_text('{"a.avi": {"flashes": []}}')
    (tmp_path / "notes.txt").write_text("Moved to the roof.\n" * 500)
    (tmp_path / "Thumbs.db").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504))
    write(tmp_path / ".night.mp4", sky(5))
    assert not any(is_video_candidate(path) for path in tmp_path.iterdir())


@pytest.mark.parametrize("form", [H264, MJPEG])
def test_pictures_over_the_limit_are_refused(tmp_path, monkeypatch, form):
    monkeypatch.setattr(video, "MAX_PIXELS", 320 * 240 - 1)
    assert "larger than" in cause(write(tmp_path / "night", sky(5), form))
