"""The text of a small file, in whatever encoding it was saved."""

from pathlib import Path

from charset_normalizer import from_bytes


class TextError(Exception):
    """Why a file cannot be read as text, in a user's words."""


def read_text(path: str | Path, max_bytes: int, encodings: list[str] | None = None) -> str:
    try:
        with Path(path).open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise TextError(f"cannot read it: {error.strerror}") from error
    if len(data) > max_bytes:
        raise TextError(f"it is larger than {max_bytes // 10**6} MB")
    match = from_bytes(data, cp_isolation=encodings).best()
    if match is None or "\0" in (text := str(match)):
        raise TextError("it is not plain text in a known encoding: save it as UTF-8 text")
    if not text.strip():
        raise TextError("the file is empty")
    return text
