"""One page being written, frame by frame."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from inkd.brush.particles import ParticleSystem
from inkd.brush.raster import Pixels, paint
from inkd.brush.trail import brushed_mm
from inkd.brush.width import carried
from inkd.formats.document import Look, Sheet
from inkd.formats.drawing import draw
from inkd.formats.png import lay, pixel_visits
from inkd_protocols.ink import Rows, Stroke, T, X, Y
from inkd_protocols.particles import FRAMES_PER_S as PARTICLE_STEPS_PER_S
from inkd_protocols.particles import unpack_particles

LONGEST_PAUSE_S = 2.0
HOLD_S = 2.0  # the finished page
# In the film's own time, so that the eye can follow at any speed.
NEAT_AFTER_S, GLIDE_S = 0.7, 0.4
PARTICLE_BUDGET = 6000
_WASH_PIXELS_PER_MM = 4.0  # at most: it is soft, and so its cost does not grow with the zoom
_WASH_VISITS = 200 * PARTICLE_BUDGET
_VISITS_PER_SAMPLE, _VISITS_PER_STROKE = 30, 100_000  # redrawing's overheads, as pixel visits


class Take(NamedTuple):
    """A stroke's part in the film."""

    number: int
    look: Look
    samples: Rows
    widths_mm: Rows
    shown_s: Rows  # when each sample appears
    neat: Rows | None

    @property
    def still_s(self) -> float:
        return float(self.shown_s[-1]) + (0 if self.neat is None else NEAT_AFTER_S + GLIDE_S)

    def at(self, now_s: float) -> Sheet:
        count = max(int(self.shown_s.searchsorted(now_s, "right")), 1)
        rows, widths_mm = self.samples[:count], self.widths_mm[:count]
        share = min(1 - (self.still_s - now_s) / GLIDE_S, 1)
        if self.neat is not None and share > 0:
            rows, widths_mm = self.neat.copy(), carried(self.widths_mm, self.samples, self.neat)
            for axis in (X, Y):
                written = carried(self.samples[:, axis], self.samples, self.neat)
                rows[:, axis] += (written - rows[:, axis]) * (1 - share * share * (3 - 2 * share))
        return Sheet([Stroke(rows)], [self.look._replace(widths_mm=widths_mm)])


class Animation:
    def __init__(self, sheet: Sheet, neat: Sheet | None, speed: float) -> None:
        """With `neat`, each stroke glides to its shape there soon after it is written."""
        self._takes = list(_takes(sheet, neat, speed))
        both = sheet
        if neat:
            both = Sheet(sheet.ink + neat.ink, sheet.each_look() + neat.each_look(), sheet.size_mm)
        self.drawing = draw(both)
        self.seconds = max((take.still_s for take in self._takes), default=0) + HOLD_S

    def frame_count(self, per_s: int) -> int:
        return math.ceil(self.seconds * per_s)

    def pixel_visits(self, size: tuple[int, int], per_s: int, particles: bool) -> float:
        """A stroke is painted afresh in each frame until it is still."""
        samples = np.array([len(take.samples) for take in self._takes])
        frames = np.array([1 + (take.still_s - take.shown_s[0]) * per_s for take in self._takes])
        each = pixel_visits(self.drawing, self._per_mm(size)) / max(samples.sum(), 1)
        ink = frames @ (samples * (each + _VISITS_PER_SAMPLE) + _VISITS_PER_STROKE)
        return float(ink) + particles * self.frame_count(per_s) * _WASH_VISITS

    def frames(self, size: tuple[int, int], per_s: int, particles: bool) -> Iterator[Pixels]:
        per_mm = self._per_mm(size)
        corner_mm = self.drawing.corner_mm + (self.drawing.size_mm - np.divide(size, per_mm)) / 2
        paper = np.full((size[1], size[0], 3), 255, np.uint8)
        waiting, moving = deque(self._takes), deque[Take]()
        wash = _Wash(self._takes) if particles else None
        for number in range(self.frame_count(per_s)):
            now_s = number / per_s
            while waiting and waiting[0].shown_s[0] <= now_s:
                moving.append(waiting.popleft())
            while moving and moving[0].still_s <= now_s:
                take = moving.popleft()
                lay(draw(take.at(now_s)), paper, corner_mm, per_mm, take.number)
            frame = paper.copy()
            for take in moving:
                lay(draw(take.at(now_s)), frame, corner_mm, per_mm, take.number)
            if wash:
                wash.lay(now_s, frame, corner_mm, per_mm)
            yield frame

    def _per_mm(self, size: tuple[int, int]) -> float:
        return float(np.divide(size, self.drawing.size_mm).min())


