"""Keeps the neatener's hand and the stored one in step. It runs in the neatening process."""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from inkd.pipeline.neatener import Neatener, Revision
from inkd.pipeline.stored_hand import recalled, stored
from inkd.store.names import name_key
from inkd.store.state import StoreError
from inkd.store.stored_word import StoredWord
from inkd.store.writers import MAX_WORDS, Writer, Writers

WORDS_PER_SLICE = 16

log = logging.getLogger(__name__)


class HandKeeper:
    """A store that fails stops nothing: changes wait, and `state` says why."""

    def __init__(self, neatener: Neatener, store: Writers) -> None:
        self._neatener = neatener
        self._store = store
        self._name: str | None = None
        self._writer: Writer | None = None  # as last seen in the store
        self._known: set[bytes] = set()  # digests of the stored words that the neatener has
        self._unrecalled: deque[StoredWord] = deque()
        self._unsaved: deque[StoredWord] = deque(maxlen=MAX_WORDS)
        self._erased: set[str] = set()
        self._relearned: set[str] = set()
        self._has_stored = False
        self._error: str | None = None

    @property
    def state(self) -> dict[str, object] | None:
        if self._name is None:
            return None
        words = self._writer.words - len(self._unrecalled) if self._writer else 0
        return {"writer": self._name, "words": max(words, 0), "error": self._error}

    @property
    def writer_id(self) -> int | None:
        return self._writer.id if self._writer else None

    @property
    def is_storing(self) -> bool:
        return self._name is not None or bool(self._erased)

    @property
    def has_failed(self) -> bool:
        return self._error is not None

    @property
    def is_recalling(self) -> bool:
        return bool(self._unrecalled)

    def is_for(self, name: str | None) -> bool:
        return (name and name_key(name)) == (self._name and name_key(self._name))

    def switch(self, name: str | None) -> list[Revision]:
        """Recalls the whole hand at once, so that the ink does not depend on timing."""
        revisions = self.close()
        self._name = name
        self._drop_hand()
        if name is not None:
            self._has_stored = True
            with self._noting_errors():
                if self._store.find(name) is None:
                    self._store.add(name, [])
                    # Not by name: `writers forget` cannot reach into a log.
                    log.info("A new writer begins")
            revisions += self.sync()
            while self.is_recalling:
                self.recall_some()
        return revisions

    def close(self) -> list[Revision]:
        """Saves what is left, open words too, and empties the neatener's hand."""
        revisions = self._neatener.start_over()
        self._collect()
        with self._noting_errors():
            self._save()
        return revisions

    def erase(self, stroke_ids: list[str]) -> None:
        """After the neatener has been told, since that closes the word."""
        self._collect()
        erased = set(stroke_ids)
        kept = (word for word in self._unsaved if erased.isdisjoint(word.stroke_ids))
        self._unsaved = deque(kept, maxlen=MAX_WORDS)
        if self._has_stored:
            self._erased |= erased

    def sync(self) -> list[Revision]:
        """Saves what has been learned, and follows what other processes have done."""
        self._collect()
        revisions = []
        with self._noting_errors():
            try:
                self._save()
            finally:  # a store that is full can still be read
                revisions = self._follow()
        return revisions

    def recall_some(self) -> None:
        count = min(WORDS_PER_SLICE, len(self._unrecalled))
        self._neatener.recall([recalled(self._unrecalled.popleft()) for _ in range(count)])

    def expect_old(self, stroke_id: str) -> None:
        """This stroke comes from the journal. Its word was stored then, or is not to be."""
        if self._name is not None:
            self._relearned.add(stroke_id)

    def _collect(self) -> None:
        words = self._neatener.take_learned()
        for word in map(stored, words) if self._name is not None else ():
            if word.stroke_ids[0] not in self._relearned:
                self._unsaved.append(word)
            elif word.digest in self._known:
                # A word whose twin is known would not move.
                self._neatener.forget(recalled(word).stroke_ids)
            self._relearned.difference_update(word.stroke_ids)

    def _save(self) -> None:
        self._store.erase(self._erased)
        self._erased.clear()
        if self._name is not None and self._unsaved:
            self._store.add(self._name, list(self._unsaved), to=self._writer)
            self._known.update(word.digest for word in self._unsaved)
            self._unsaved.clear()
            if self._writer:
                self._writer = self._writer._replace(revision=self._writer.revision + 1)

    def _follow(self) -> list[Revision]:
        if self._name is None:
            return []
        revisions, writer = [], self._store.find(self._name)
        if self._writer and (writer is None or writer.id != self._writer.id):
            revisions = self._neatener.start_over()
            self._neatener.take_learned()
            self._drop_hand()
        if writer and (self._writer is None or writer.revision != self._writer.revision):
            words = {word.digest: word for word in self._store.words(writer)}
            self._unrecalled.extend(words[digest] for digest in words if digest not in self._known)
            self._known = set(words)
        self._writer = writer
        if len(self._known) > 2 * MAX_WORDS and writer:
            self._known &= {word.digest for word in self._store.words(writer)}
        return revisions

    def _drop_hand(self) -> None:
        self._writer = None
        self._known.clear()
        self._unrecalled.clear()
        self._unsaved.clear()

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            if str(error) != self._error:
                log.error("The hand is not being stored: %s", error)
            self._error = str(error)
        else:
            self._error = None
