"""Who wrote it: the user's enrolled hands, and the masters who come enrolled."""

import difflib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from inkd.glyphs.form import Glyph
from inkd.pipeline.authorship_hand import Hand, Master, Verdict
from inkd.pipeline.authorship_samples import (
    Source,
    Work,
    Writing,
    characters_of_sample,
    described,
    samples_in,
)
from inkd.pipeline.writing import Character
from inkd.store.enrolments import Arrays, Enrolment, Enrolments, Sample
from inkd.store.names import name_key
from inkd.store.state import StoreError
from inkd.style.hands import panel
from inkd.style.hands import space as spaces
from inkd.style.hands.differences import Difference, Usual
from inkd.style.hands.judges import GlyphJudge
from inkd_protocols.ink import Ink, InkError, Rows

# Raise it when a sample is cut or measured in another way, yet hands.onnx stays as it is.
_MEASURES_VERSION = 1
_LEAST_RUNNING = 0.25


class Advice(NamedTuple):
    score: float
    reasons: list[Difference]


@dataclass(frozen=True, slots=True)
class Identity:
    name: str | None  # None is nobody known
    pinyin: str | None  # of a master
    scores: dict[str, float]  # best first; the best is named if it reaches 0
    count: int  # of characters or words


@dataclass(frozen=True, slots=True)
class Listed:
    name: str
    pinyin: str | None
    master: bool
    images: int
    inks: int


