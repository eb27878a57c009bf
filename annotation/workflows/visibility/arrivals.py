"""Reading the files of an import, and working out whose and when each is. No database."""

import re
import shutil
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from annotation.core.assets import Original, as_text, keep, whole_path
from annotation.core.workflow import Outcome
from annotation.core.zips import Namer
from annotation.workflows.stills import read_still
from labeling.media.folders import Found
from labeling.media.image import ImageError, is_image_candidate
from labeling.visibility.compass import azimuth_of
from labeling.visibility.field_map import FieldMap
from labeling.visibility.observation import read_observation
from labeling.visibility.records import Observation, VisibilityError


@dataclass(frozen=True)
class PictureFile:
    file: str
    place: str  # its whole path, by which XML and tables refer to it
    original: Original
    size: tuple[int, int]


@dataclass(frozen=True)
class ObservationFile:
    file: str
    original: Original
    observation: Observation


def is_xml(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".xml" and not Path(path).name.startswith(".")


def is_wanted(path: Path) -> bool:
    return is_xml(path) or is_image_candidate(path)


def place_of(path: Path) -> str:
    return as_text(whole_path(path))


def read(
    found: Found, field_map: FieldMap | None, name: Namer | None
) -> PictureFile | ObservationFile | Outcome:
    path = Path(found.path)
    try:
        if is_xml(path):
            observation = read_observation(path, field_map)
            # A copy is kept, since it is the record of what the station said.
            source = keep(path, name(found.path) if name else place_of(path), shutil.copyfile)
            return ObservationFile(found.path, source, observation)
        seen, original = read_still(found.path, name)
    except (ImageError, VisibilityError) as error:
        return Outcome(found.path, error=str(error))
    return PictureFile(found.path, place_of(path), original, (seen.width, seen.height))


def picture_named(xml: str, image: str) -> Path:
    """Where an observation's picture is. It cannot lie outside the observation's folder."""
    folder = Path(xml).parent.resolve()
    path = folder / image.replace("\\", "/")
    if not path.parent.resolve().is_relative_to(folder) or path.name in ("", ".."):
        raise VisibilityError(f"its picture {image} lies outside its folder")
    if not path.exists() and path.parent.is_dir():
        # Names typed on Windows get the letter case wrong.
        alike = [
            one for one in path.parent.iterdir() if one.name.casefold() == path.name.casefold()
        ]
        path = alike[0] if len(alike) == 1 else path
    # An XML file that lands in a watch folder must not be able to have any file read.
    if not path.resolve().is_relative_to(folder):
        raise VisibilityError(f"its picture {image} is a link that leads outside its folder")
    return path


def direction_in(path: Path, names: list[str]) -> str:
    """A view's name or a compass point, as a word of the file's name or as its folder."""
    known = {name.casefold(): name for name in names}
    words = re.findall(r"[^\W_]+", path.stem)
    # In north_east.jpg the two words go together.
    pairs = [f"{a}{b}" for a, b in pairwise(words) if min(len(a), len(b)) > 3]
    for word in (*pairs, *reversed(words), path.parent.name):
        if word.casefold() in known:
            return known[word.casefold()]
        if word.isalpha() and azimuth_of(word) is not None:
            return word
    return ""