def _takes(sheet: Sheet, neat: Sheet | None, speed: float) -> Iterator[Take]:
    """One stroke after another, with long pauses cut short."""
    clock_s, lifted_s, number = 0.0, math.inf, 0
    for place, (stroke, look) in enumerate(zip(sheet.ink, sheet.each_look(), strict=True)):
        if stroke.tool != "pen":
            continue
        samples, times_s = stroke.samples, np.maximum.accumulate(stroke.samples[:, T])
        waits_s = np.clip(np.diff(times_s, prepend=lifted_s), 0, LONGEST_PAUSE_S)
        shown_s = clock_s + waits_s.cumsum() / speed
        clock_s, lifted_s = shown_s[-1], times_s[-1]
        widths_mm = brushed_mm(look.brush, samples) if look.widths_mm is None else look.widths_mm
        neater = neat.ink[place].samples if neat and look.is_writing else None
        yield Take(number, look, samples, widths_mm, shown_s, neater)
        number += 1


class _Wash:
    """The particles that the writing sheds."""

    def __init__(self, takes: list[Take]) -> None:
        self._system = ParticleSystem(PARTICLE_BUDGET)
        self._takes, self._poured = deque(takes), 0

    def lay(self, now_s: float, frame: Pixels, corner_mm: Rows, per_mm: float) -> None:
        while self._system.steps < now_s * PARTICLE_STEPS_PER_S:
            self._pour(self._system.steps / PARTICLE_STEPS_PER_S)
            self._system.step()
        message = self._system.frame()
        if not message["count"]:
            return
        motes = unpack_particles(message)
        size, shrink = frame.shape[1::-1], math.ceil(per_mm / _WASH_PIXELS_PER_MM)
        per_mm /= shrink
        # Each is a short dash along its heading.
        centres, radii = (motes.position_mm - corner_mm) * per_mm, motes.diameter_mm * per_mm / 2
        reach = motes.heading * np.clip(2 * radii, 1, 2)[:, None]
        discs = np.c_[centres - reach, radii, centres + reach, radii].reshape(-1, 3)
        inks = np.array([[*bytes.fromhex(color[1:])] for color in message["colors"]], float)
        colors = inks[motes.color]
        colors[:, 3] *= motes.opacity * (0.3 - 0.15 * motes.brightness)
        wash = np.full_like(frame[::shrink, ::shrink], 255)
        paint(wash, discs, np.arange(0, len(discs) + 1, 2), colors)
        # At half strength, so that the writing is always the stronger.
        box = (0, 0, size[0] / shrink, size[1] / shrink)
        pale = Image.fromarray(128 + wash // 2).resize(size, Image.Resampling.BILINEAR, box)
        np.minimum(frame, np.asarray(pale), out=frame)

    def _pour(self, now_s: float) -> None:
        while self._takes:
            take = self._takes[0]
            due = slice(self._poured, int(take.shown_s.searchsorted(now_s, "right")))
            rows = np.c_[take.samples[due], take.widths_mm[due]]
            if len(rows):
                rows[:, T] -= take.samples[0, T]
                wetness = 1 - take.look.brush.dryness
                self._system.pour(str(take.number), rows, take.look.color, wetness)
            self._poured = due.stop
            if due.stop < len(take.samples):
                return
            self._takes.popleft()
            self._poured = 0
