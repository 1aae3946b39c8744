"""Birth, motion and packing.

A particle keeps its slot for life. Slots come in blocks, each field an array at a fixed offset, so
that the compiler sees that fields cannot overlap and moves a vector of particles at a time.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy import int32 as i32
from numpy.typing import NDArray

from inkd.kernel import Floats, Integers, kernel

STEPS_PER_S = 60  # one for each frame
LANES = 256
_FLOATS = (
    *("x", "y"),  # where it is shown: beside its course, by the oscillation
    *("course_x", "course_y", "root_x", "root_y", "way_x", "way_y"),
    *("reach", "left", "rate"),  # the flow's length, what is left of it, the share taken a step
    *("phase", "frequency", "amplitude"),  # in turns, turns a step and millimetres
    "ripple",  # the radians of the wave that lie between it and its root
    *("size", "density", "eddy"),
)
_INTEGERS = ("age", "life", "tint", "stroke", "look")  # a slot is free once age reaches life
BLOCK = np.dtype([(n, "f4", LANES) for n in _FLOATS] + [(n, "i4", LANES) for n in _INTEGERS])

DRAWS = 6  # random numbers for each birth
STRAND_KINDS, STRAND_DRAWS = 1024, 4
# A strand's particles lie along a wave of this many turns, which travels out from the stroke.
WAVES = 1.1
SWINGING_AFTER_STEPS = 30
# Shares of a life.
FORMED_UNTIL, DYING_FROM = 0.08, 0.45
# What the eddies of the water carry a particle in a step, as a share of its reach.
DRIFT = 0.004
LAST_POSITION = 65_535


@kernel
def _wave(turns: Any) -> Any:
    """sin(2 pi turns), to 1e-4. The library's own would not be vectorised."""
    ahead = turns - f32(0.25)
    folded = abs(ahead - np.floor(ahead) - f32(0.5)) - f32(0.25)
    square = folded * folded
    return folded * (f32(6.281268) + square * (f32(-41.095269) + square * f32(73.585515)))


@kernel
def find_free(blocks: Any, budget: int, free: Integers) -> int:
    count = 0
    for number in range(len(blocks)):
        block = blocks[number]
        for lane in range(min(LANES, budget - number * LANES)):
            free[count] = number * LANES + lane
            count += block.age[lane] >= block.life[lane]
    return count


