"""Each known way for token means to do harm. Earlier instances pull the last one the wrong way."""

import numpy as np
import pytest

import inkd
from benchmarks import contacts, faults
from benchmarks.labelled import character_page, evenly, glyph_of, word_page
from benchmarks.scores import held_out
from inkd.pipeline.synthetic import write_text
from tests.ink_makers import (
    circle,
    gaps_mm,
    joined,
    moved_mm,
    path_of,
    shape_error_mm,
    stroke_of,
    transformed,
    unsteady_copies,
)
from tests.shared_data import SHARED, needs_shared


def after_many(usual, odd, error_mm=0.15):
    """The paths of `odd`, neatened after many of `usual`."""
    earlier = joined(unsteady_copies([stroke_of(path) for path in usual], 40, error_mm=error_mm))
    last = [stroke_of(path + 900j, 1000) for path in odd]
    return [path_of(own) - 900j for own in faults.neatened(earlier + last)[len(earlier) :]]


def bowl(gap_mm):
    half = gap_mm / 2 / 1.6
    return 1.6j * -np.exp(1j * np.linspace(half, 2 * np.pi - half, 60))


def line(start, end):
    return np.linspace(start, end, 30, dtype=complex)


def turning(ink):
    steps = (np.diff(evenly(path_of(stroke), 0.05)) for stroke in ink)
    return np.abs(np.concatenate([np.angle(own[1:] / own[:-1]) for own in steps]))


def test_a_closed_loop_stays_closed():
    (neat,) = after_many([bowl(0.9)], [bowl(0.15)], error_mm=0.3)

    assert abs(neat[0] - neat[-1]) < 0.18


def test_an_open_loop_stays_open():
    assert len(contacts.loops(after_many([bowl(0.0)], [bowl(0.5)]))) == 0


def test_the_two_strokes_of_a_k_stay_joined():
    def k(gap_mm):
        return [line(-5j, 0), np.append(line(2 - 3j, -1.5j), line(-1.5j, 2)[1:]) + gap_mm]

    assert contacts.gap(*after_many(k(0.7), k(0.1))) < 0.2


def test_a_dot_moves_whole_and_with_its_stem():
    def i(dot):
        return [np.append(line(0, 1 - 3j), line(1 - 3j, 1.5)[1:]), dot + line(0, 0.3)[::9]]

    raw = i(1.7 - 4.3j)

    neat = after_many(i(1 - 4.5j), raw)

    assert contacts.dot_wanders(raw, neat)[0] < 0.1
    assert np.abs(np.diff(neat[1]) - np.diff(raw[1])).max() < 0.01


def test_a_small_capital_c_is_not_shrunk_toward_the_letter():
    def c(height_mm):
        return height_mm / 2 * np.exp(-1j * np.linspace(0.8, 5.5, 50))

    (neat,) = after_many([c(3)], [c(3.4)], error_mm=0.3)

    assert np.ptp(neat.imag) > 3.35


def test_a_new_word_gains_from_letters_seen_in_others():
    known = write_text("hand land band sand lend send hind find kind", sloppiness=0)
    new = transformed(write_text("dash", sloppiness=0), shift=400j, later_s=1000)
    earlier, gains = joined(unsteady_copies(known, 6, error_mm=0.12)), []

    for seed in range(6):
        (raw,) = unsteady_copies(new, 1, seed, error_mm=0.12)
        neat = faults.neatened(earlier + raw)[len(earlier) :]
        gains.append(1 - shape_error_mm(neat, new) / shape_error_mm(faults.neatened(raw), new))

    assert np.mean(gains) > 0.02


@pytest.mark.parametrize("fault", ["tremor", "pixels"])
def test_rough_input_gives_a_clean_line_with_its_corners(fault):
    corners = np.array([0, 3, 3j, 3 + 3j])
    meant = [*write_text("wave come", sloppiness=0), stroke_of(corners + 80)]
    rough = []
    for path in (evenly(path_of(stroke), 0.15) for stroke in meant):
        shake = 0.08 * np.exp(0.8j * np.arange(len(path)))
        rough.append(stroke_of(path + shake if fault == "tremor" else (4 * path).round() / 4))

    neat = faults.neatened(rough)

    assert turning(neat).sum() < 1.15 * turning(meant).sum() < turning(rough).sum() / 2
    assert gaps_mm(meant, neat).mean() < 0.06
    assert np.abs(np.subtract.outer(corners + 80, path_of(neat[-1]))).min(axis=1).max() < 0.35


def test_a_slow_digitisers_polygon_becomes_a_curve():
    polygon = stroke_of(circle(0, 2, count=9)[:-1], period_s=0.03)

    (neat,) = faults.neatened([polygon])

    assert np.isin(polygon.samples[:, 2], neat.samples[:, 2]).all()
    assert np.all(np.diff(neat.samples[:, 2]) > 0)
    assert turning([neat]).max() < 0.6 * turning([polygon]).max()


@needs_shared
def test_a_letter_is_not_bent_by_words_that_share_only_the_rest():
    page = word_page(SHARED / "data/ink/imadoc/imadoc06.jsonl.gz")
    come = next(item for item in page.items if item.label == "come")
    ink = page.ink[: come.strokes[-1] + 1]

    (raw,), (neat,) = glyph_of(come, ink), glyph_of(come, inkd.neaten(ink, level=0))

    c = slice(len(raw) // 5)
    assert moved_mm([stroke_of(raw[c])], [stroke_of(neat[c])]) < 0.35


@needs_shared
def test_real_writing_keeps_its_loops_and_junctions():
    pages = [word_page(file, 10) for file in held_out(SHARED, "imadoc")[:2]]
    pages += map(character_page, held_out(SHARED, "digilets")[:2])

    figures = faults.contacts(faults.treated(pages, faults.neatened))

    # Of so few loops, chance alone is worth a point more than the benchmark allows.
    assert max(figures["loops_lost"], figures["loops_gained"]) < 0.05
    assert figures["junctions_parted"] < 0.02
