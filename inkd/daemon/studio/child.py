"""The process that traces the library's characters, and restyles the page's."""

import functools
import logging
from typing import Any

import numpy as np

from inkd.daemon.child import answer_requests
from inkd.daemon.logs import log_to_stderr
from inkd.known import check_known
from inkd.pipeline.generated import generated_png
from inkd.pipeline.lessons import lesson, replay
from inkd.pipeline.restyling import restyled, styles
from inkd.pipeline.writing import Character, characters_of
from inkd_protocols.encoding import pack_rows
from inkd_protocols.ink import SAMPLE_COLUMNS, InkError, Stroke

PLOTTED_MM = 40.0  # the character's longer side


def _character(samples: tuple[bytes, ...]) -> Character:
    ink = [Stroke(np.frombuffer(packed).reshape(-1, SAMPLE_COLUMNS)) for packed in samples]
    return characters_of(ink)[0]


@functools.lru_cache(1)  # every viewer asks for the same one
def _pictures(samples: tuple[bytes, ...]) -> dict[str, object]:
    character = _character(samples)
    shown = [
        {
            "name": style.name,
            "chinese": style.chinese,
            "script": style.script,
            "source": style.source,
            "image": generated_png(restyled(character, style.name), f"restyled as {style.name}"),
        }
        for style in styles()
    ]
    return {"generated": True, "styles": shown}


def _strokes(samples: tuple[bytes, ...], style: str) -> dict[str, object]:
    """Of the very picture that was shown."""
    from inkd.pipeline.tracing import ink_of

    if not (ink := ink_of(restyled(_character(samples), style), PLOTTED_MM)):
        raise InkError("it is not made of strokes")
    rows = [np.column_stack([s.samples, w]) for s, w in zip(ink, ink.widths_mm, strict=True)]
    return {"points": pack_rows(np.concatenate(rows)), "counts": [len(each) for each in rows]}


def _answer(request: list[Any]) -> dict[str, object]:
    kind, fields = request
    refusal = "the character has left the library, or cannot be traced"
    try:
        if kind == "replay":
            return replay(**fields)
        if kind == "lesson":
            return lesson(**fields)
        samples, refusal = tuple(fields["samples"]), "the character cannot be restyled"
        if kind == "restyle":
            return _pictures(samples)
        names, refusal = [style.name for style in styles()], "there is no such style"
        check_known(fields["style"], names, "style")
        refusal = "the character cannot be traced"
        return _strokes(samples, fields["style"])
    except InkError as error:
        # It may name a file, so it is for the log alone.
        logging.getLogger("inkd").warning("A %s was refused: %s", kind, error)
        return {"refusal": refusal}


if __name__ == "__main__":
    log_to_stderr()
    answer_requests(_answer)
