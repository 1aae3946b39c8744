"""Steps and packs 100,000 live particles: the numba kernels against float32 numpy.

Both get the same strokes, of changing speed, width and pressure, and share the emitter. They take
turns of 200 frames on one thread, since at every frame each would evict the other from the cache.
The first turn fills them. A frame's time covers pouring, births, motion, deaths and packing.
"""

import gc
import json
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from numpy import float32 as f32

from inkd.brush.particles import ParticleSystem
from inkd.brush.particles import kernels as k
from inkd.brush.particles.system import TIDE_STEPS
from inkd_protocols.ink import Rows
from inkd_protocols.particles import LAYOUT, unpack_particles

LIVE = 100_000
BUDGET = 114_000
FILLING_STEPS = 200
TURN = f32(2 * np.pi)


class NumpySystem(ParticleSystem):
    """One contiguous array for each field, worked on in place, with numpy's SIMD sine."""

    def __init__(self, budget: int) -> None:
        super().__init__(budget)
        for name in k.BLOCK.names:
            setattr(self, name, np.zeros(budget, k.BLOCK[name].base))
        self.age, self.life = np.zeros(budget, f32), np.ones(budget, f32)
        self.age += 1
        self._scratch = np.empty((6, budget), f32)
        self._alive = np.zeros(budget, bool)
        self._packed = np.zeros(budget, LAYOUT)

    def _give_birth(self) -> None:
        at, trace, draws = self.emitter.births(np.flatnonzero(~self._alive))
        speed, breadth, strength = trace["speed"], trace["breadth"], trace["strength"]
        way_x, way_y, draw = trace["way_x"], trace["way_y"], draws.T
        gathering = 0.95 + 0.05 * breadth
        strand = trace["strand"] + draw[0] * trace["strands"].astype(float)
        kind = self.emitter.kinds[strand.astype(int) % k.STRAND_KINDS].T
        along = draw[0] * trace["length"] + (0.5 - strand % 1) * trace["spacing"] * gathering
        side = np.where(kind[0] < 0.5, f32(1), f32(-1))
        across = side * trace["width"] * (0.35 + 0.06 * draw[1])
        scatter = gathering * (kind[1] - 0.5) + (1 - gathering) * (draw[2] - 0.5)
        angle = side * (np.pi / 2) * (1 - 0.85 * speed) + scatter * (0.8 + breadth)
        cos, sin = np.cos(angle), np.sin(angle)
        self.root_x[at] = self.course_x[at] = trace["x"] + along * way_x - across * way_y
        self.root_y[at] = self.course_y[at] = trace["y"] + along * way_y + across * way_x
        self.way_x[at], self.way_y[at] = cos * way_x - sin * way_y, cos * way_y + sin * way_x
        scale = 1 + 0.3 * trace["width"]
        longest = scale * (2.5 + 9.0 * strength) * (0.45 + kind[2] * kind[2])
        self.reach[at] = self.left[at] = longest * (0.03 + draw[3])
        step = scale * (5.0 + 24.0 * speed) / k.STEPS_PER_S
        self.rate[at] = step / (step + longest)
        self.eddy[at] = TURN / (9.0 * scale)
        self.phase[at] = TURN * (kind[3] - k.WAVES * draw[3])
        self.ripple[at] = TURN * k.WAVES * draw[3]
        self.frequency[at] = TURN * (0.5 + 1.8 * speed) / k.STEPS_PER_S
        self.amplitude[at] = scale * (0.15 + 1.0 * strength) * draw[3]
        spread = 1 + 7 * draw[4] ** 4
        self.size[at] = np.sqrt(scale * (0.2 + 0.3 * strength) * (0.8 + 0.9 * draw[3]) * spread)
        self.density[at] = 255 * 0.7 * trace["flow"] * (1 - 0.7 * draw[3]) / spread
        self.tint[at] = trace["color"] | np.minimum(8 * speed, 7).astype(np.int32) << 3
        self.age[at] = 0
        self.life[at] = (k.STEPS_PER_S * (1.3 + 0.4 * draw[5].astype(float))).astype(int)
        self.stroke[at] = trace["stroke"]

    def step(self) -> None:
        if self.emitter.waiting:
            self._give_birth()
        self.steps += 1
        tide = TURN * f32(self.steps / TIDE_STEPS % 1)
        lived, a, b, c, dx, dy = self._scratch
        packed = self._packed
        self.age += 1
        np.less(self.age, self.life, out=self._alive)
        np.divide(self.age, self.life, out=lived)

        for out, course, shift in ((a, self.course_y, tide), (b, self.course_x, -tide)):
            np.multiply(course, self.eddy, out=out)
            out += shift
            np.sin(out, out=out)
            out *= self.reach
            out *= f32(k.DRIFT)
        np.multiply(self.left, self.rate, out=c)
        self.left -= c
        self.left *= self._alive
        for course, drift, way in ((self.course_x, a, self.way_x), (self.course_y, b, self.way_y)):
            course += drift
            course += np.multiply(c, way, out=drift)
        np.multiply(self.age, self.frequency, out=a)
        a += self.phase
        np.multiply(self.age, 1 / k.SWINGING_AFTER_STEPS, out=b).clip(0, 1, out=b)
        b *= self.amplitude
        np.cos(a, out=c)
        c *= b
        c *= self.ripple
        np.sin(a, out=a)
        a *= b
        np.subtract(self.course_x, np.multiply(a, self.way_y, out=b), out=self.x)
        np.add(self.course_y, np.multiply(a, self.way_x, out=b), out=self.y)
        np.subtract(self.x, self.root_x, out=dx)
        np.subtract(self.y, self.root_y, out=dy)
        dx += np.multiply(c, self.way_y, out=b)
        dy -= np.multiply(c, self.way_x, out=b)

        np.multiply(dx, dx, out=a)
        a += np.multiply(dy, dy, out=b)
        a += 1e-10
        np.divide(7, np.sqrt(a, out=a), out=a)
        for part in (dx, dy):
            part *= a
            part += 7.5
        packed["heading"] = dx.astype(np.uint8) + 16 * dy.astype(np.uint8)
        np.multiply(lived, 1 / k.FORMED_UNTIL, out=a).clip(0, 1, out=a)
        np.subtract(1, lived, out=b)
        a *= np.multiply(b, 1 / (1 - k.DYING_FROM), out=b).clip(0, 1, out=b)
        a *= self.density
        packed["opacity"] = np.add(a, 0.5, out=a)
        np.multiply(lived, 34, out=a)
        a += 52
        a *= self.size
        packed["size"] = a.clip(0, 255, out=a)
        stage = (lived >= k.FORMED_UNTIL).view(np.uint8) + (lived >= k.DYING_FROM).view(np.uint8)
        packed["look"] = self.tint.astype(np.uint8) + 64 * stage

    def frame(self) -> dict:
        alive = np.flatnonzero(self._alive)
        x, y = self.x.take(alive), self.y.take(alive)
        packed = self._packed.view(np.uint64).take(alive).view(LAYOUT)
        origin = np.floor([x.min(), y.min()])
        unit = (np.floor([x.max(), y.max()]) - origin + 1).max() / k.LAST_POSITION
        for name, values, start in (("x", x, origin[0]), ("y", y, origin[1])):
            values -= start
            values *= f32(1 / unit)
            packed[name] = np.add(values, 0.5, out=values)
        return {"count": len(alive), "origin": origin, "unit": unit, "data": packed.tobytes()}


