"""A file that names an address never makes a reader connect to it."""

import socket
import threading
from contextlib import suppress

import pytest

from labeling.media.image import ImageError, load_image
from labeling.media.video import VideoError, open_video
from labeling.media.xml import XmlError, read_xml

TEXTS = {
    "a.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}/a.ts\n#EXT-X-ENDLIST\n",
    "a.ffconcat": "ffconcat version 1.0\nfile '{}/a.ts'\n",
    "a.mpd": '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"><Period>'
    '<AdaptationSet mimeType="video/mp4"><Representation id="1"><BaseURL>{}/a.mp4</BaseURL>'
    "</Representation></AdaptationSet></Period></MPD>",
    "a.svg": '<svg xmlns="http://www.w3.org/2000/svg"><image href="{}/a.png"/></svg>',
    "a.xml": '<!DOCTYPE a SYSTEM "{0}/a.dtd" [<!ENTITY e SYSTEM "{0}/e">]><a>&e;</a>',
}


@pytest.mark.parametrize("name", TEXTS)
def test_nothing_is_fetched(tmp_path, name):
    callers = []
    with socket.create_server(("127.0.0.1", 0)) as server:

        def hang_up():
            with server.accept()[0] as caller:
                callers.append(caller.recv(100))

        (listener := threading.Thread(target=hang_up, daemon=True)).start()
        (path := tmp_path / name).write_text(
            TEXTS[name].format(f"http://127.0.0.1:{server.getsockname()[1]}")
        )
        with pytest.raises(VideoError), open_video(path):
            pass
        with pytest.raises(ImageError):
            load_image(path)
        with suppress(XmlError):
            read_xml(path)
        with socket.create_connection(server.getsockname()) as own:
            own.sendall(b"the test")
        listener.join()
    assert callers == [b"the test"]
