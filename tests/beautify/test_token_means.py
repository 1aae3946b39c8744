import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import inkd
from inkd.beautify import hand
from inkd.beautify.token_means import TokenMeans
from inkd.pipeline.neaten_ink import words_in
from inkd.pipeline.synthetic import DEMO_TEXT, write_text
from inkd_drivers.tablets.pen_state import MAX_STROKE_SAMPLES
from inkd_protocols.ink import InkError, Stroke
from tests.ink_makers import (
    circle,
    end_s,
    gaps_mm,
    joined,
    moved_mm,
    path_of,
    shape_error_mm,
    stroke_of,
    transformed,
    unsteady_copies,
)

WORD = write_text("little", sloppiness=0)


def neaten(ink, **options):
    return inkd.neaten(ink, **{"level": 0, **options})


def last_word(ink):
    return ink[-len(WORD) :]


def mean_error_of_last(words, ink, ideal=WORD):
    size = len(ideal)
    return np.mean([shape_error_mm(ink[-size * n :][:size], ideal) for n in range(1, words + 1)])


def feed(means, ink, pen="pen", prefix=""):
    return joined(means.add(pen, f"{prefix}{n}", stroke.samples) for n, stroke in enumerate(ink))


def as_ink(revisions):
    return [Stroke(revision.samples) for revision in revisions]


def test_a_repeated_word_comes_nearer_to_what_was_meant():
    ink = joined(unsteady_copies(WORD, 14))

    assert mean_error_of_last(5, neaten(ink)) < 0.65 * mean_error_of_last(5, ink)


def test_neatness_sets_how_far_ink_moves_and_zero_is_not_at_all():
    ink = joined(unsteady_copies(WORD, 8))

    none, some, usual = (neaten(ink, neatness=value) for value in (0, 0.3, 0.7))

    assert all(np.array_equal(a.samples, b.samples) for a, b in zip(ink, none, strict=True))
    assert 0.02 < gaps_mm(ink, some).mean() < 0.6 * gaps_mm(ink, usual).mean()


def test_neat_writing_stays_as_it_is():
    ink = write_text(DEMO_TEXT, sloppiness=0)

    assert moved_mm(ink, neaten(ink)) < 0.2


def test_a_page_does_not_drift_or_shrink():
    ink = write_text(DEMO_TEXT, seed=3)

    neat = neaten(ink)

    assert moved_mm(ink, neat) < 2.5
    shifts = [path_of(a).mean() - path_of(b).mean() for a, b in zip(ink, neat, strict=True)]
    assert abs(np.mean(shifts[-100:])) < 0.1
    sizes = [sum(path_of(stroke).std() for stroke in page) for page in (neat, ink)]
    assert sizes[0] / sizes[1] == pytest.approx(1, abs=0.025)


def test_time_pressure_and_tilt_survive():
    ink = write_text("the hand the hand the hand", seed=1)

    for raw, neat in zip(ink, neaten(ink), strict=True):
        kept = np.isin(neat.samples[:, 2], raw.samples[:, 2])
        assert np.array_equal(neat.samples[kept, 2:], raw.samples[:, 2:])


@pytest.mark.parametrize("writing", ["", "the hand draws the sun"])
def test_drawings_are_left_alone(writing):
    text = write_text(writing)
    suns = joined(unsteady_copies([stroke_of(circle(100 + 80j, 15))], 6))
    arrow = [stroke_of(np.linspace(20, 90, 50) + 60j), stroke_of([87 + 58j, 90 + 60j, 87 + 62j])]
    drawn = transformed([*suns, *arrow], later_s=100)

    for raw, neat in zip(drawn, neaten(text + drawn)[len(text) :], strict=True):
        assert np.array_equal(raw.samples, neat.samples)


def test_drafts_do_not_change_the_final_ink():
    ink = write_text("it is what it is and it is what it was", seed=2)
    means, revisions = TokenMeans(0.7), []

    for number, stroke in enumerate(ink):
        revisions += means.add("pen", str(number), stroke.samples) + means.drafts()
    revisions += means.release("pen")

    finals = [revision for revision in revisions if revision.final]
    assert len(revisions) >= 2 * len(ink)
    assert [revision.stroke_id for revision in finals] == [str(n) for n in range(len(ink))]
    quiet = TokenMeans(0.7)
    for a, b in zip(finals, feed(quiet, ink) + quiet.release("pen"), strict=True):
        assert np.array_equal(a.samples, b.samples)


