"""Words between the neatener's form and the store's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inkd.pipeline.neatener import WrittenWord
from inkd.store.stored_word import UM_PER_MM, StoredWord, pack_shape, path_um
from inkd_protocols.ink import SAMPLE_COLUMNS, Ink


def stored(word: WrittenWord) -> StoredWord:
    return StoredWord(float(word.unit_mm), pack_shape(word.strokes), word.stroke_ids)


def recalled(word: StoredWord) -> WrittenWord:
    name, strokes = word.digest.hex(), []
    for path in word.paths_um:
        strokes.append(np.zeros((len(path), SAMPLE_COLUMNS)))
        strokes[-1][:, :2] = path / UM_PER_MM
    return WrittenWord([f"{name}.{n}" for n in range(len(strokes))], strokes, word.unit_mm)


def apart_from(ink: Ink, hand: Sequence[StoredWord]) -> list[StoredWord]:
    """Without the words learned from this very ink: a word whose twin is known would not move."""
    if not hand:
        return []
    written = {_unplaced(path_um(stroke.samples)) for stroke in ink}
    return [word for word in hand if not written.issuperset(map(_unplaced, word.paths_um))]


def _unplaced(path: NDArray[np.int32]) -> bytes:
    return (path - path[:1]).tobytes()
