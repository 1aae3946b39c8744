import numpy as np
import pytest

from benchmarks.character_pages import (
    Page,
    by_glyph,
    compose,
    middle,
    overlaps,
    scatters,
    shifts_of,
    tears,
    write,
)
from benchmarks.characters import measure
from inkd.beautify.levelling.characters import CharacterLines
from tests.ink_makers import circle, stroke_of
from tests.shared_data import SHARED, needs_shared


def glyph(strokes):
    """Each stroke is its corners, as pairs of digits on a grid of 0 to 8."""
    corners = [[complex(int(x), int(y)) for x, y in s.split()] for s in strokes.split(",")]
    return [(np.array(points) - (4 + 4j)) / 8 for points in corners]


FIELD = glyph("00 08, 00 80 88, 40 48, 04 84, 08 88")  # 田
WOODS = glyph("02 32, 20 28, 22 06, 23 35, 42 82, 60 68, 62 46, 63 86")  # 林
BRIGHT = glyph("01 06, 01 31 36, 03 33, 06 36, 50 56 48, 50 80 88, 53 83, 55 85")  # 明
WORDS = glyph("30 41, 02 82, 23 63, 24 64, 26 28, 26 66 68, 28 68")  # 言
HUNDRED = glyph("00 80, 40 32, 22 28, 22 62 68, 25 65, 28 68")  # 百
RIVER = glyph("10 15 08, 41 46, 80 88")  # 川
THREE = glyph("10 70, 24 64, 08 88")  # 三
FULL_STOP = [circle(-0.3 + 0.35j, 0.12, 12)]
SMALL_TSU = glyph("05 44 56 28")
TEXT = [WOODS, FIELD, BRIGHT, HUNDRED, RIVER, WORDS, WOODS, THREE, BRIGHT, FIELD, WORDS, HUNDRED]

both_ways = pytest.mark.parametrize("is_column", [False, True], ids=["rows", "columns"])


def unsteady(is_column=False, seed=0, lines=(TEXT, TEXT, TEXT)):
    return compose(lines, np.random.default_rng(seed), pitch=1.45, is_column=is_column)


def row(glyphs, drift_mm=0.3):
    """Characters of 10 mm, each lower than the last."""
    places = complex(14, drift_mm) * np.arange(len(glyphs))
    line = [[10 * curve + at for curve in g] for g, at in zip(glyphs, places, strict=True)]
    return Page([line], 10.0, False)


@both_ways
@pytest.mark.parametrize("seed", range(3))
def test_characters_are_centred_and_evenly_spaced(is_column, seed):
    page = unsteady(is_column, seed)

    shifts = write(page)

    off_line, pitch = np.divide(scatters(page, shifts), scatters(page))
    assert off_line < 0.25
    assert pitch < 0.6
    assert overlaps(page, shifts) <= overlaps(page, [0j] * len(shifts))


@both_ways
@pytest.mark.parametrize("rest_odds", [0.0, 0.2, 1.0])
@pytest.mark.parametrize("aims_at_shown", [False, True])
def test_characters_stay_whole_and_join_their_line_whatever_the_habit(
    is_column, rest_odds, aims_at_shown
):
    page = unsteady(is_column, seed=3)

    shifts = write(page, rest_odds, aims_at_shown)

    assert tears(page, shifts).max() < 1e-9
    assert scatters(page, shifts)[0] < 0.25 * scatters(page)[0]


def test_the_character_under_the_pen_never_moves_and_none_moves_twice():
    leveller, moved = CharacterLines(1.0), []

    for number, character in enumerate(unsteady().glyphs):
        for part, curve in enumerate(character):
            shifts = leveller.add(f"{number} {part}", stroke_of(curve).samples, False)
            now = [name for name, shift in [*shifts.items(), *leveller.rest().items()] if shift]
            assert all(int(name.split()[0]) < number for name in now)
            moved += now

    assert len(set(moved)) == len(moved) > 150


def test_whatever_is_held_is_let_go_with_a_shift():
    leveller, held = CharacterLines(1.0), set()
    doodles = [circle(30j + 5 * n, 2) for n in range(70)]

    for number, curve in enumerate([*unsteady().curves, *row(TEXT).curves, *doodles, *FIELD]):
        shifts = leveller.add(str(number), stroke_of(curve).samples, False)
        held = (held | {str(number)} if leveller.holds(str(number)) else held) - set(shifts)
        assert held == set(filter(leveller.holds, map(str, range(number + 1))))


