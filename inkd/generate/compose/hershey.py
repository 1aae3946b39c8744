"""Latin words in Hershey's single-line script, joined up as a hand would join them.

Letters are in the font's units: y is down, capitals reach from -12 to the baseline at 9, and small
letters from 0. Words are in character heights.
"""

import functools
import unicodedata
from typing import Any, NamedTuple

import numpy as np
from HersheyFonts import HersheyFonts
from scipy.ndimage import gaussian_filter1d

from inkd.generate.compose.accents import ABOVE, BELOW, BUILT, SPELLED
from inkd.glyphs.strokes.paths import along, between, evenly, unit
from inkd_protocols.ink import Rows

UNITS = 30.0  # in a character's height
_BASELINE = 9.0
_SLANT = 0.3
_JOIN = 1.6  # ends this near are one line
_RETRACE = 0.7  # a line that starts this near the last stem is reached back along it
_CORNER = 0.3  # the cosine of a turn that stays sharp
_STEP = 0.4
_HAIRLINE, _SHADE = 0.4, 0.42  # radii: of any line, and what a downstroke adds


class Letter(NamedTuple):
    body: list[Rows]
    late: list[Rows]  # dots, bars and accents, which wait until the word is written
    advance: float


def can_write(character: str) -> bool:
    return all(_letter(each, False) for each in _spelled(character))


def length_of(word: str) -> float:
    return sum(letter.advance for letter in _letters(word)) / UNITS


def written(word: str) -> list[Rows]:
    """Rows of x, y and radius, from x = 0, with the baseline at y = 0."""
    lines: list[Rows] = []
    late: list[Rows] = []
    left = 0.0
    for letter in _letters(word):
        corner = np.array([left, -_BASELINE])
        for path in (path + corner for path in letter.body):
            if lines and np.hypot(*(path[0] - lines[-1][-1])) < _JOIN:
                lines[-1] = np.vstack([lines[-1][:-1], path])
            elif lines and between(path[0], evenly(lines[-1][-2:], 30)).min() < _RETRACE:
                lines[-1] = np.vstack([lines[-1], path])
            else:
                lines.append(path)
        late += [path + corner for path in letter.late]
        left += letter.advance
    return [_shaded(curve_through(line, _STEP)) / UNITS for line in lines + late]


def curve_through(points: Rows, step: float) -> Rows:
    """A smooth line that keeps its corners, with any further columns carried along."""
    points = points[np.r_[True, np.diff(along(points)) > 1e-6]]
    if len(points) < 2:
        return points[[0, 0]]
    distances = along(points)
    slopes = np.gradient(points, distances, axis=0)
    headings = unit(np.diff(points[:, :2], axis=0))
    slopes[1:-1][(headings[1:] * headings[:-1]).sum(axis=1) < _CORNER] = 0
    # Hermite's cubics. scipy.interpolate takes longer to import than a page takes to write.
    spans = np.diff(distances)
    counts = (spans / step).astype(int) + 1
    n = np.repeat(np.arange(len(spans)), counts)
    t = (1 + (np.arange(1, len(n) + 1) - counts.cumsum()[n]) / counts[n])[:, None]
    chord, span = points[n + 1] - points[n], spans[n, None]
    bow = (1 - t) * (span * slopes[n] - chord) - t * (span * slopes[n + 1] - chord)
    return np.vstack([points[:1], points[n] + t * chord + t * (1 - t) * bow])


def _shaded(line: Rows) -> Rows:
    """A pointed pen swells as it is pulled down."""
    downwards = unit(np.gradient(line, axis=0)) @ np.array([-_SLANT, 1.0])
    swell = gaussian_filter1d(downwards.clip(0, 1) ** 2, 3, mode="constant")
    is_dot = np.ptp(line, axis=0).max() < 2.5
    return np.column_stack([line, _HAIRLINE + _SHADE * np.maximum(swell, 0.7 * is_dot)])


