"""The names that devices give themselves."""


def printable(name: str) -> str:
    """A device chooses its own name, which must stay one line, and harmless on a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in name).strip()