@kernel
def give_birth(blocks: Any, slots: Integers, traces: Any, draws: Floats, kinds: Floats) -> None:
    """One particle for each slot, from the trace and the draws of the same index."""
    for index in range(len(slots)):
        trace, draw = traces[index], draws[index]
        block, lane = blocks[slots[index] // LANES], slots[index] % LANES
        speed, breadth, strength = trace.speed, trace.breadth, trace.strength

        # Breadth drives aggregation: particles gather into strands, whose ways they share.
        gathering = 0.95 + 0.05 * breadth
        strand = trace.strand + draw[0] * np.float64(trace.strands)
        kind = kinds[int(strand) % STRAND_KINDS]
        to_root = (0.5 - strand % 1) * trace.spacing * gathering
        along = draw[0] * trace.length + to_root
        side = 1.0 if kind[0] < 0.5 else -1.0
        # Breadth drives dispersion: across the stroke, and in direction.
        across = side * trace.width * (0.35 + 0.06 * draw[1])
        scatter = gathering * (kind[1] - 0.5) + (1 - gathering) * (draw[2] - 0.5)
        # Speed drives direction: slow ink seeps sideways, and fast ink is thrown after the pen.
        angle = side * np.pi / 2 * (1 - 0.85 * speed) + scatter * (0.8 + breadth)
        cos, sin = np.cos(angle), np.sin(angle)
        x = trace.x + along * trace.way_x - across * trace.way_y
        y = trace.y + along * trace.way_y + across * trace.way_x
        block.x[lane] = block.course_x[lane] = block.root_x[lane] = x
        block.y[lane] = block.course_y[lane] = block.root_y[lane] = y
        block.way_x[lane] = cos * trace.way_x - sin * trace.way_y
        block.way_y[lane] = cos * trace.way_y + sin * trace.way_x

        # Strength drives flow length, and speed drives flow speed.
        scale = 1 + 0.3 * trace.width
        longest = scale * (2.5 + 9.0 * strength) * (0.45 + kind[2] * kind[2])
        block.reach[lane] = block.left[lane] = longest * (0.03 + draw[3])
        step = scale * (5.0 + 24.0 * speed) / STEPS_PER_S
        block.rate[lane] = step / (step + longest)
        block.eddy[lane] = 1 / (9.0 * scale)
        # Speed drives the oscillation's frequency, and strength its amplitude.
        block.phase[lane] = kind[3] - WAVES * draw[3]
        block.ripple[lane] = 2 * np.pi * WAVES * draw[3]
        block.frequency[lane] = (0.5 + 1.8 * speed) / STEPS_PER_S
        block.amplitude[lane] = scale * (0.15 + 1.0 * strength) * draw[3]
        # Strength drives size. A few are broad and faint: the wash around the threads.
        spread = 1 + 7 * draw[4] ** 4
        block.size[lane] = np.sqrt(scale * (0.2 + 0.3 * strength) * (0.8 + 0.9 * draw[3]) * spread)
        # Flow rate drives ink density, and speed drives brightness.
        block.density[lane] = 0.7 * trace.flow * (1 - 0.7 * draw[3]) / spread
        block.tint[lane] = trace.color | int(min(8 * speed, 7)) << 3
        block.age[lane], block.life[lane] = 0, int(STEPS_PER_S * (1.3 + 0.4 * draw[5]))
        block.stroke[lane] = trace.stroke


@kernel
def advance(blocks: Any, tide: float) -> None:
    """One step. `tide` is in turns, and shifts the eddies. Free slots move too, unseen."""
    turn = f32(tide)
    for block in blocks:
        for i in range(LANES):
            age = i32(min(block.age[i] + 1, block.life[i]))
            lived = f32(age) / max(f32(block.life[i]), f32(1))
            is_alive = f32(age < block.life[i])
            flowed = block.left[i] * block.rate[i]
            # Each part of the current depends on the other axis, so it neither gathers nor parts.
            u, v = block.course_x[i] * block.eddy[i], block.course_y[i] * block.eddy[i]
            drift = f32(DRIFT) * block.reach[i] * is_alive
            course_x = block.course_x[i] + flowed * block.way_x[i] + drift * _wave(v + turn)
            course_y = block.course_y[i] + flowed * block.way_y[i] + drift * _wave(u - turn)
            amplitude = min(f32(age) * f32(1 / SWINGING_AFTER_STEPS), f32(1)) * block.amplitude[i]
            phase = block.phase[i] + f32(age) * block.frequency[i]
            swing = amplitude * _wave(phase)
            x, y = course_x - swing * block.way_y[i], course_y + swing * block.way_x[i]
            # The strand's tangent, so that particles drawn out along it join into a thread.
            slope = amplitude * block.ripple[i] * _wave(phase + f32(0.25))
            dx = x - block.root_x[i] + slope * block.way_y[i]
            dy = y - block.root_y[i] - slope * block.way_x[i]
            to_heading = f32(7) / np.sqrt(dx * dx + dy * dy + f32(1e-10))

            forming = min(lived * f32(1 / FORMED_UNTIL), f32(1))
            fading = min((f32(1) - lived) * f32(1 / (1 - DYING_FROM)), f32(1))
            opacity = i32(f32(255) * block.density[i] * forming * fading + f32(0.5))
            size = i32(min(block.size[i] * (f32(52) + f32(34) * lived), f32(255)))
            heading = i32(dx * to_heading + f32(7.5)) | i32(dy * to_heading + f32(7.5)) << 4
            stage = i32(lived >= f32(FORMED_UNTIL)) + i32(lived >= f32(DYING_FROM))
            block.look[i] = size | opacity << 8 | heading << 16 | (block.tint[i] | stage << 6) << 24
            block.x[i], block.y[i], block.course_x[i], block.course_y[i] = x, y, course_x, course_y
            # Zero once dead, or it would shrink into denormal numbers, which are slow.
            block.age[i], block.left[i] = age, (block.left[i] - flowed) * is_alive


@kernel
def pack(blocks: Any, words: NDArray[np.uint64]) -> tuple[int, float, float, float]:
    """A word for each live particle, with room for one more. Gives count, origin and unit."""
    # In whole millimetres, since only the extremes of integers are found a vector at a time.
    far = i32(1 << 24)
    left, top, right, bottom = far, far, i32(-far), i32(-far)
    for block in blocks:
        for i in range(LANES):
            aside = i32(2 * far * (block.age[i] >= block.life[i]))
            x, y = i32(np.floor(block.x[i])), i32(np.floor(block.y[i]))
            left, right = min(left, i32(x + aside)), max(right, i32(x - aside))
            top, bottom = min(top, i32(y + aside)), max(bottom, i32(y - aside))
    if left > right:
        return 0, 0.0, 0.0, 1.0
    unit = (max(right - left, bottom - top) + 1) / LAST_POSITION
    per_mm, count = f32(1 / unit), np.uint64(0)
    packed = np.empty(LANES, np.int64)
    for block in blocks:
        for i in range(LANES):
            column = i32((block.x[i] - f32(left)) * per_mm + f32(0.5))
            row = i32((block.y[i] - f32(top)) * per_mm + f32(0.5))
            packed[i] = column | row << 16 | block.look[i] << 32
        for i in range(LANES):
            words[count] = packed[i]
            count += np.uint64(block.age[i] < block.life[i])
    return int(np.int64(count)), float(left), float(top), unit
