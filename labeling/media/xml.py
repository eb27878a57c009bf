"""The one XML reader. It expands no entity and opens nothing but the file."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException  # type: ignore[import-untyped, unused-ignore]
from defusedxml.ElementTree import DefusedXMLParser  # type: ignore[import-untyped, unused-ignore]

from labeling.media.text import TextError, read_text

MAX_BYTES = 4_000_000  # a minute-long UFOCapture record is a tenth of this
MAX_DEPTH = 50
# Default attributes and namespaces are repeated on each element, so a small file can swell.
MAX_SWELLING = 10


class XmlError(Exception):
    """Why a file cannot be read as XML, in a user's words."""


def read_xml(path: str | Path) -> Element:
    """The root element, with namespaces dropped from all names."""
    try:
        # Decoded first, since the parser itself knows no multi-byte encoding such as Shift_JIS.
        text = read_text(path, MAX_BYTES).lstrip()
        parser = DefusedXMLParser(target=_BoundedBuilder())
        parser.feed(text)
        root: Element = parser.close()
    except TextError as error:
        raise XmlError(str(error)) from error
    except ParseError as error:
        cause = ErrorString(error.code)
        raise XmlError(f"line {error.position[0]}: it is not valid XML ({cause})") from error
    except DefusedXmlException as error:
        raise XmlError("it declares entities, which Skysift does not expand") from error
    return root


class _BoundedBuilder(TreeBuilder):
    def __init__(self) -> None:
        super().__init__()
        self._depth = self._characters = 0

    def start(self, tag: str, attributes: dict[str, str], /) -> Element:
        self._depth += 1
        self._characters += len(tag) + sum(map(len, (*attributes, *attributes.values())))
        if self._depth > MAX_DEPTH:
            raise XmlError(f"its elements are nested more than {MAX_DEPTH} deep")
        if self._characters > MAX_SWELLING * MAX_BYTES:
            raise XmlError(f"it expands to more than {MAX_SWELLING * MAX_BYTES // 10**6} MB")
        return super().start(_local(tag), {_local(key): text for key, text in attributes.items()})

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(_local(tag))


def _local(name: str) -> str:
    return name.rpartition("}")[2]
