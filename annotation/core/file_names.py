"""What a file's name says: when it was taken, and by a pattern also where."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError

DIGITS = {"Y": 4, "y": 2, "m": 2, "d": 2, "j": 3, "H": 2, "M": 2, "S": 2}
CODES = {code: rf"\d{{{width}}}" for code, width in DIGITS.items()}
CODES |= {"b": "[a-z]{3}", "f": r"\d{1,6}"}
WORDS = {"station": r"[^\W_]+", "direction": r"[^\W_]+"}
PLACEHOLDER = re.compile(r"(%.?|\{station\}|\{direction\})")

# Year first is the one order that cannot be misread, so it needs no pattern.
YEAR_FIRST = re.compile(
    r"(?<!\d)(?P<Y>(?:19|20)\d\d)[-_.]?(?:(?P<m>\d\d)|(?P<b>[a-z]{3}))[-_.]?"
    r"(?P<d>\d\d)[-_. T]{0,3}"
    r"(?P<H>\d\d)[-_.:h]?(?P<M>\d\d)(?:[-_.:m]?(?P<S>\d\d)(?:\.?(?P<f>\d{3}))?)?(?!\d)",
    re.IGNORECASE,
)
SAYS_UTC = re.compile(r"(?:Z|[-_ ]?UTC?)(?![a-z+])", re.IGNORECASE)


def time_in(name: str, pattern: str, zone: str) -> datetime | None:
    """The time in `name`, which the pattern may match anywhere. None if it holds no real date."""
    match = (_compile(pattern) if pattern else YEAR_FIRST).search(name)
    if match is None:
        return None
    parts = {f"%{code}": text for code, text in match.groupdict().items() if text and code in CODES}
    clock = UTC if SAYS_UTC.match(name, match.end()) else ZoneInfo(zone)
    try:
        local = datetime.strptime(" ".join(parts.values()), " ".join(parts)).replace(tzinfo=clock)
        return local.astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def words_in(name: str, pattern: str) -> dict[str, str]:
    """What stands in `name` at the pattern's {station} and {direction}."""
    match = _compile(pattern).search(name) if pattern else None
    return {key: text for key, text in match.groupdict().items() if key in WORDS} if match else {}


def _compile(pattern: str) -> re.Pattern[str]:
    # Splitting on a group leaves the literal text at even places and the codes at odd ones.
    pieces = PLACEHOLDER.split(pattern)
    return re.compile(
        "".join(
            f"(?P<{(key := piece.strip('%{}'))}>{(CODES | WORDS)[key]})"
            if place % 2
            else re.escape(piece)
            for place, piece in enumerate(pieces)
        ),
        re.IGNORECASE,
    )


def validate_pattern(pattern: str) -> None:
    codes = [piece.strip("%{}") for piece in PLACEHOLDER.findall(pattern)]
    used = set(codes)
    if unknown := sorted(used - CODES.keys() - WORDS.keys()):
        known = " ".join(f"%{code}" for code in CODES)
        raise ValidationError(f"%{unknown[0]} is not a code. Use {known}.")
    if len(codes) > len(used):
        raise ValidationError("Use each code once.")
    if not (used & {"Y", "y"} and ("j" in used or ("d" in used and used & {"m", "b"}))):
        raise ValidationError("The pattern needs a year, a month and a day, as in %d-%m-%Y_%H%M%S.")


def validate_zone(zone: str) -> None:
    try:
        ZoneInfo(zone)
    except (KeyError, ValueError, OSError):
        raise ValidationError(
            f"{zone} is not a time zone. Use a name like Asia/Shanghai."
        ) from None
