"""What tablets do not say about themselves, or say wrongly: inkd's own list, then the user's."""

import difflib
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, get_args

from inkd_drivers.tablets.errors import TabletError

VendorModeName = Literal["uclogic", "xp-pen", "veikk", "none"]


@dataclass(frozen=True, slots=True)
class Quirk:
    size_mm: tuple[float, float] | None = None
    max_position: tuple[int, int] | None = None
    max_pressure: int | None = None
    vendor_mode: VendorModeName = "none"


def quirk_for(vendor: int, product: int, name: str) -> Quirk:
    facts: dict[str, Any] = {}
    for entry in _built_in + _from_user:
        is_its_id = fnmatchcase(f"{vendor:04x}:{product:04x}", entry.get("usb_id", "*").lower())
        if is_its_id and fnmatchcase(name.lower(), entry.get("name", "*").lower()):
            facts |= {key: value for key, value in entry.items() if key not in _MATCHED_ON}
    return Quirk(**facts)


def use_quirks_file(path: Path | None) -> None:
    """Makes this the user's list, for every tablet that is opened from now on."""
    _from_user[:] = _read(path) if path else []


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 < value < 2**32


def _is_length(value: Any) -> bool:
    return type(value) in (int, float) and 1 <= value <= 10_000


def _is_pair(is_one: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and len(value) == 2 and all(map(is_one, value))


def _is_usb_id(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"(?i)[\da-f]{4}:([\da-f]{4}|\*)", value))


_MATCHED_ON = ("usb_id", "name")
_KEYS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "usb_id": (_is_usb_id, 'like "256c:006d" or "256c:*"'),
    "name": (lambda value: isinstance(value, str), 'text, like "*HS610*"'),
    "size_mm": (_is_pair(_is_length), "a width and a height from 1 to 10000, like [254, 158.75]"),
    "max_position": (_is_pair(_is_count), "two whole numbers above 0, like [50800, 31750]"),
    "max_pressure": (_is_count, "a whole number above 0, like 8191"),
    "vendor_mode": (
        lambda value: value in get_args(VendorModeName),
        "one of " + ", ".join(get_args(VendorModeName)),
    ),
}


def _read(path: Path) -> list[dict[str, Any]]:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8"))
    except OSError as error:
        raise TabletError(f"{path}: cannot be read: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise TabletError(f"{path}: is not TOML: {error}") from error
    entries = document.pop("tablet", [])
    if document or not (isinstance(entries, list) and all(type(e) is dict for e in entries)):
        raise TabletError(f"{path}: each entry must begin with the line [[tablet]]")
    return [_checked(entry, f"{path}: tablet {n}") for n, entry in enumerate(entries, 1)]


def _checked(entry: dict[str, Any], where: str) -> dict[str, Any]:
    for key, value in entry.items():
        if key not in _KEYS:
            close = difflib.get_close_matches(key[:64], _KEYS, n=1)
            hint = f"did you mean {close[0]!r}?" if close else "the keys are " + ", ".join(_KEYS)
            raise TabletError(f"{where}: unknown key {key[:64]!r}; {hint}")
        is_valid, expected = _KEYS[key]
        if not is_valid(value):
            raise TabletError(f"{where}: {key} must be {expected}")
    if "vendor_mode" in entry and "name" in entry:
        raise TabletError(f"{where}: vendor_mode goes by usb_id alone; leave out name")
    if entry.keys().isdisjoint(_MATCHED_ON):
        raise TabletError(f"{where}: say which tablet it is for, with usb_id or name")
    return {key: tuple(value) if type(value) is list else value for key, value in entry.items()}


_built_in = _read(Path(__file__).with_name("quirks.toml"))
_from_user: list[dict[str, Any]] = []