def test_an_erased_word_is_no_model_for_later_ones():
    *mistakes, again = unsteady_copies(WORD, 6)

    def written_after(erase):
        means = TokenMeans(0.7)
        feed(means, joined(mistakes))
        means.forget([str(n) for n in range(len(joined(mistakes)))] * erase)
        return last_word(as_ink(feed(means, again, prefix="again") + means.release("pen")))

    alone = neaten(again)
    assert moved_mm(written_after(erase=True), alone) < 0.1
    assert moved_mm(written_after(erase=False), alone) > 0.3


def test_two_pens_at_once_keep_their_words_apart():
    left, right = WORD, transformed(WORD, shift=100 + 50j)
    means = TokenMeans(0.7)

    for number, pair in enumerate(zip(left, right, strict=True)):
        for pen, stroke in zip("ab", pair, strict=True):
            assert means.add(pen, f"{pen}{number}", stroke.samples) == []

    assert [r.stroke_id for r in means.release("b")] == [f"b{n}" for n in range(len(WORD))]


def test_memory_is_bounded_and_still_serves_when_it_has_gone_round(monkeypatch):
    monkeypatch.setattr(hand, "TRACK_COLUMNS", 3000)
    ink = joined(unsteady_copies(WORD, 60))
    means = TokenMeans(0.7)

    neat = as_ink(feed(means, ink) + means.release("pen"))

    assert means.hand.oldest_place > 3 * 3000
    assert mean_error_of_last(10, neat) < 0.7 * mean_error_of_last(10, ink)


def test_a_stroke_that_goes_on_and_on_stays_one_stroke():
    turns = np.linspace(0, 150, 3 * MAX_STROKE_SAMPLES)
    loops = [stroke_of(3 * turns + 2 * np.exp(2j * np.pi * turns))]

    neat = neaten(loops)

    assert np.isin(loops[0].samples[:, 2], neat[0].samples[:, 2]).all()
    assert np.all(np.diff(neat[0].samples[:, 2]) > 0)
    assert moved_mm(loops, neat) < 0.5


def test_time_that_stands_still_or_runs_backwards_changes_no_shape():
    ink = write_text("the hand the hand")
    ink = [Stroke(stroke.samples * (1, 1, 0.1, 1, 1, 1)) for stroke in ink]

    for clock in (0, -1):
        odd = neaten([Stroke(stroke.samples * (1, 1, clock, 1, 1, 1)) for stroke in ink])
        assert moved_mm(odd, neaten(ink)) < 1e-6
        assert all(np.all(np.diff(stroke.samples[:, 2]) >= 0) for stroke in odd)


def test_erasers_pass_through_and_no_ink_gives_none():
    eraser = Stroke(stroke_of([1, 2], end_s(WORD) + 1).samples, "eraser")

    assert inkd.neaten([*WORD, eraser])[-1] is eraser
    assert inkd.neaten([]) == []


def test_a_stroke_with_no_usable_sample_is_named():
    with pytest.raises(InkError, match="stroke 1"):
        inkd.neaten([stroke_of([1]), stroke_of([np.nan, 1e300])])


coordinates = st.one_of(st.integers(0, 3), st.floats(0, 8), st.floats(-1e5, 1e5))
paths = st.lists(st.builds(complex, coordinates, coordinates), min_size=1, max_size=12)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(paths, min_size=1, max_size=8))
def test_any_strokes_come_back_finite_and_in_number(awkward):
    ink = [stroke_of(path) for path in awkward * 3]

    neat = inkd.neaten(ink)

    assert len(neat) == len(ink)
    for raw, stroke in zip(ink, neat, strict=True):
        assert np.isfinite(stroke.samples).all()
        assert abs(path_of(stroke)[0] - path_of(raw)[0]) < 25


def test_words_written_close_together_keep_their_space():
    ink = write_text(DEMO_TEXT)
    lefts, rights = (
        [np.array([edge(path_of(stroke).real) for stroke in own]) for own in (ink, neaten(ink))]
        for edge in (np.min, np.max)
    )
    counts = np.cumsum([len(write_text(word)) for word in DEMO_TEXT.split()])[:-1]
    before, after = (
        np.array([left[n : n + 2].min() - right[max(n - 3, 0) : n].max() for n in counts])
        for left, right in zip(lefts, rights, strict=True)
    )
    assert (after / before)[before > 2.5].min() > 0.55


def test_each_line_of_a_list_is_a_word():
    items = ["happy", "little", "puppy", "black", "gypsy", "little", "happy", "kettle"]
    assert len(words_in(write_text("\n".join(items)))) == len(items)


def test_a_comma_is_not_averaged_with_full_stops():
    ink = write_text("word. " * 12 + "word,", sloppiness=0.5)
    heights_mm = [np.ptp(path_of(own[-1]).imag) for own in (ink, neaten(ink))]
    assert heights_mm[1] > 0.85 * heights_mm[0]
