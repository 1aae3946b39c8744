"""What was written, what each witness has of it, and where they differ."""

import zlib
from collections import Counter
from typing import NamedTuple

from inkd.store.journal import open_journal


class Version(NamedTuple):
    revision: int
    final: bool
    crc: int


class Witness:
    """The highest revision of every stroke of every page, as a subscriber has heard of it."""

    def __init__(self):
        self.shown = {}  # a Version, or None for a stroke that is erased
        self.pens = {}
        self.unrevised = set()
        self._revisions = {}

    def hear(self, message):
        if message["type"] == "stroke":
            self.pens[message["stroke"]] = message["pen"]
            version = Version(message["revision"], message["final"], zlib.crc32(message["points"]))
            self._note(message, version)
        elif message["type"] == "erase":
            for erased in message["strokes"]:
                self._note(erased, None)

    def _note(self, change, version):
        stroke, revision = change["stroke"], change["revision"]
        if revision > self._revisions.get(stroke, 0):
            self._revisions[stroke], self.shown[stroke] = revision, version
            (self.unrevised.add if revision == 1 else self.unrevised.discard)(stroke)


class Written:
    """The writer's own account."""

    def __init__(self):
        self.pad_strokes = Counter()  # by the CRC of their samples
        self.tablet_strokes = self.samples = self.pages = 0
        self.erased = set()

    def note(self, samples):
        self.pad_strokes[zlib.crc32(samples.tobytes())] += 1
        self.samples += len(samples)


def journalled(page=None):
    with open_journal() as journal:
        pages = [page] if page else journal.numbers()
        return [stroke for each in pages for stroke in journal.strokes(each)]


def losses(written, kept, witnesses):
    """Counts of strokes, which should all be 0."""
    by_pad = Counter(zlib.crc32(s.samples) for s in kept if s.pen.startswith("pad"))
    shown = {
        s.id: None if s.erased else Version(s.revision, s.final, zlib.crc32(s.points)) for s in kept
    }
    return {
        "not_in_journal": (written.pad_strokes - by_pad).total()
        + max(written.tablet_strokes - (len(kept) - by_pad.total()), 0),
        "never_written": (by_pad - written.pad_strokes).total(),
        "not_final": sum(not stroke.final for stroke in kept),
        "wrongly_erased_or_shown": len(written.erased ^ {s.id for s in kept if s.erased}),
    } | {
        f"differ_at_{name}": len({stroke for stroke, _ in shown.items() ^ witness.shown.items()})
        for name, witness in witnesses.items()
    }
