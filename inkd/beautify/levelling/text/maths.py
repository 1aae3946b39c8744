"""Mathematics among words: equals signs, fractions, exponents and indices."""

from itertools import combinations

from inkd.beautify.layout import Box

# Heights above the baseline.
EXPONENT_FOOT, EXPONENT_TOP = 0.55, 1.4
INDEX_FOOT, INDEX_TOP = -0.2, 0.7
TALLEST_SCRIPT = 1.35
# Further along a word, the baseline may have drifted as far as a script stands off it.
SCRIPT_REACH = 6.0


def is_script(box: Box, bodies: list[Box], baseline_mm: float | None, height_mm: float) -> bool:
    """Whether a stroke of a word is an exponent, an index or a comma."""
    first = bodies[0]
    if not first.left + 0.5 * height_mm < box.left < first.left + SCRIPT_REACH * height_mm:
        return False
    if baseline_mm is None:
        # The first letter may be a descender, beside which every small letter looks raised.
        if box.top > first.top - 0.15 * height_mm and box.bottom < first.bottom:
            return False
        baseline_mm = first.bottom
    foot, top = (baseline_mm - box.bottom) / height_mm, (baseline_mm - box.top) / height_mm
    if top - foot > TALLEST_SCRIPT:
        return False
    if foot > EXPONENT_FOOT and top > EXPONENT_TOP:
        return box.bottom < first.bottom - EXPONENT_FOOT * height_mm
    return foot < INDEX_FOOT and top < INDEX_TOP and box.top > first.top + 0.35 * height_mm


def is_formula(flats: list[Box], bodies: list[Box], height_mm: float) -> bool:
    for first, second in combinations(flats[-12:], 2):
        pair = first.joined(second)
        is_equals = _overlap(first, second) > 0.6 and pair.height < height_mm
        if is_equals and all(_overlap(pair, body) < 0.3 or _apart(pair, body) for body in bodies):
            return True
    for bar in flats:
        stacked = [body for body in bodies if _overlap(bar, body) > 0.6 and _apart(bar, body)]
        if {body.top < bar.top for body in stacked} == {True, False}:
            return True
    return False


def _overlap(first: Box, second: Box) -> float:
    """The share of the narrower box that lies above or below the other."""
    shared_mm = min(first.right, second.right) - max(first.left, second.left)
    return (shared_mm + 1e-6) / (min(first.width, second.width) + 1e-6)


def _apart(first: Box, second: Box) -> bool:
    return first.bottom < second.top or second.bottom < first.top
