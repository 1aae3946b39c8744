"""What is fuzzed. Each module in `AREAS` has `TARGETS`, a `Target` by name."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

AREAS = ("tablets", "robots", "files", "messages")


class Target(NamedTuple):
    run: Callable[[bytes], object]
    """Swallows the refusals that the parser promises, and asserts what must hold otherwise."""
    seeds: Callable[[], Iterable[bytes]]
    max_bytes: int = 4096