def _letters(word: str) -> list[Letter]:
    # Script capitals cannot be read side by side, as in a postcode.
    is_printed = word.isupper() and sum(map(str.isalnum, word)) > 1 and "." not in word
    found = (_letter(each, is_printed) for character in word for each in _spelled(character))
    return [letter for letter in found if letter]


def _spelled(character: str) -> str:
    if character in SPELLED or character in BUILT:
        return SPELLED.get(character, character)
    return unicodedata.normalize("NFKC", character).replace("\N{FRACTION SLASH}", "/")


@functools.cache
def _glyphs(name: str) -> dict[str, Any]:
    glyphs: dict[str, Any] = HersheyFonts(load_default_font=name).all_glyphs
    return glyphs


@functools.cache
def _letter(character: str, is_printed: bool) -> Letter | None:
    base, *accents = list(unicodedata.normalize("NFD", character))
    if base in BUILT:
        bases, added, advance = BUILT[base]
        letter = _side_by_side([_plain(each, is_printed) for each in bases])
        paths = [np.reshape(path, (-1, 2)).astype(float) for path in added]
        body, late = (letter.body, letter.late + paths) if bases else (paths, [])
        letter = Letter(body, late, letter.advance + advance)
    elif "!" <= base <= "~":
        letter = _plain(base, is_printed)
    else:
        return None
    if base in "ij" and any(accent in ABOVE for accent in accents):
        letter = letter._replace(late=[])
    for accent in accents:
        if accent not in ABOVE and accent not in BELOW:
            return None
        letter = letter._replace(late=letter.late + _accent(letter, base, accent))
    return letter


def _plain(character: str, is_printed: bool) -> Letter:
    is_script = character.isalpha() and not is_printed
    glyph = _glyphs("cursive" if is_script else "futural")[character]
    paths = [np.array(path, float) - (glyph.left_offset, 0) for path in glyph.strokes]
    if not is_script:  # upright, and too large beside the script
        narrow = 0.6 if character == "-" else 0.82
        left = -4 if character == '"' else -1  # or it leans on the next tall letter
        lean = np.array([[narrow, 0], [-_SLANT * 0.88, 0.88]])
        paths = [(path - (0, _BASELINE)) @ lean + (left, _BASELINE) for path in paths]
        return Letter(paths, [], glyph.char_width * narrow)
    late = {"i": 0, "j": 0, "t": 2}.get(character)
    body = [path for number, path in enumerate(paths) if number != late]
    return Letter(body, [] if late is None else [paths[late]], glyph.char_width)


def _side_by_side(letters: list[Letter]) -> Letter:
    body: list[Rows] = []
    late: list[Rows] = []
    left = 0.0
    for letter in letters:
        left -= 3.0 * bool(body)  # a ligature's halves touch
        body += [path + np.array([left, 0]) for path in letter.body]
        late += [path + np.array([left, 0]) for path in letter.late]
        left += letter.advance
    return Letter(body, late, left)


def _accent(letter: Letter, base: str, accent: str) -> list[Rows]:
    points = np.concatenate(letter.body)
    if accent == "\N{COMBINING CARON}" and base in "dltL":  # an apostrophe, beside a tall stem
        accent, place = "\N{COMBINING COMMA BELOW}", (points[points[:, 1] < -8, 0].max() + 3, -15.0)
    elif accent in BELOW:
        foot = points[abs(points[:, 1] - _BASELINE) < 1.5, 0]
        middle = float(np.median(foot)) if len(foot) else letter.advance / 2
        is_hook = accent == "\N{COMBINING OGONEK}" and len(foot)
        place = (foot.max() - 1 if is_hook else middle, max(points[:, 1].max(), _BASELINE))
    else:
        top = np.concatenate(letter.body + letter.late)[:, 1].min()
        head = points[points[:, 1] < points[:, 1].min() + 2.5, 0]
        place = ((head.min() + head.max()) / 2 + _SLANT * (points[:, 1].min() - top + 3), top)
    paths = (np.reshape(path, (-1, 2)) for path in (ABOVE | BELOW)[accent])
    return [path @ np.array([[1, 0], [-_SLANT, 1]]) + place for path in paths]
