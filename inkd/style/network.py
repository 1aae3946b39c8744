"""The twin network: a glyph's script, and a vector for its style. See docs/models/style.md."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkd.glyphs.form import Glyph
from inkd.glyphs.model import Model, shipped

SCRIPTS = ("seal", "clerical", "cursive", "running", "regular")
PROJECTION = 96  # the first numbers of an embedding, which were learnt from named hands

_BATCH = 16
# No one character may outvote a page: a work has its slips, and its borrowed forms.
_LEAST_VOTE = 0.02


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    probabilities: dict[str, float]  # by script, supposing that it is Chinese writing: sum 1
    chinese: float  # the probability that it is
    embedding: NDArray[np.float32]  # of length 1

    @property
    def script(self) -> str | None:
        """None for what is not Chinese writing."""
        return max(SCRIPTS, key=self.probabilities.__getitem__) if self.chinese >= 0.5 else None


def read(glyphs: Sequence[Glyph], model: Model | None = None) -> list[Reading]:
    model, readings = model or shipped("style"), []
    for start in range(0, len(glyphs), _BATCH):
        outputs = model(glyphs=np.stack(glyphs[start : start + _BATCH]))
        readings += [
            Reading(dict(zip(SCRIPTS, scripts.tolist(), strict=True)), float(chinese), embedding)
            for scripts, chinese, embedding in zip(*outputs, strict=True)
        ]
    return readings


def together(readings: Sequence[Reading]) -> Reading:
    """One verdict for a work or a page, of one or more characters."""
    chinese = np.array([each.chinese for each in readings])
    votes = np.log(
        [[each.probabilities[name] + _LEAST_VOTE for name in SCRIPTS] for each in readings]
    )
    # Characters in one hand err alike, so that n of them count for only the root of n.
    evidence = chinese @ votes / np.sqrt(max(chinese.sum(), 1))
    odds = np.exp(evidence - evidence.max())
    probabilities = dict(zip(SCRIPTS, (odds / odds.sum()).tolist(), strict=True))
    if len(readings) == 1:
        probabilities = readings[0].probabilities
    embedding = np.mean([each.embedding for each in readings], axis=0)
    return Reading(probabilities, float(chinese.mean()), embedding / np.linalg.norm(embedding))


def fingerprint() -> str:
    """Embeddings compare only with those of the same fingerprint."""
    return shipped("style").fingerprint
