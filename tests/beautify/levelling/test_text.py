from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import inkd
from inkd.pipeline.neatener import Neatener
from inkd.pipeline.settings import Settings
from inkd.pipeline.synthetic import write_text
from inkd_protocols.ink import Stroke
from tests.ink_makers import circle, end_s, joined, moved_mm, path_of, stroke_of, transformed

HEIGHT_MM = 4.0
PITCH_MM = 14.0
LINES = [
    "we walk down the hill to the old stone mill",
    "and listen while the water turns the wheel",
    "then home we come before the moon has risen",
]


def word_at(text, x_mm, baseline_mm, start_s, scale=1.0):
    """The synthetic writer's clean word, whose own baseline lies 6 x-heights down."""
    ink = write_text(text, sloppiness=0)
    left_mm = min(path_of(stroke).real.min() for stroke in ink)
    shift = complex(x_mm - scale * left_mm, baseline_mm - scale * 6 * HEIGHT_MM)
    return transformed(ink, scale, shift, start_s)


def points(ink):
    return np.concatenate([path_of(stroke) for stroke in ink])


def wandering(lines=LINES, seed=0, indents_mm=None, pause_s=0.3):
    """Words by line, with a drifting baseline and uneven gaps and sizes."""
    rng, page, t_s = np.random.default_rng(seed), [], 0.0
    for number, line in enumerate(lines):
        x_mm = 20 + rng.uniform(-2, 2) + (indents_mm[number] if indents_mm else 0)
        y_mm, words = 30 + PITCH_MM * number + rng.uniform(-1, 1), []
        for text in line.split():
            scale = rng.uniform(0.9, 1.1)
            words.append(word_at(text, x_mm, y_mm + rng.uniform(-0.7, 0.7), t_s, scale))
            x_mm = points(words[-1]).real.max() + rng.uniform(5.5, 10)
            y_mm, t_s = y_mm + 0.35, end_s(words[-1]) + pause_s
        page.append(words)
    return page


def flat(page):
    return joined(joined(page))


def levelled(ink, **options):
    return inkd.neaten(ink, neatness=0, **options)


def regrouped(ink, page):
    strokes = iter(ink)
    return [[[next(strokes) for _ in word] for word in line] for line in page]


def feet_mm(line):
    return np.array([np.percentile(points(word).imag, 97) for word in line])


def gaps_mm(line):
    return np.array(
        [np.abs(points(a)[::3, None] - points(b)[::3]).min() for a, b in pairwise(line)]
    )


def shift_mm(before, after):
    return points(after).mean() - points(before).mean()


def test_a_paragraph_gets_straight_lines_one_margin_and_even_gaps():
    page = wandering()
    neat = regrouped(levelled(flat(page)), page)

    assert min(np.ptp(feet_mm(line)) for line in page) > 2
    assert max(np.ptp(feet_mm(line)) for line in neat) < 0.4
    assert np.ptp([points(line[0]).real.min() for line in neat]) < 0.5
    assert np.ptp(np.diff([feet_mm(line).mean() for line in neat])) < 1.5
    before, after = (np.concatenate([gaps_mm(line) for line in own]) for own in (page, neat))
    assert after.std() < 0.5 * before.std()


def test_level_sets_how_far_words_move():
    ink = flat(wandering())
    half, whole = (np.abs(points(levelled(ink, level=n)) - points(ink)).mean() for n in (0.5, 1))

    assert moved_mm(levelled(ink, level=0), ink) == 0
    assert 0.3 * whole < half < 0.7 * whole


def test_an_indent_is_kept():
    page = wandering(indents_mm=[0, 16, 0])
    lefts_mm = [points(line[0]).real.min() for line in regrouped(levelled(flat(page)), page)]

    assert lefts_mm[1] - lefts_mm[0] > 12
    assert lefts_mm[2] == pytest.approx(lefts_mm[0], abs=0.5)


def table():
    cells = [["name", "town", "trade", "born"], ["anna", "rome", "baker", "march"]] * 3
    rng = np.random.default_rng(0)
    return joined(
        word_at(
            text, 20 + 32 * column, 30 + PITCH_MM * row + rng.uniform(-1, 1), 12 * row + 3 * column
        )
        for row, line in enumerate(cells)
        for column, text in enumerate(line)
    )


def sloped():
    ink = flat(wandering())
    for stroke in ink:
        path = path_of(stroke) * np.exp(0.3j)
        stroke.samples[:, 0], stroke.samples[:, 1] = path.real + 40, path.imag
    return ink