def test_a_rest_lets_go_of_the_last_character_where_it_is():
    leveller, curves = CharacterLines(1.0), row(TEXT).curves
    for number, curve in enumerate(curves):
        leveller.add(str(number), stroke_of(curve).samples, False)
    last = str(len(curves) - 1)
    assert leveller.holds(last)

    assert leveller.rest()[last] == 0
    assert not leveller.holds(last)
    assert leveller.finish()[last].imag < -1


@pytest.mark.parametrize("small", [FULL_STOP, SMALL_TSU], ids=["full stop", "small kana"])
def test_small_signs_keep_their_place_beside_the_character_before(small):
    page = row([*TEXT, small, *TEXT[:4]])

    moves = by_glyph(page, write(page))

    assert moves[len(TEXT) - 1][0].imag < -1
    assert moves[len(TEXT)][0] == moves[len(TEXT) - 1][0]


@both_ways
def test_even_text_stays_put(is_column):
    along, across = (14j, -19) if is_column else (14, 19j)
    curves = [
        10 * (curve - middle(character)) + place * along + line * across
        for line in range(3)
        for place, character in enumerate(TEXT)
        for curve in character
    ]

    assert np.abs(shifts_of(curves)).max() < 0.1


@pytest.mark.parametrize("strength", [0.0, 0.3])
def test_shifts_are_proportional_to_strength(strength):
    curves = unsteady().curves

    assert shifts_of(curves, strength) == pytest.approx(strength * np.array(shifts_of(curves)))


def test_late_marks_move_with_their_characters():
    page = row(TEXT)
    at = middle(page.glyphs[8])
    dot, underline = np.array([at + 4 - 4j]), np.array([at - 5 + 6.5j, at + 5 + 6.5j])

    *shifts, dot_shift, underline_shift = shifts_of([*page.curves, dot, underline])

    assert dot_shift == underline_shift == by_glyph(page, shifts)[8][0] != 0


def test_a_drawing_beside_text_stays_put():
    drawing = [circle(60 + 40j, 25), np.array([0 + 70j, 150 + 70j]), circle(60 + 40j, 3)]

    assert not any(shifts_of([*row(TEXT).curves, *drawing])[-len(drawing) :])


def test_a_table_stays_put():
    rules = [np.array([x - 10j, x + 12j]) for x in (-7, 49, 105, 161)]

    assert not any(shifts_of([*rules, *row(TEXT).curves]))


def test_a_sloped_label_stays_put():
    assert not any(shifts_of(row(TEXT, drift_mm=4).curves))


def test_block_capitals_and_digits_stay_put():
    e, h = glyph("10 18, 10 70, 14 64, 18 78"), glyph("10 18, 70 78, 14 74")
    t, four = glyph("00 80, 40 48"), glyph("50 15 75, 50 58")

    assert not any(shifts_of(row([t, h, e, e, four, t, e, e, t, h] * 3).curves))


@pytest.mark.parametrize("spread_mm", [0.0, 8.0, 200.0])
def test_taps_among_characters_give_finite_shifts(spread_mm):
    rng = np.random.default_rng(0)
    taps = 170 + 3j + spread_mm * rng.random((300, 1)) + 1j * spread_mm * rng.random((300, 1))

    shifts = shifts_of([*taps[:40] - 500, *row(TEXT).curves, *taps, *row(TEXT).curves])

    assert np.isfinite(shifts).all()
    assert any(shifts)


@needs_shared
def test_recorded_characters_are_levelled_and_no_other_ink_moves():
    figures = measure(SHARED, quick=True)

    still = figures.pop("false_triggers")
    assert {"prose", "formulas", "mindmap", "digilets_items", "drawings_after_kanji"} <= set(still)
    assert all(count["strokes"] and not count["moved"] for count in still.values())
    for score in (score for habits in figures.values() for score in habits.values()):
        assert score["off_line_gain"] > 0.7
        assert score["whole_share"] > 0.98
