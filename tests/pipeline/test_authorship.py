import contextlib
import os
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest

import inkd
from inkd.pipeline.authorship import Hands
from inkd.pipeline.authorship_samples import Work
from inkd.pipeline.writing import characters_of
from inkd.store import enrolments
from inkd.style.dynamics import compared
from inkd.style.features import COMPARABLE
from inkd.style.hands import panel
from inkd.style.hands.judges import GlyphJudge
from inkd.style.hands.texture import simplicity
from inkd.training import masters
from inkd.training.splits import split_of
from inkd_protocols.ink import InkError, Stroke
from tests.characters import strokes_of
from tests.hands import ENROLLED, UNSEEN, brushed, penned
from tests.shared_data import SHARED, needs_shared

PROSE = "the quick brown fox jumps over a lazy dog and then runs home to sleep"
OTHER_PROSE = "pack my box with five dozen jugs of water"


def glyphs(hand, characters=ENROLLED, rounds=3):
    return [brushed(hand, character, seed) for seed in range(rounds) for character in characters]


def work(hands, hand):
    return Work.of(glyphs(hand, UNSEEN, 2), hands.space)


@pytest.fixture
def hands():
    return Hands()


def test_one_enrolled_hand_is_told_from_strangers(hands):
    hands.add("Rising", glyphs("rising"))

    own, bold = (hands.verify("rising", work(hands, hand)) for hand in ("rising", "bold"))

    assert (own.genuine, bold.genuine) == (True, False)
    assert ("thickness", "more") in [(each.feature, each.direction) for each in bold.differences]
    assert hands.identify(work(hands, "rising")).name == "Rising"
    assert hands.identify(work(hands, "bold")).name is None


def test_a_verdict_does_not_depend_on_who_else_is_enrolled(hands):
    hands.add("Rising", glyphs("rising", rounds=1))
    alone = hands.verify("Rising", work(hands, "leaning")).score
    hands.add("Leaning", glyphs("leaning", rounds=1))

    assert hands.verify("Rising", work(hands, "leaning")).score == pytest.approx(alone)
    assert list(hands.identify(work(hands, "leaning")).scores) == ["Leaning", "Rising"]


def test_another_process_enrols_and_forgets(hands):
    character = characters_of([Stroke(rows) for rows in strokes_of("永")])[0]
    assert hands.names() == hands.masters()

    Hands().add("Bold", glyphs("bold", rounds=1))
    assert hands.names() == ["Bold", *hands.masters()]
    for name in ("Bold", "米芾 Mi Fu"):
        advised = {reason.feature for reason in hands.advice(name, character).reasons}
        assert advised and advised <= set(COMPARABLE)

    inkd.forget_hand("bold")
    with pytest.raises(InkError, match="unknown hand"):
        hands.advice("Bold", character)


def test_an_enrolment_stands_in_for_the_master_of_its_name(hands):
    assert hands.hand("mi fu").label == hands.hand("米芾").label == "米芾 Mi Fu"
    hands.add("米芾", glyphs("bold", rounds=1))

    assert hands.verify("米芾", work(hands, "bold")).genuine
    assert hands.hand("米芾 Mi Fu").label == "米芾 Mi Fu"
    with pytest.raises(InkError, match="cannot be forgotten"):
        hands.forget("Mi Fu")


def test_repeats_of_one_text_are_judged_by_their_dynamics():
    enrolled = [penned("mary lee", seed) for seed in range(5)]
    inkd.enroll("Mary", *enrolled)
    own, slow = penned("mary lee", 7), penned("mary lee", 7, pace=0.3)

    for ink, is_genuine in ((own, True), (slow, False)):
        verdict = inkd.verify("Mary", ink)
        assert (verdict.compared_by, verdict.genuine) == ("dynamics", is_genuine)
        assert verdict.score == pytest.approx(compared(enrolled, ink).score)
    assert inkd.identify(own).name == "Mary"
    assert inkd.identify(penned("john brown")).name is None


