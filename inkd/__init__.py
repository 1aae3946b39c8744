"""Neater handwriting in the writer's own hand.

    ink = inkd.read("notes.csv")
    inkd.write(inkd.neaten(ink), "neat.svg")

Each function raises InkError for a bad file or value. docs/commands.md lists them.
"""

from inkd.api.ink import forget_writer, learn, neaten, plot, read, render, write
from inkd.api.making import compose, restyle, restyle_styles, skeleton, trace, vary
from inkd.api.study import (
    add_to_library,
    enroll,
    find,
    forget_hand,
    hands,
    identify,
    remove_from_library,
    style_of,
    verify,
)
from inkd_protocols.errors import InkError

__all__ = [
    "InkError",
    "add_to_library",
    "compose",
    "enroll",
    "find",
    "forget_hand",
    "forget_writer",
    "hands",
    "identify",
    "learn",
    "neaten",
    "plot",
    "read",
    "remove_from_library",
    "render",
    "restyle",
    "restyle_styles",
    "skeleton",
    "style_of",
    "trace",
    "vary",
    "verify",
    "write",
]
