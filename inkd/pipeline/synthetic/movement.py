"""How a pen travels along a curve: speed, tremor, pressure and tilt."""

import numpy as np
from numpy.typing import NDArray

from inkd.pipeline.synthetic.curves import Curve
from inkd.pipeline.synthetic.noise import MotorNoise
from inkd_protocols.ink import Rows

SAMPLE_INTERVAL_S = 0.005

# Lengths are in x-heights, because people take about as long over a letter at any size.
_STEP = 0.02
_SPEED_AT_UNIT_RADIUS = 20.0
_TOP_SPEED = 26.0
_LANDING_SPEED = 2.0
_LIFTING_SPEED = 7.0
_ACCELERATION = 420.0
_SHORTEST_STROKE_S = 0.03


def move_along(curve_mm: Curve, start_s: float, x_height_mm: float, noise: MotorNoise) -> Rows:
    """The samples of one stroke. `curve_mm` is on the page, with y down."""
    path_mm, reached_s = _schedule(curve_mm, x_height_mm)
    duration_s = max(reached_s[-1] * np.exp(noise.slip(0.08)), _SHORTEST_STROKE_S)
    count = round(duration_s / SAMPLE_INTERVAL_S) + 1
    t_s = np.arange(count) * SAMPLE_INTERVAL_S
    progress_s = np.linspace(0.0, reached_s[-1], count)
    x_mm = np.interp(progress_s, reached_s, path_mm.real)
    y_mm = np.interp(progress_s, reached_s, path_mm.imag)

    pressure = _pressure(t_s, np.gradient(y_mm, t_s) / x_height_mm, noise)
    # The wrist stays put while the fingers reach, so the pen leans with the tip's position.
    tilt_x = 24 - 1.5 * np.tanh((x_mm - x_mm[0]) / x_height_mm) + noise.wander(t_s, 2, period=1.5)
    tilt_y = 30 - 3.0 * np.tanh((y_mm - y_mm[0]) / x_height_mm) + noise.wander(t_s, 2, period=1.5)
    x_mm += x_height_mm * noise.wander(t_s, 0.006, period=0.08)
    y_mm += x_height_mm * noise.wander(t_s, 0.006, period=0.08)
    return np.column_stack(
        [x_mm, y_mm, start_s + t_s, pressure, tilt_x.clip(-60, 60), tilt_y.clip(-60, 60)]
    )


def _schedule(curve_mm: Curve, x_height_mm: float) -> tuple[Curve, NDArray[np.float64]]:
    """Evenly spaced points on the curve, and the time at which each is reached."""
    travelled = np.cumsum(np.abs(np.diff(curve_mm, prepend=curve_mm[0]))) / x_height_mm
    along = np.linspace(0.0, travelled[-1], max(round(travelled[-1] / _STEP), 4))
    path_mm = np.interp(along, travelled, curve_mm)
    step = along[1]

    chords = np.diff(path_mm)
    curvature = np.abs(np.angle(chords[1:] * chords[:-1].conj())) / step
    # The two-thirds power law of drawing movements: speed goes with the cube root of the radius.
    speed = np.minimum(_SPEED_AT_UNIT_RADIUS / np.cbrt(curvature + 1e-9), _TOP_SPEED)
    squared = np.concatenate([[_LANDING_SPEED], speed, [_LIFTING_SPEED]]) ** 2

    # The hand needs room to speed up after each slow place, and to brake before it.
    room = 2 * _ACCELERATION * along
    squared = room + np.minimum.accumulate(squared - room)
    squared = np.minimum.accumulate((squared + room)[::-1])[::-1] - room
    speed = np.sqrt(squared)
    return path_mm, np.concatenate([[0.0], np.cumsum(2 * step / (speed[1:] + speed[:-1]))])


def _pressure(
    t_s: NDArray[np.float64], downward_speed: NDArray[np.float64], noise: MotorNoise
) -> NDArray[np.float64]:
    """Builds after landing, is greater on downstrokes, and fades before the lift."""
    held = 0.55 + 0.17 * np.tanh(downward_speed / 10) + noise.wander(t_s, 0.05, period=0.7)
    ramp_s = min(0.025, t_s[-1] / 8)
    landing = 1 - 0.45 * np.exp(-t_s / (0.6 * ramp_s))
    lifting = 1 - 0.7 * np.exp((t_s - t_s[-1]) / ramp_s)
    pressure: NDArray[np.float64] = np.clip(held * landing * lifting, 0.05, 1.0)
    return pressure