def test_a_page_of_pen_ink_tells_its_writer_in_other_words():
    inkd.enroll("Upright", penned(PROSE))
    inkd.enroll("Italic", penned(PROSE, lean=0.6, pace=1.6))
    italic = penned(OTHER_PROSE, 1, lean=0.6, pace=1.6)

    assert inkd.identify(italic).name == "Italic"
    assert inkd.identify(penned(OTHER_PROSE, 1)).name == "Upright"
    assert inkd.verify("Italic", italic).genuine
    verdict = inkd.verify("Upright", italic)
    assert (verdict.compared_by, verdict.genuine) == ("penwork", False)


def test_a_simple_character_is_excused_and_counts_for_less():
    judge, points = GlyphJudge(np.ones(1), 0.0, 0.4), np.array([[0.3], [1.0]])

    assert judge.scores(points[:1]).genuine < 0 < judge.scores(points[:1], np.array([0.5])).genuine
    assert judge.scores(points, np.array([0.5, 0])).genuine > 0.85
    assert simplicity(brushed("rising", "人")) > 0.3 > simplicity(brushed("rising", "林"))


def test_too_little_is_refused_and_not_guessed_at(hands):
    hands.add("Bold", glyphs("bold", "十口", 1))

    with pytest.raises(InkError, match="too little enrolled"):
        hands.verify("Bold", work(hands, "bold"))
    assert hands.identify(work(hands, "bold")).name is None


def test_samples_past_the_limit_leave_the_hand_as_it_was(hands, monkeypatch):
    monkeypatch.setattr(enrolments, "MAX_SAMPLES", 8)
    hands.add("Bold", glyphs("bold", rounds=1))

    with pytest.raises(InkError, match="at most 8"):
        hands.add("Bold", glyphs("bold", UNSEEN, 1))
    assert hands.enrolled() == [("Bold", 7, 0)]


@pytest.fixture
def version1():
    folder = Path(os.environ["INKD_STATE_DIR"])
    folder.mkdir()
    return shutil.copy(Path(__file__).parents[1] / "store/version1/enrolments.sqlite3", folder)


def test_format_1_opens_and_outlives_the_model_that_described_it(version1, hands):
    assert hands.enrolled() == [("Ada", 0, 3), ("Bold", 7, 0), ("Rising", 7, 0)]
    assert hands.identify(work(hands, "rising")).name == "Rising"
    assert inkd.verify("Ada", penned("ada", 5)).compared_by == "dynamics"
    assert all(hands.store.descriptions("Bold", hands.maker).values())


def test_a_newer_format_is_refused_untouched(version1):
    with contextlib.closing(sqlite3.connect(version1)) as database:
        database.execute("PRAGMA user_version = 2")
    before = Path(version1).read_bytes()

    with pytest.raises(InkError, match="upgrade inkd"):
        inkd.enroll("Ada", penned("ada"))
    assert Path(version1).read_bytes() == before


def test_wrong_labels_pull_less_than_in_a_plain_svm():
    from inkd.glyphs import fuzzy_svm

    rng = np.random.default_rng(0)
    centres, truth = 0.22 * rng.normal(size=(4, 300)), np.arange(200) % 4
    points, asked = (centres[truth] + rng.normal(size=(200, 300)) for _ in range(2))
    labels = np.where(np.arange(200) % 5, truth, (truth + rng.integers(1, 4, 200)) % 4)

    fuzzy = fuzzy_svm.FuzzySvm(**panel.fitted([points[labels == n] for n in range(4)]))
    plain = fuzzy_svm.fit(points, labels, penalty=panel.PENALTY, memberships=np.ones(200))

    assert np.mean(fuzzy.predict(asked) == truth) > np.mean(plain.predict(asked) == truth) + 0.03


@needs_shared
def test_the_masters_are_known_by_characters_that_they_were_not_fitted_to(hands):
    samples = masters.load(SHARED / "data/calligraphy", ["running_masters"])
    for name, pinyin in (("米芾", "Mi Fu"), ("苏轼", "Su Shi")):
        own = [s.glyph for s in samples if s.hand == name and split_of(s.character) == "tune"]
        found = hands.identify(Work.of(own[:20], hands.space))
        assert (found.name, found.pinyin) == (name, pinyin)
