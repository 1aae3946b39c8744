"""A short day with everything on. `python -m benchmarks soak` has the whole one."""

import itertools
import sys

import pytest

from inkd.pipeline.neaten_ink import words_in
from inkd.pipeline.stored_hand import recalled, stored
from inkd.pipeline.synthetic import DEMO_TEXT, write_text
from inkd.store.kept import KeptStroke
from inkd_protocols.ink import Stroke
from tests.characters import SHAPES, strokes_of
from tests.listening import line
from tests.soaking.day import growth, soak, stock
from tests.soaking.ledger import Witness, Written, losses


def characters():
    return [[Stroke(r) for r in strokes_of(c, 10 + 55 * n)] for n, c in enumerate(SHAPES)]


def stored_words():
    """The same page at ever larger sizes."""
    words = [recalled(word) for word in words_in(write_text(DEMO_TEXT))]
    for size in itertools.count(1, 0.003):
        for word in words:
            yield stored(word._replace(stroke_ids=[], strokes=[size * s for s in word.strokes]))


def hour(number):
    latin = [write_text(DEMO_TEXT, seed=2 * number + page + 1) for page in range(2)]
    return [*latin, [stroke for character in characters() for stroke in character]]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
async def test_a_troubled_day_loses_no_stroke_and_nothing_grows(tmp_path):
    stock(tmp_path / "library", characters(), stored_words())
    figures = await soak(tmp_path, [hour(number) for number in range(3)])
    assert not any(figures["losses"].values()), figures
    assert figures["grown"] == [], figures
    assert {"style", "matches", "particles", "erase"} <= set(figures["seen"])
    assert figures["exit_status"] == 0
    log = "\n".join(figures["log"])
    assert log.count("analysis process ended") == 2
    assert "Traceback" not in log


def test_the_checks_notice_each_kind_of_loss_and_growth():
    written, stale, samples = Written(), Witness(), line()
    for rows in (samples, line(30)):
        written.note(rows)
    written.erased.add("a")
    stale.hear(
        {"type": "stroke", "stroke": "a", "pen": "", "revision": 1, "final": 0, "points": b""}
    )
    kept = [
        KeptStroke(name, "", "pad1", 0, "", "", 0, 0, samples.tobytes(), b"", 2, final=name == "a")
        for name in "ab"
    ]
    assert list(losses(written, kept, {"stale": stale}).values()) == [1, 1, 1, 1, 2]
    first = {"pss_mb": 300, "descriptors": 50, "threads": 9, "tasks": 20}
    for name, value in first.items():
        assert growth([first, first | {name: 1.5 * value}, first]) == [name]
