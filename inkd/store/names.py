"""Names that users choose, such as a writer's. They are text, and never part of a path."""

import reprlib
import unicodedata

from inkd_protocols.errors import InkError

MAX_NAME_LENGTH = 64
# Invisible, but part of the spelling in Persian and in Indic scripts.
_JOINERS = "\u200c\u200d"


def tidy_name(name: object) -> str:
    """The name as it is shown. Raises InkError for one that cannot be shown."""
    tidy = " ".join(unicodedata.normalize("NFC", name).split()) if isinstance(name, str) else ""
    visible = tidy.translate(dict.fromkeys(map(ord, _JOINERS)))
    if not (visible.strip() and len(tidy) <= MAX_NAME_LENGTH and visible.isprintable()):
        raise InkError(
            f"a writer's name is 1 to {MAX_NAME_LENGTH} printable characters, "
            f"not {reprlib.repr(name)}"
        )
    return tidy


def name_key(name: str) -> str:
    """The same whatever the letter case, the width, or the way that accents are encoded."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", tidy_name(name)).casefold())
