"""Refusing a name that is not known, with the one that was probably meant."""

import difflib
import reprlib
from collections.abc import Collection

from inkd_protocols.errors import InkError


def check_known(name: object, known: Collection[str], what: str = "setting") -> None:
    if name in known:
        return
    close = difflib.get_close_matches(str(name)[:64], known, n=1)
    hint = f"did you mean {close[0]}?" if close else f"there are {', '.join(sorted(known))}"
    raise InkError(f"unknown {what} {reprlib.repr(name)}: {hint}")