def right_to_left():
    return [
        Stroke(stroke.samples * (-1, 1, 1, 1, 1, 1) + (297, 0, 0, 0, 0, 0))
        for stroke in flat(wandering())
    ]


def formulas():
    return flat(wandering(["ax + by = 12 - cos t = 4", "sin x = 2ab - 17 + log y = 0"] * 2))


def lone_letters():
    return flat(wandering(["a b c d e f g h i k l m n o p", "1 2 3 4 5 6 7 8 9 0 1 2 3 4"] * 2))


@pytest.mark.parametrize("make", [table, sloped, right_to_left, formulas, lone_letters])
def test_what_is_not_running_text_stays_put(make):
    ink = make()
    assert moved_mm(levelled(ink), ink) == 0


def test_a_drawing_beneath_a_paragraph_stays_put():
    ink = flat(wandering())
    ring = stroke_of(circle(100 + 110j, 30), end_s(ink) + 0.3)
    assert moved_mm(levelled([*ink, ring])[-1:], [ring]) == 0


def test_an_exponent_and_an_operator_keep_their_places_in_prose():
    page = wandering([*LINES[:2], "then the area must come to 3 - r"])
    r = page[2][-1]
    top = points(r).real.max() + 0.7 + 1j * (points(r).imag.min() + 0.5)
    page[2].append(word_at("2", top.real, top.imag, end_s(r) + 0.2, scale=0.45))
    neat = regrouped(levelled(flat(page)), page)

    three, minus, base, power = (
        shift_mm(*pair) for pair in zip(page[2][-4:], neat[2][-4:], strict=True)
    )
    assert abs(three) > 1
    assert max(abs(minus - three), abs(base - three), abs(power - base)) < 0.4


def mark_on(word, kind, start_s):
    ink = points(word)
    left, right, foot = ink.real.min(), ink.real.max(), np.percentile(ink.imag, 97)
    if kind == "ring":
        turn = np.linspace(0, 2 * np.pi, 80)
        across = (left + right) / 2 + ((right - left) / 2 + 1.5) * np.cos(turn)
        return stroke_of(across + 1j * (foot - 2.5 + 6 * np.sin(turn)), start_s)
    below_mm = {"underline": 1.8, "strike": -2.0}[kind]
    return stroke_of(np.linspace(left, right, 30) + 1j * (foot + below_mm), start_s)


def most_moved(page, neat):
    pairs = [pair for pair in zip(page[1], neat[1], strict=True) if len(points(pair[0])) > 100]
    return max(pairs, key=lambda pair: abs(shift_mm(*pair)))


@pytest.mark.parametrize("kind", ["underline", "strike", "ring"])
def test_a_late_mark_ends_up_on_its_word_whichever_the_writer_aimed_at(kind):
    page = wandering(seed=1)
    ink = flat(page)
    written, shown = most_moved(page, regrouped(levelled(ink), page))
    assert abs(shift_mm(written, shown)) > 2.5

    wanted = mark_on(shown, kind, 0)
    for aimed_at in (written, shown):
        mark = levelled([*ink, mark_on(aimed_at, kind, end_s(ink) + 1)])[-1]
        assert abs(shift_mm([wanted], [mark])) < 0.8


def test_dots_added_at_the_end_of_the_line_move_with_their_words():
    page = wandering(seed=1)
    ink, neat = flat(page), levelled(flat(page))
    first, last = len(joined(page[0])), len(joined(page[0] + page[1]))
    dots = [n for n in range(first, last) if np.ptp(ink[n].samples[:, :2], axis=0).max() < 1]
    order = [*(n for n in range(last) if n not in dots), *dots]
    late = [
        stroke_of(path_of(ink[n]), 1.0 * place, 0.6 / len(ink[n].samples))
        for place, n in enumerate(order)
    ]

    assert len(dots) == 2
    assert moved_mm([ink[n] for n in dots], [neat[n] for n in dots]) > 1.5
    assert moved_mm(levelled(late)[-2:], [neat[n] for n in dots]) < 0.8


class Watcher:
    """A writer who rests after each piece of ink, and looks at what is shown."""

    def __init__(self):
        self.neatener, self.shown, self.finals = Neatener(Settings(neatness=0)), {}, []
        self.now_s, self._count = 0.0, 0

    def write(self, ink):
        ids = []
        for stroke in transformed(ink, later_s=self.now_s - ink[0].samples[0, 2]):
            self._count += 1
            ids.append(str(self._count))
            self.see(self.neatener.add("pen", ids[-1], stroke.samples))
        self.see(self.neatener.settle("pen"))
        self.now_s = stroke.samples[-1, 2] + 1
        return ids

    def see(self, revisions):
        self.shown |= {own.stroke_id: Stroke(own.samples) for own in revisions}
        self.finals += [own.stroke_id for own in revisions if own.final]

    def ink(self, ids):
        return [self.shown[stroke_id] for stroke_id in ids]


