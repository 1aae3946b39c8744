"""Text laid out on a page, line by line, and written in time."""

import math
from collections.abc import Iterator

import numpy as np

from inkd.pipeline.synthetic.curves import Curve
from inkd.pipeline.synthetic.letters import LETTERS
from inkd.pipeline.synthetic.movement import move_along
from inkd.pipeline.synthetic.noise import MotorNoise
from inkd.pipeline.synthetic.words import Word, shape_word
from inkd_protocols.ink import Ink, InkError, Stroke, T

# In x-heights.
_MARGIN = 4.5
_FIRST_BASELINE = 6.0
_LINE_PITCH = 3.4
_WORD_GAP = 1.0
_NARROWEST_PAGE = 2 * _MARGIN + 3

_MAX_SLOPPINESS = 5.0
_LONGEST_LIFT_IN_WORD_S = 0.3
_PAUSE_BETWEEN_WORDS_S = 0.28


def write_text(
    text: str,
    *,
    seed: int = 0,
    sloppiness: float = 1.0,
    page_width_mm: float = 297.0,
    x_height_mm: float = 4.0,
) -> Ink:
    """Handwrites `text` from the top of a page, which is as long as the text needs.

    Sloppiness 0 gives the clean letters, 1 a hurried hand and 2 a scrawl. The same arguments give
    the same ink, and neither seed nor sloppiness changes the number or the order of the strokes,
    unless a word is too long for a line.
    """
    _check(text, sloppiness, page_width_mm, x_height_mm)
    noise = MotorNoise(seed, sloppiness)
    ink: Ink = []
    pen = 0j
    for word in _lay_out(text, page_width_mm / x_height_mm, noise):
        pause_s = _PAUSE_BETWEEN_WORDS_S * math.exp(noise.slip(0.2))
        for curve in word:
            lift_s = (0.04 + 0.06 * math.sqrt(abs(curve[0] - pen))) * math.exp(noise.slip(0.12))
            if not pause_s:
                lift_s = min(lift_s, _LONGEST_LIFT_IN_WORD_S)
            start_s = ink[-1].samples[-1, T] + pause_s + lift_s if ink else 0.0
            ink.append(Stroke(move_along(curve * x_height_mm, start_s, x_height_mm, noise)))
            pen, pause_s = curve[-1], 0.0
    return ink


def _check(text: str, sloppiness: float, page_width_mm: float, x_height_mm: float) -> None:
    for character in text:
        if character not in LETTERS and not character.isspace():
            raise InkError(f"the synthetic writer has no letter for {character!r}")
    if not 0 <= sloppiness <= _MAX_SLOPPINESS:
        raise InkError(f"sloppiness must be from 0 to {_MAX_SLOPPINESS:g}, not {sloppiness}")
    if not 0 < x_height_mm * _NARROWEST_PAGE <= page_width_mm < math.inf:
        raise InkError(
            f"cannot write with an x-height of {x_height_mm} mm on a page {page_width_mm} mm wide"
        )


def _lay_out(text: str, page_width: float, noise: MotorNoise) -> Iterator[list[Curve]]:
    """The curves of each word, in x-heights on the page with y down."""
    across = np.linspace(0.0, page_width, 200)
    baseline = _FIRST_BASELINE
    slope = 0.0
    for paragraph in text.splitlines():
        for line in _wrap(paragraph, page_width - 2 * _MARGIN, noise):
            # A writer follows the line above, so neighbouring lines slope alike.
            slope = 0.6 * slope + noise.slip(0.007)
            level = baseline + slope * (across - _MARGIN) + noise.wander(across, 0.13, period=24)
            for x, word in line:
                origin = complex(_MARGIN + x, noise.slip(0.07))
                curves = [origin + curve.conj() for curve in word.curves]
                yield [curve + 1j * np.interp(curve.real, across, level) for curve in curves]
            baseline += _LINE_PITCH + noise.slip(0.16)


def _wrap(paragraph: str, width: float, noise: MotorNoise) -> Iterator[list[tuple[float, Word]]]:
    """Lines of words, each with its distance from the margin. An empty paragraph is one line."""
    line: list[tuple[float, Word]] = []
    x = noise.slip(0.4)
    for text in paragraph.split():
        for piece in _pieces_that_fit(text, width):
            word = shape_word(piece, noise)
            if line and x + word.width > width:
                yield line
                line, x = [], noise.slip(0.4)
            line.append((x, word))
            x += word.width + _WORD_GAP * math.exp(noise.slip(0.22))
    yield line


def _pieces_that_fit(word: str, width: float) -> Iterator[str]:
    start, used = 0, 0.0
    for end, character in enumerate(word):
        # The slack is for a piece that comes out larger than it was meant.
        advance = 1.25 * LETTERS[character].advance
        if used + advance > width:
            yield word[start:end]
            start, used = end, 0.0
        used += advance
    yield word[start:]
