import numpy as np
import pytest

from inkd.beautify.token_means import TokenMeans
from inkd.pipeline.synthetic import DEMO_TEXT, write_text
from tests.beautify.test_token_means import as_ink, feed
from tests.ink_makers import (
    joined,
    shape_error_mm,
    stroke_of,
    transformed,
    unsteady_copies,
)

TEXT = write_text(DEMO_TEXT, seed=1)[:120]


@pytest.mark.parametrize("ratio", [0.2, 0.5, 2, 10])
def test_a_change_of_size_is_followed_within_a_line(ratio):
    words = []
    means = TokenMeans(0.7, words.append)
    feed(means, TEXT) + means.release("pen")
    before_mm = words[-1].unit_mm

    revisions = feed(means, transformed(TEXT[:45], ratio, 500j), prefix="resized")

    assert sum(revision.is_drawing for revision in revisions) <= 12  # two words
    assert words[-1].unit_mm == pytest.approx(ratio * before_mm, rel=0.3)


@pytest.mark.parametrize("turns", [0.95, 1, 1.25])
def test_a_row_of_circles_stays_a_drawing(turns):
    means, ring = TokenMeans(0.7), 15 * np.exp(np.linspace(0, 2j * np.pi * turns, 120))
    feed(means, TEXT) + means.release("pen")

    revisions = feed(means, [stroke_of(ring + 35 * n + 500j) for n in range(60)], prefix="ring")

    assert [revision.is_drawing for revision in revisions] == [True] * 60


@pytest.mark.parametrize("ratio", [0.5, 2])
def test_writing_at_another_size_matches_the_learned_hand(ratio):
    word = write_text("little", sloppiness=0)
    copies = unsteady_copies(word, 13)
    resized, meant = transformed(TEXT[:60], ratio, 900j), transformed(word, ratio)

    def error_mm(learned, last):
        means = TokenMeans(0.7)
        feed(means, TEXT + learned + resized) + means.release("pen")
        neat = feed(means, transformed(last, ratio, 2000j), prefix="last") + means.release("pen")
        return shape_error_mm(as_ink(neat), meant)

    known, new = (
        np.mean([error_mm(learned, last) for last in copies[10:]])
        for learned in (joined(copies[:10]), [])
    )
    assert known < 0.8 * new