def watcher_after_two_lines():
    watcher = Watcher()
    watcher.write(flat(wandering(LINES[:2])))
    watcher.finals.clear()
    return watcher


def test_words_aimed_at_what_is_shown_join_the_line_and_move_once():
    watcher, rng, line = watcher_after_two_lines(), np.random.default_rng(2), []
    x_mm, y_mm = 21.0, 30 + 2 * PITCH_MM
    for text in LINES[2].split():
        line.append(watcher.write(word_at(text, x_mm, y_mm + rng.uniform(0.3, 1.2), 0)))
        shown = watcher.ink(line[-1])
        x_mm, y_mm = points(shown).real.max() + rng.uniform(7, 12), feet_mm([shown])[0]

    words = [watcher.ink(ids) for ids in line]
    assert np.ptp(feet_mm(words)) < 0.4
    assert np.ptp(gaps_mm(words)) < 1.2
    assert len(watcher.finals) == len(set(watcher.finals))


@pytest.mark.parametrize("is_watching", [False, True])
def test_a_pause_in_a_word_does_not_tear_it(is_watching):
    watcher = watcher_after_two_lines()
    start = word_at("then", 21, 58, 0)
    watcher.write(start)
    word = word_at("windmills", points(start).real.max() + 9, 59.5, 0)
    first = watcher.write(word[:3])
    shift = shift_mm(word[2:3], watcher.ink(first[2:]))
    second = watcher.write(transformed(word[3:], shift=shift * is_watching))

    assert abs(shift) > 1.5
    assert abs(shift_mm(word[3:4], watcher.ink(second[:1])) - shift) < 0.6


def test_a_word_written_in_place_of_an_erased_one_takes_its_place():
    watcher = watcher_after_two_lines()
    first = watcher.write(word_at("then", 21, 58, 0))
    x_mm = points(watcher.ink(first)).real.max() + 9
    wrong = watcher.write(word_at("elsewhere", x_mm, 59, 0))
    watcher.see(watcher.neatener.forget(wrong))
    right = watcher.write(word_at("home", x_mm + 2, 59.3, 0))

    line = [watcher.ink(first), watcher.ink(right)]
    assert np.ptp(feet_mm(line)) < 0.3
    assert gaps_mm(line)[0] == pytest.approx(gaps_mm([line[0], watcher.ink(wrong)])[0], abs=0.5)


def test_polish_keeps_words_in_their_places_and_follows_the_level():
    ink, watcher = flat(wandering()), Watcher()
    ids = watcher.write(ink)
    shown = watcher.ink(ids)
    watcher.see(watcher.neatener.polish(ids))
    assert moved_mm(shown, ink) > 2
    assert moved_mm(watcher.ink(ids), shown) == 0

    watcher.neatener.configure(Settings(neatness=0, level=0))
    watcher.see(watcher.neatener.polish(ids))
    assert moved_mm(watcher.ink(ids), ink) == 0


def test_small_writing_after_large_is_levelled_too():
    large, small = wandering(), wandering([*LINES, *LINES], seed=3)
    later = transformed(flat(small), 0.45, 70j, end_s(flat(large)) + 1)
    neat = regrouped(levelled(flat(large) + later)[len(flat(large)) :], small)
    assert np.ptp(feet_mm(neat[-1])) < 0.25


places = st.complex_numbers(max_magnitude=60, allow_nan=False, allow_infinity=False)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.lists(places, min_size=1, max_size=5), st.booleans()), max_size=12))
def test_any_scrawl_on_a_paragraph_stays_finite_and_near(scrawls):
    watcher = watcher_after_two_lines()
    for path, is_erased in scrawls:
        stroke = stroke_of(np.array(path) * 0.3 + 3 * path[0].real + 200 + 44j)
        ids = watcher.write([stroke])
        assert np.abs(points(watcher.ink(ids)) - path_of(stroke)).max() < 10 * HEIGHT_MM
        if is_erased:
            watcher.neatener.forget(ids)


def test_a_line_that_begins_with_a_descender_stays_on_its_baseline():
    page = wandering([*LINES[:2], "fox and hare run down to the water"])
    fox, *rest = regrouped(levelled(flat(page)), page)[2]
    assert np.percentile(points(fox[-1:]).imag, 97) == pytest.approx(feet_mm(rest)[0], abs=0.8)
