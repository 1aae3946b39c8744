"""Joins the stages that turn finished strokes into neat ones, for the daemon and for files."""

from collections import OrderedDict, deque
from collections.abc import Iterable

from inkd.beautify.levelling.stage import Levelling
from inkd.beautify.token_means import Revision as Revision
from inkd.beautify.token_means import TokenMeans
from inkd.beautify.word import WrittenWord as WrittenWord
from inkd.pipeline.refiner import PAUSE_S
from inkd.pipeline.settings import Settings
from inkd_protocols.ink import Rows, T

# As many as a file may hold. Older ink can no longer be polished.
POLISHABLE_SAMPLES = 5_000_000


class _FinishedWords:
    """Apart from the neatener, so that no cycle keeps a dropped hand's large arrays alive."""

    def __init__(self) -> None:
        self.by_stroke: OrderedDict[str, WrittenWord] = OrderedDict()
        self.unsaved: deque[WrittenWord] = deque(maxlen=10_000)
        self._samples = 0

    def keep(self, word: WrittenWord) -> None:
        self.unsaved.append(word)
        self.by_stroke.update(dict.fromkeys(word.stroke_ids, word))
        self._samples += sum(map(len, word.strokes))
        while self._samples > POLISHABLE_SAMPLES:
            self.drop(next(iter(self.by_stroke)))

    def drop(self, stroke_id: str) -> None:
        if word := self.by_stroke.pop(stroke_id, None):
            self._samples -= len(word.strokes[word.stroke_ids.index(stroke_id)])

    def stop_polishing(self) -> None:
        self.by_stroke.clear()
        self._samples = 0


class Neatener:
    """Does what a `Refiner` is asked. Each method returns the revisions that follow."""

    def __init__(self, settings: Settings) -> None:
        self._words = _FinishedWords()
        self._means = TokenMeans(settings.neatness, self._words.keep)
        self._levelling = Levelling(settings.level, POLISHABLE_SAMPLES)
        self._lifted_s: dict[str, float] = {}

    @property
    def stored_tokens(self) -> int:
        return self._means.hand.tokens

    def configure(self, settings: Settings) -> list[Revision]:
        self._means.neatness = settings.neatness
        self._levelling.strength = settings.level
        return []

    def add(self, pen: str, stroke_id: str, samples: Rows) -> list[Revision]:
        # By the samples' own clock, so that a file or a fast replay pauses where the writer did.
        landed_s = samples.item(0, T)
        has_paused = landed_s - self._lifted_s.get(pen, landed_s) >= PAUSE_S
        self._lifted_s[pen] = samples.item(-1, T)
        settled = self.settle(pen) if has_paused else []
        self._levelling.expect(pen, stroke_id)
        return settled + self._levelling.add(self._means.add(pen, stroke_id, samples))

    def drafts(self) -> list[Revision]:
        return self._means.drafts()

    def settle(self, pen: str) -> list[Revision]:
        return self._levelling.add(self._means.settle(pen)) + self._levelling.rest(pen)

    def release(self, pen: str) -> list[Revision]:
        self._lifted_s.pop(pen, None)
        return self._levelling.add(self._means.release(pen)) + self._levelling.release(pen)

    def forget(self, stroke_ids: list[str]) -> list[Revision]:
        revisions = self._levelling.add(self._means.forget(stroke_ids))
        self._levelling.forget(stroke_ids)
        return revisions

    def drop(self, stroke_ids: list[str]) -> None:
        """They stay in the hand, but can no longer be polished."""
        for stroke_id in stroke_ids:
            self._words.drop(stroke_id)
        self._levelling.drop(stroke_ids)

    def polish(self, stroke_ids: Iterable[str]) -> list[Revision]:
        """Redoes the words that these strokes belong to, with all that has been learned."""
        revisions, wanted = self._levelling.add(self._means.release_all()), list(stroke_ids)
        redone: dict[str, Rows] = {}
        for stroke_id in wanted:
            if stroke_id not in redone and (word := self._words.by_stroke.get(stroke_id)):
                redone.update(self._means.redo(word))
        return revisions + self._levelling.redo(redone, wanted)

    def recall(self, words: Iterable[WrittenWord]) -> None:
        """Learns stored words, oldest first."""
        for word in words:
            self._means.recall(word)

    def take_learned(self) -> list[WrittenWord]:
        """The words learned since the last call, for whoever stores the hand."""
        words = list(self._words.unsaved)
        self._words.unsaved.clear()
        return words

    def start_over(self) -> list[Revision]:
        """For another writer: the hand is forgotten, and its ink is no longer polished."""
        revisions = self._levelling.add(self._means.release_all()) + self._levelling.release_all()
        self._means = TokenMeans(self._means.neatness, self._words.keep)
        self._words.stop_polishing()
        return revisions

    def forget_all(self) -> list[Revision]:
        """As `start_over`, and no sample stays in memory, not even for whoever stores the hand."""
        revisions = self.start_over()
        self._levelling = Levelling(self._levelling.strength, POLISHABLE_SAMPLES)
        self._words.unsaved.clear()
        return revisions
