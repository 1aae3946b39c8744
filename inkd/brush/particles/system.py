"""The emitter and its particles."""

import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inkd.brush.particles import kernels
from inkd.brush.particles.traces import TRACE, Tracer
from inkd.kernel import Floats, Integers
from inkd_protocols.messages import ParticlesMessage
from inkd_protocols.particles import MAX_COLORS

STROKES_FOLLOWED = 64
TIDE_STEPS = 9 * kernels.STEPS_PER_S
# The budget is spent over about a life, or fast writing would shed its particles in bursts.
SPENT_IN_S = 1.3

Births = tuple[Integers, NDArray[np.void], Floats]


class Emitter:
    """Decides how many particles are born, and where. `share` thins them out."""

    def __init__(self, budget: int, seed: int) -> None:
        self._budget = budget
        self.share = 1.0
        self.waiting: list[NDArray[np.void]] = []
        self.random = np.random.default_rng(seed)
        self.kinds = self.random.random((kernels.STRAND_KINDS, kernels.STRAND_DRAWS), np.float32)

    def births(self, free: Integers) -> Births:
        """A slot, a trace and random draws for each particle that the waiting ink sheds."""
        traces, self.waiting = (
            np.frombuffer(b"".join(map(np.ndarray.tobytes, self.waiting)), TRACE),
            [],
        )
        wanted = traces["births"].cumsum(dtype=np.float64)
        rounding, offset = self.random.random(2)
        allowed = min(self._budget * traces["seconds"].sum() / SPENT_IN_S, len(free))
        count = int(self.share * float(min(wanted[-1], allowed)) + rounding)
        slots = free[((np.arange(count) + offset) * len(free) / max(count, 1)).astype(np.int64)]
        sources = wanted.searchsorted(self.random.random(count) * wanted[-1])
        return slots, traces.take(sources), self.random.random((count, kernels.DRAWS), np.float32)


class ParticleSystem:
    """The same seed and the same calls give the same frames."""

    def __init__(self, budget: int, seed: int = 0) -> None:
        self.emitter = Emitter(budget, seed)
        self.steps = 0
        self._budget = budget
        self._blocks = np.zeros(-(-budget // kernels.LANES), kernels.BLOCK)
        self._free = np.empty(budget + 1, np.int64)
        self._words = np.empty(budget + 1, np.uint64)
        self._tracers: dict[str, Tracer] = {}
        self._colors: dict[str, int] = {}

    def pour(self, stroke: str, points: ArrayLike, color: str, wetness: float = 1.0) -> None:
        """A stroke's next rows, at least one. `wetness`, from 0 to 1, is its first flow rate."""
        tracer = self._tracers.pop(stroke, None)
        self._tracers[stroke] = tracer or Tracer(self.emitter.random.random() * 1000)
        if len(self._tracers) > STROKES_FOLLOWED:
            del self._tracers[next(iter(self._tracers))]
        traces = self._tracers[stroke].follow(points, wetness)
        traces["color"], traces["stroke"] = self._index_of(color), _tag(stroke)
        self.emitter.waiting.append(traces)

    def remove(self, strokes: Iterable[str]) -> None:
        tags = [_tag(stroke) for stroke in strokes]
        self._blocks["life"][np.isin(self._blocks["stroke"], tags)] = 0
        self.emitter.waiting = [w for w in self.emitter.waiting if w["stroke"][0] not in tags]

    def clear(self) -> None:
        self._blocks["life"] = 0
        self.emitter.waiting.clear()
        self._colors.clear()

    def step(self) -> None:
        if self.emitter.waiting:
            free = self._free[: kernels.find_free(self._blocks, self._budget, self._free)]
            kernels.give_birth(self._blocks, *self.emitter.births(free), self.emitter.kinds)
        self.steps += 1
        kernels.advance(self._blocks, self.steps / TIDE_STEPS % 1)

    def frame(self) -> ParticlesMessage:
        count, left_mm, top_mm, unit_mm = kernels.pack(self._blocks, self._words)
        return ParticlesMessage(
            type="particles",
            frame=self.steps,
            count=count,
            origin=[left_mm, top_mm],
            unit=unit_mm,
            colors=sorted(self._colors, key=self._colors.__getitem__),
            data=self._words[:count].astype("<u8", copy=False).tobytes(),
        )

    def _index_of(self, color: str) -> int:
        """One colour too many takes the place of the longest unused, whose particles go."""
        index = self._colors.pop(color, len(self._colors))
        if index == MAX_COLORS:
            index = self._colors.pop(next(iter(self._colors)))
            self._blocks["life"][self._blocks["tint"] % MAX_COLORS == index] = 0
            self.emitter.waiting = [w for w in self.emitter.waiting if w["color"][0] != index]
        self._colors[color] = index
        return index


def _tag(stroke: str) -> int:
    return zlib.crc32(stroke.encode()) >> 1
