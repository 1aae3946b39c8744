import string
from itertools import pairwise

import numpy as np
import pytest

from inkd.pipeline.synthetic import DEMO_TEXT, write_text
from inkd_protocols.ink import PRESSURE, SAMPLE_COLUMNS, TILT_X, TILT_Y, InkError, T, X, Y

ALPHABET = string.ascii_letters + string.digits + ".,'-!?:+=()"
PROSE = " ".join(DEMO_TEXT.split()[:20])


def rows_of(ink):
    return np.concatenate([stroke.samples for stroke in ink])


def outline(stroke):
    """Forty points at equal distances along the stroke, about their centre."""
    points = stroke.samples[:, X] + 1j * stroke.samples[:, Y]
    travelled = np.cumsum(np.abs(np.diff(points, prepend=points[0])))
    even = np.interp(np.linspace(0, travelled[-1], 40), travelled, points)
    return even - even.mean()


def lifts_s(ink):
    return np.array([b.samples[0, T] - a.samples[-1, T] for a, b in pairwise(ink)])


@pytest.mark.parametrize("sloppiness", [0, 5])
def test_every_character_gives_samples_that_a_pen_could_report(sloppiness):
    rows = rows_of(write_text(" ".join(ALPHABET[::5]) + " " + ALPHABET, sloppiness=sloppiness))

    assert rows.shape[1] == SAMPLE_COLUMNS
    assert np.isfinite(rows).all()
    assert (np.diff(rows[:, T]) > 0).all()
    assert np.median(np.diff(rows[:, T])) == pytest.approx(1 / 200)
    assert 0 < rows[:, PRESSURE].min() < 0.3 < 0.6 < rows[:, PRESSURE].max() <= 1
    assert 0 < np.abs(rows[:, [TILT_X, TILT_Y]]).max() <= 60


def test_no_two_characters_look_alike():
    shapes = {rows_of(write_text(c, sloppiness=0))[:, :2].round(1).tobytes() for c in ALPHABET}

    assert len(shapes) == len(ALPHABET)


def test_the_seed_decides_the_slips():
    first, again, other = (rows_of(write_text("the hand", seed=seed)) for seed in (1, 1, 2))

    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_clean_hand_repeats_a_word_exactly():
    first, second = write_text("him him", sloppiness=0)[::2]

    assert np.abs(outline(first) - outline(second)).max() < 0.01


def test_sloppiness_scales_the_distance_from_the_clean_letters():
    clean = write_text(PROSE, sloppiness=0)

    def error_mm(sloppiness):
        pairs = zip(clean, write_text(PROSE, sloppiness=sloppiness), strict=True)
        return np.mean([np.abs(outline(a) - outline(b)).mean() for a, b in pairs])

    hurried_mm = error_mm(1)
    assert 0.2 < hurried_mm < 0.8
    assert error_mm(0.5) / hurried_mm == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("x_height_mm", [2, 4, 10])
def test_small_letters_are_as_tall_as_asked(x_height_mm):
    rows = rows_of(write_text("summer", sloppiness=0, x_height_mm=x_height_mm))

    assert np.ptp(rows[:, Y]) == pytest.approx(x_height_mm, rel=0.1)


def test_the_pen_slows_at_a_corner():
    (stroke,) = write_text("V", sloppiness=0)
    speed_mm_s = np.hypot(*np.diff(stroke.samples[:, :2], axis=0).T) * 200

    assert 40 < speed_mm_s.max() < 200
    assert speed_mm_s[stroke.samples[:, Y].argmax()] < speed_mm_s.max() / 2


def test_dots_and_bars_come_after_the_word():
    *bodies, dot, bar = write_text("item", sloppiness=0)

    assert dot.samples[:, X].max() < bar.samples[:, X].max() < bodies[-1].samples[-1, X]
    assert np.ptp(dot.samples[:, :2], axis=0).max() < 1
    assert np.ptp(bar.samples[:, X]) > 5 * np.ptp(bar.samples[:, Y])


def test_the_pen_is_up_briefly_inside_a_word_and_longer_between_words():
    assert lifts_s(write_text("Internationalisation", sloppiness=3)).max() < 0.4
    assert np.median(lifts_s(write_text("a " * 20))) > 0.35


@pytest.mark.parametrize(
    ("text", "page_width_mm"), [(PROSE, 297), ("m" * 25, 100)], ids=["prose", "one long word"]
)
def test_writing_wraps_inside_the_margins(text, page_width_mm):
    x_mm = rows_of(write_text(text, page_width_mm=page_width_mm))[:, X]

    assert 8 < x_mm.min() < 25
    assert 0.7 * page_width_mm < x_mm.max() < page_width_mm - 8


def test_a_newline_starts_a_line_and_a_blank_line_is_kept():
    first, second, fourth = (s.samples[0, :2] for s in write_text("o\no\n\no", sloppiness=0))

    assert second[X] == pytest.approx(first[X])
    assert second[Y] - first[Y] > 10
    assert fourth[Y] - second[Y] == pytest.approx(2 * (second[Y] - first[Y]))


def test_the_demo_leaves_room_for_the_visitor():
    assert 0.55 < rows_of(write_text(DEMO_TEXT))[:, Y].max() / 210 < 0.8


@pytest.mark.parametrize("text", ["", " \n\t"])
def test_blank_text_gives_no_ink(text):
    assert write_text(text) == []


def test_an_unknown_character_is_named():
    with pytest.raises(InkError, match="永"):
        write_text("write 永")


@pytest.mark.parametrize(
    "options",
    [{"sloppiness": -1}, {"sloppiness": np.nan}, {"x_height_mm": 0}, {"page_width_mm": 20}],
    ids=str,
)
def test_impossible_options_are_refused(options):
    with pytest.raises(InkError):
        write_text("a", **options)