def scribble() -> Iterator[tuple[str, Rows]]:
    """A frame's worth at a time, from a pen at 960 Hz that is fast enough to fill the budget."""
    for step in range(1 << 30):
        t_s = (16 * step + np.arange(16)) / 960
        turns = 45 * t_s + 1.4 * np.sin(30 * t_s)
        x_mm, y_mm = 150 + 130 * np.sin(turns), 105 + 90 * np.sin(1.3 * turns)
        pressure, width_mm = 0.5 + 0.45 * np.sin(5 * t_s), 4 + 3.5 * np.sin(7 * t_s)
        rows = np.column_stack([x_mm, y_mm, t_s, pressure, 0 * t_s, 0 * t_s, width_mm])
        yield str(step // 10), rows


def next_frame(system: ParticleSystem, stroke: str, rows: Rows) -> dict:
    system.pour(stroke, rows, "#1c2333ff")
    system.step()
    return dict(system.frame())


def disagreement(budget: int, steps: int) -> dict[str, float]:
    """The largest difference in each field, over every tenth frame. Raises if it is a real one."""
    allowed = {"position_mm": 0.05, "diameter_mm": 0.13, "opacity": 0.004, "brightness": 0}
    worst = dict.fromkeys([*allowed, "heading"], 0.0)
    systems = ParticleSystem(budget), NumpySystem(budget)
    for step, poured in zip(range(steps), scribble(), strict=False):
        frames = [next_frame(system, *poured) for system in systems]
        if not step % 10:
            ours, theirs = map(unpack_particles, frames)
            for name in allowed:
                apart = np.abs(getattr(ours, name) - getattr(theirs, name)).max()
                worst[name] = max(worst[name], float(apart))
            # These jump at a threshold, so rounding may flip a few.
            flipped = (np.abs(ours.heading - theirs.heading).max(1) > 0.15).mean()
            worst["heading"] = max(worst["heading"], float(flipped))
            if flipped > 0.01 or (ours.stage != theirs.stage).mean() > 0.02:
                raise RuntimeError("the two versions differ in heading or stage")
    if any(worst[name] > most for name, most in allowed.items()):
        raise RuntimeError(f"the two versions differ: {worst}")
    return worst


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    systems = {"numba": ParticleSystem(BUDGET), "numpy": NumpySystem(BUDGET)}
    took_s: dict[str, list[tuple[float, float]]] = {name: [] for name in systems}
    counts = []
    gc.collect()
    strokes = scribble()
    for turn in range(4 if quick else 16):
        pours = list(islice(strokes, FILLING_STEPS))
        for name, system in systems.items():
            for poured in pours:
                wall, cpu = time.perf_counter(), time.thread_time()
                count = next_frame(system, *poured)["count"]
                if turn:
                    took_s[name].append((time.perf_counter() - wall, time.thread_time() - cpu))
                    counts.append(count)
    if min(counts) < LIVE:
        raise RuntimeError(f"only {min(counts)} particles were alive")
    ms = {name: 1000 * np.percentile(took, (50, 99), axis=0) for name, took in took_s.items()}
    figures: dict[str, object] = {"frames": len(took_s["numba"]), "fewest_alive": min(counts)}
    for column, clock in enumerate(("wall", "cpu")):
        p50_p99 = {name: ms[name][:, column] for name in systems}
        figures[f"{clock}_ms_p50_p99"] = {name: v.round(2).tolist() for name, v in p50_p99.items()}
        figures[f"{clock}_speedup"] = (p50_p99["numpy"] / p50_p99["numba"]).round(2).tolist()
    return figures | {"largest_difference": disagreement(BUDGET, FILLING_STEPS)}


if __name__ == "__main__":
    print(json.dumps(measure(Path(), quick=True)))