class Hands:
    """It follows enrolments that other processes make."""

    def __init__(self, folder: Path | None = None, model: Path = spaces.SHIPPED) -> None:
        self.store = Enrolments(folder)
        self.space, pinyin = spaces.load(model)
        self.maker = f"{self.space.fingerprint} {_MEASURES_VERSION}"
        self._masters = [self._master(*each) for each in pinyin.items()]
        self._era: int | None = None
        self._enrolled: dict[str, Enrolment] = {}
        self._loaded: dict[str, Hand] = {}
        self._panels: dict[bool, Arrays] = {}

    def enrolled(self) -> list[Enrolment]:
        if (era := self.store.era()) != self._era:
            self._enrolled = {name_key(each.name): each for each in self.store.all()}
            self._era, self._loaded, self._panels = era, {}, {}
        return list(self._enrolled.values())

    def masters(self) -> list[str]:
        """As "米芾 Mi Fu"."""
        return [each.label for each in self._masters]

    def names(self) -> list[str]:
        return [each.name for each in self.enrolled()] + self.masters()

    def hand(self, name: str) -> Hand | Master:
        """A master answers to either form of the name, unless the user has enrolled that."""
        key, own = name_key(name), {name_key(each.name): each.name for each in self.enrolled()}
        if key in own:
            return self._hand(key)
        masters = {form: each for each in self._masters for form in _forms(each)}
        if key in masters:
            return masters[key]
        known = own | {form: each.label for form, each in masters.items()}
        if close := difflib.get_close_matches(key, known, n=1):
            raise InkError(f"unknown hand {name!r}: did you mean {known[close[0]]!r}?")
        raise InkError(
            f"unknown hand {name!r} in {self.store.path.parent}: see `inkd hands list` and "
            "`inkd enroll`, or set INKD_STATE_DIR to another folder"
        )

    def enrolment(self, name: str) -> Enrolment | None:
        self.enrolled()
        return self._enrolled.get(name_key(name))

    def listed(self) -> list[Listed]:
        own = [Listed(name, None, False, images, inks) for name, images, inks in self.enrolled()]
        return own + [Listed(each.name, each.pinyin, True, 0, 0) for each in self._masters]

    def check_free(self, name: str) -> None:
        """A master's full label is how a viewer that may not see the user's hands asks for it."""
        if name_key(name) in map(name_key, self.masters()):
            raise InkError(f"{name} comes enrolled: choose another name")

    def add(self, name: str, samples: Sequence[Sample]) -> int:
        """Returns how many were new. `prepare` then spares the next question the work."""
        self.check_free(name)
        return self.store.add(name, samples)

    def prepare(self) -> None:
        """Describes every sample. The SVM, which only `identify` needs, waits for that."""
        for each in self.enrolled():
            if None in self.store.descriptions(each.name, self.maker).values():
                self._hand(name_key(each.name))

    def forget(self, name: str) -> Enrolment:
        if (gone := self.enrolment(name)) is None:
            raise InkError(f"{self.hand(name).label} comes with inkd, and cannot be forgotten")
        self.store.forget(name)
        return gone

    def work_in(self, sources: Sequence[Source], *, page: bool) -> Work:
        if not sources:
            raise InkError("give at least one file or ink")
        return Work.joined(
            [Work.of(samples_in(each, page=page)[0], self.space) for each in sources]
        )

    def verify(self, name: str, work: Work) -> Verdict:
        return self.hand(name).verdict(work)

    def advice(self, name: str, character: Character) -> Advice:
        hand, writing = self.hand(name), described([character], self.space)
        return Advice(hand.scores(writing).genuine, hand.differences(writing))

    def examples(self, name: str, most: int) -> list[Glyph]:
        """From all through the enrolment. The masters come with none."""
        if isinstance(self.hand(name), Master):
            return []
        ids = list(self.store.descriptions(name, ""))
        samples = self.store.samples(ids[:: max(len(ids) // most, 1)][:most]).values()
        return [each.glyph for sample in samples for each in characters_of_sample(sample)][:most]

    def identify(self, work: Work) -> Identity:
        """The masters are asked only if none of the user's own hands is plausible."""
        writing, scores = work.writing, self._own_scores(work)
        if max(scores.values(), default=-1) < 0:
            scores = self._masters_scores(writing) | scores
        ranked = dict(sorted(scores.items(), key=lambda each: -each[1]))
        name = next((name for name, score in ranked.items() if score >= 0), None)
        hand = self.hand(name) if name else None
        pinyin = hand.pinyin if isinstance(hand, Master) else None
        return Identity(name, pinyin, ranked, len(writing.points))

    def _own_scores(self, work: Work) -> dict[str, float]:
        self.enrolled()
        writing, scores = work.writing, {}
        pens = self._members(is_ink=True) if writing.is_ink else []
        for hand in map(self._hand, pens):
            if signed := hand.signed(work):
                scores[hand.name] = signed.plausible
        for is_ink, open_to in ((True, pens), (False, self._enrolled.keys() - pens)):
            keys = self._members(is_ink)
            if not (wanted := {key for key in open_to if self._enrolled[key].name not in scores}):
                continue
            points = writing.penwork if is_ink else writing.points
            degrees = panel.degrees(self._panel(is_ink), points) if len(keys) > 1 else [0.0]
            own = {key: float(d) for key, d in zip(keys, degrees, strict=True) if key in wanted}
            best = self._hand(max(own, key=own.__getitem__))
            top = best.scores(writing).plausible if best.can_judge(writing) else -1.0
            scores |= _beneath(top, {self._enrolled[key].name: own[key] for key in own})
        return scores

    def _masters_scores(self, writing: Writing) -> dict[str, float]:
        degrees = panel.degrees(self.space.part("panel"), writing.points).tolist()
        own = {
            master: degree
            for master, degree in zip(self._masters, degrees, strict=True)
            if not _forms(master) & self._enrolled.keys()
        }
        if not own:
            return {}
        top = max(own, key=own.__getitem__).scores(writing).plausible
        if writing.is_ink or writing.running.mean() < _LEAST_RUNNING:
            top = min(top, -1.0)  # they are known only by their running script, with a brush
        return _beneath(top, {master.name: degree for master, degree in own.items()})

    def _members(self, is_ink: bool) -> list[str]:
        return [key for key, each in self._enrolled.items() if each.inks or not is_ink]

    def _panel(self, is_ink: bool) -> Arrays:
        name = "penwork" if is_ink else "shape"
        if (fit := self._panels.get(is_ink) or self.store.fit(name, self.maker)) is None:
            writings = [self._hand(key).like(is_ink) for key in self._members(is_ink)]
            rows: list[Rows] = [each.penwork if is_ink else each.points for each in writings]
            fit = panel.fitted_to_pens(rows) if is_ink else panel.fitted(rows)
            with suppress(StoreError):  # such as a full disk: it is only to save time
                self.store.keep_fit(name, self.maker, fit, self._era or 0)
        if len(fit["classes"]) != len(self._members(is_ink)):
            raise InkError("the enrolled hands have just changed: ask again")
        self._panels[is_ink] = fit
        return fit

    def _hand(self, key: str) -> Hand:
        if key not in self._loaded:
            name = self._enrolled[key].name
            stored = self.store.descriptions(name, self.maker)
            missing = self.store.samples([id_ for id_, arrays in stored.items() if arrays is None])
            made = {i: Work.of([s], self.space).writing.as_arrays() for i, s in missing.items()}
            if made:
                with suppress(StoreError):
                    self.store.describe(self.maker, made)
            writings = {i: Writing.from_arrays(a) for i, a in (stored | made).items() if a}
            kinds = [[w for w in writings.values() if w.is_ink == kind] for kind in (False, True)]
            pictured, penned = (Writing.joined(each) if each else None for each in kinds)

            def inks() -> list[Ink]:
                samples = self.store.samples([i for i, each in writings.items() if each.is_ink])
                return [ink for _, ink in sorted(samples.items()) if isinstance(ink, list)]

            self._loaded[key] = Hand(name, self.space, pictured, penned, inks)
        return self._loaded[key]

    def _master(self, name: str, pinyin: str) -> Master:
        own = self.space.part(name)
        judge = GlyphJudge(own["direction"], float(own["offset"]), float(own["spread"]))
        habits = (Usual(*row) for row in own["habits"].tolist())
        return Master(name, pinyin, judge, dict(zip(self.space.features, habits, strict=True)))


def _forms(master: Master) -> set[str]:
    return {name_key(form) for form in (master.name, master.pinyin, master.label) if form}


def _beneath(top: float, degrees: dict[str, float]) -> dict[str, float]:
    """The SVM's choice gets its own judge's score, and the others trail it as they do there."""
    best = max(degrees.values())
    return {name: top - (best - degree) for name, degree in degrees.items()}
