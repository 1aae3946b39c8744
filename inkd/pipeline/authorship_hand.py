"""One hand, and its verdict on a work."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from inkd.pipeline.authorship_samples import Work, Writing
from inkd.style.dynamics import Comparison, Signature
from inkd.style.features import COMPARABLE
from inkd.style.hands.differences import Difference, Usual, differences, habits_of
from inkd.style.hands.judges import GlyphJudge, Scores, pen_scores
from inkd.style.hands.space import Space
from inkd_protocols.ink import Ink, InkError

FEWEST_CHARACTERS = 3
AMPLE_CHARACTERS = 20

_LONGEST_SIGNATURE = 5  # characters or words, where there is no repeat to show that it is one
_SIGNATURE_LAXITY = 1.0  # a practised forgery scores about this far below 0
_MIXED = "pen ink is compared with pictures, which says little"
_VAGUE = "this hand varies too much to be told by so few characters: judge more --together"


@dataclass(frozen=True, slots=True)
class Verdict:
    genuine: bool
    score: float  # 0 at the threshold, and about 1 for writing that is typical of the hand
    reasons: list[str]
    differences: list[Difference]
    compared_by: str  # "shape", "penwork" or "dynamics"
    count: int  # of characters or words
    remarks: list[str]

    def about(self, name: str) -> str:
        return f"{'Like' if self.genuine else 'Unlike'} the hand of {name}"


@dataclass(frozen=True, eq=False)
class Master:
    name: str
    pinyin: str
    judge: GlyphJudge
    habits: Mapping[str, Usual]

    @property
    def label(self) -> str:
        return f"{self.name} {self.pinyin}".strip()

    def scores(self, writing: Writing) -> Scores:
        return self.judge.scores(writing.points)

    def differences(self, writing: Writing) -> list[Difference]:
        among = COMPARABLE if writing.is_ink else self.habits
        return differences(self.habits, writing.features, among)

    def verdict(self, work: Work) -> Verdict:
        doubts = {_MIXED: work.writing.is_ink, _VAGUE: self.judge.is_vague(len(work.glyphs))}
        return _by_looks(self, work, "shape", doubts)


@dataclass(frozen=True, eq=False)
class Hand:
    """Like is compared with like, where the hand has both pictures and pen ink."""

    name: str
    space: Space
    pictured: Writing | None
    penned: Writing | None
    inks: Callable[[], list[Ink]]
    _habits: dict[bool, dict[str, Usual]] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return self.name

    def like(self, is_ink: bool) -> Writing:
        own = (self.penned if is_ink else self.pictured) or self.pictured or self.penned
        if own is None:
            raise InkError(f"{self.name} has just been forgotten")
        return own

    def can_judge(self, writing: Writing) -> bool:
        return len(self.like(writing.is_ink).points) >= FEWEST_CHARACTERS

    def scores(self, writing: Writing) -> Scores:
        if not self.can_judge(writing):
            raise InkError(
                f"{self.name} has too little enrolled to judge by: add to it, up to at least "
                f"{FEWEST_CHARACTERS} characters or words, and better {AMPLE_CHARACTERS}"
            )
        if writing.is_ink and self.penned:
            return pen_scores(self.penned.penwork, writing.penwork)
        usual = self.like(is_ink=False).simplicity.mean()
        return self._judge.scores(writing.points, writing.simplicity - usual)

    def differences(self, writing: Writing) -> list[Difference]:
        own = self.like(writing.is_ink)
        if own.is_ink not in self._habits:
            self._habits[own.is_ink] = habits_of(own.features)
        habits = self._habits[own.is_ink]
        among = habits if own.is_ink == writing.is_ink else COMPARABLE
        return differences(habits, writing.features, among)

    def signed(self, work: Work) -> Scores | None:
        """None unless the dynamics decide."""
        if (compared := self._compared(work)) is None:
            return None
        return Scores(compared.score, compared.score + _SIGNATURE_LAXITY)

    def verdict(self, work: Work) -> Verdict:
        if compared := self._compared(work):
            score, reasons = compared
            found = self.differences(work.writing)
            return Verdict(score >= 0, score, reasons, found, "dynamics", len(work.glyphs), [])
        own, is_ink = self.like(work.writing.is_ink), work.writing.is_ink
        by_pen = is_ink and own.is_ink
        doubts = {
            _MIXED: own.is_ink != is_ink,
            _VAGUE: not by_pen
            and self.can_judge(work.writing)
            and self._judge.is_vague(len(work.glyphs)),
            "it has no timing, so only its shape is compared, and that is easy to trace": (
                is_ink and self._signature.is_one_text
            ),
            f"{self.name} has under {AMPLE_CHARACTERS} characters or words enrolled, so the "
            "verdict is weak": len(own.points) < AMPLE_CHARACTERS,
        }
        return _by_looks(self, work, "penwork" if by_pen else "shape", doubts)

    def _compared(self, work: Work) -> Comparison | None:
        several = [self._signature.compared(ink) for ink in work.samples if isinstance(ink, list)]
        if not (timed := [each for each in several if each]):
            return None
        return Comparison(sum(each.score for each in timed) / len(timed), min(timed).reasons)

    @cached_property
    def _judge(self) -> GlyphJudge:
        return GlyphJudge.of(self.like(is_ink=False).points, self.space.part("cohort"))

    @cached_property
    def _signature(self) -> Signature:
        inks = self.inks() if self.penned else []
        is_prose = len(inks) == 1 and len(self.like(is_ink=True).points) > _LONGEST_SIGNATURE
        return Signature.of([] if is_prose else inks)


def _by_looks(hand: Hand | Master, work: Work, method: str, doubts: Mapping[str, bool]) -> Verdict:
    remarks = [said for said, holds in doubts.items() if holds]
    score, found = hand.scores(work.writing).genuine, hand.differences(work.writing)
    reasons = list(map(str, found)) or ["no readable feature differs by much"]
    return Verdict(score >= 0, score, reasons, found, method, len(work.glyphs), remarks)
