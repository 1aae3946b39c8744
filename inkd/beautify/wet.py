"""Wet ink: causal smoothing of a live stroke, and a short predicted tail.

A Kalman filter follows position, velocity and acceleration. Its model of the hand is a velocity
that swings like a damped oscillator, so it expects the turns of handwriting and does not trail
behind them as a low-pass filter must. Both axes share one covariance.

This runs for every sample ahead of the first message, also while numba compiles, so it is scalar
Python with the matrices written out. Points and vectors are complex numbers, x + iy.
"""

from math import tau

# The hand. Its jerk is noise that grows with speed, and with recent misses, which keeps corners.
_RESONANCE_RAD_S = tau * 3.8
_DAMPING_PER_S = 17.0
_JERK_AT_REST_MM2_S5 = 9.0e5
_JERK_PER_SPEED2 = 1.6e3
_JERK_PER_MISS2 = 2.4e6
_MISS_MEMORY_S = 0.03
# A little of that noise moves the position directly: paper has grain and hands have tremor.
_SLIP_S4 = 3.6e-9
_LANDING_SPEED_MM_S = 12.0
_LANDING_ACCELERATION_MM_S2 = 450.0

# The sensor, at the default smoothing. Noise is a density, which gives one bandwidth at any rate.
_NOISE_MM = 0.08
_NOISE_INTERVAL_S = 0.01
_LEASH_MM = 0.35
_FAST_MM_S = 100.0
_WEAKEST_SMOOTHING = 0.01

# The clock.
_UNTIMED_INTERVAL_S = 0.008
_SHORTEST_STEP_S = 0.0005
_INTERVAL_BLEND = 0.35
_PACE_TRUSTED_MM_S = 80.0

# After a pause or a leap, earlier motion says nothing about what follows.
_PAUSE_S = 0.1
_LEAP_MM = 30.0

TAIL_S = 0.016
LONGEST_TAIL_MM = 10.0
_SHORTEST_TAIL_MM = 0.05
_TAIL_TRUSTED_MM_S = 4.0
_TAIL_DOUBT_PER_MISS2 = 1600.0
_TAIL_BRAKING_S = 0.005
_TAIL_VELOCITY_SHARE = 0.85
_TAIL_ACCELERATION_SHARE = 0.8
_TAIL_HINT_SHARE = 2.2


class WetInk:
    """Smooths one stroke. `smoothing` runs from 0 (output equals input) to 1.

    Samples must be finite and their time must not fall, though it may stand still.
    """

    __slots__ = (
        "_acceleration",
        "_committed",
        "_covariance",
        "_hint",
        "_interval_s",
        "_is_off",
        "_leash_mm",
        "_miss_mm2",
        "_noise_mm2",
        "_position",
        "_t_s",
        "_velocity",
    )

    def __init__(self, smoothing: float = 0.5) -> None:
        self._is_off = smoothing < _WEAKEST_SMOOTHING
        strength = 2 * max(smoothing, _WEAKEST_SMOOTHING)
        self._noise_mm2 = (_NOISE_MM * strength * strength) ** 2
        self._leash_mm = _LEASH_MM * strength
        self._land(0j, float("-inf"))

    def _land(self, pen: complex, t_s: float) -> None:
        self._t_s = t_s
        self._interval_s = 0.0
        self._position = self._committed = pen
        self._velocity = self._acceleration = self._hint = 0j
        self._miss_mm2 = 0.0
        # The upper triangle, by rows, over position (p), velocity (v) and acceleration (a).
        self._covariance = (
            self._noise_mm2,
            0.0,
            0.0,
            _LANDING_SPEED_MM_S**2,
            0.0,
            _LANDING_ACCELERATION_MM_S2**2,
        )

    def advance(self, x_mm: float, y_mm: float, t_s: float) -> tuple[float, float]:
        """The committed position for this sample: within 0.7 mm × `smoothing` of the pen."""
        pen = complex(x_mm, y_mm)
        elapsed_s = t_s - self._t_s
        travel = pen - self._position
        if elapsed_s > _PAUSE_S or abs(travel) > _LEAP_MM:
            self._land(pen, t_s)
            return x_mm, y_mm
        self._t_s = t_s
        velocity, acceleration = self._velocity, self._acceleration
        speed2 = velocity.real * velocity.real + velocity.imag * velocity.imag
        dt = self._step_s(elapsed_s, travel, speed2)

        # The oscillator's transition by the trapezoid rule, which is stable for any step.
        half = 0.5 * dt
        spring = _RESONANCE_RAD_S * _RESONANCE_RAD_S
        scale = 2.0 / (1.0 + half * (_DAMPING_PER_S + half * spring))
        v_from_a = half * scale
        a_from_v = -spring * v_from_a
        v_from_v = 1.0 + half * a_from_v
        a_from_a = scale - 1.0
        p_from_v = half * (1.0 + v_from_v)
        p_from_a = half * v_from_a

        # Predict the covariance: F P F' + Q.
        pp, pv, pa, vv, va, aa = self._covariance
        jerk = dt * (
            _JERK_AT_REST_MM2_S5 + _JERK_PER_SPEED2 * speed2 + _JERK_PER_MISS2 * self._miss_mm2
        )
        dt2 = dt * dt
        fp_pp = pp + p_from_v * pv + p_from_a * pa
        fp_pv = pv + p_from_v * vv + p_from_a * va
        fp_pa = pa + p_from_v * va + p_from_a * aa
        fp_vv = v_from_v * vv + v_from_a * va
        fp_va = v_from_v * va + v_from_a * aa
        fp_av = a_from_v * vv + a_from_a * va
        fp_aa = a_from_v * va + a_from_a * aa
        pp = fp_pp + p_from_v * fp_pv + p_from_a * fp_pa + jerk * (dt2 * dt2 / 20.0 + _SLIP_S4)
        pv = v_from_v * fp_pv + v_from_a * fp_pa + jerk * dt2 * dt / 8.0
        pa = a_from_v * fp_pv + a_from_a * fp_pa + jerk * dt2 / 6.0
        vv = v_from_v * fp_vv + v_from_a * fp_va + jerk * dt2 / 3.0
        va = a_from_v * fp_vv + a_from_a * fp_va + jerk * half
        aa = a_from_v * fp_av + a_from_a * fp_aa + jerk

        # Correct by how far the prediction missed the pen.
        miss = travel - velocity * p_from_v - acceleration * p_from_a
        noise_mm2 = self._noise_mm2 * _NOISE_INTERVAL_S / dt
        weight = 1.0 / (pp + noise_mm2)
        kept, v_gain, a_gain = noise_mm2 * weight, pv * weight, pa * weight
        offset = miss * kept
        self._position = pen - offset
        self._acceleration = velocity * a_from_v + acceleration * a_from_a + miss * a_gain
        self._velocity = velocity = velocity * v_from_v + acceleration * v_from_a + miss * v_gain
        miss_mm2 = miss.real * miss.real + miss.imag * miss.imag
        self._miss_mm2 += (miss_mm2 - self._miss_mm2) * dt / (dt + _MISS_MEMORY_S)
        self._covariance = (
            pp * kept,
            pv * kept,
            pa * kept,
            vv - v_gain * pv,
            va - v_gain * pa,
            aa - a_gain * pa,
        )

        if self._is_off:
            self._committed = pen
            return x_mm, y_mm
        # Noise along a fast line does not show, and lag there does: smooth it only across.
        vx, vy = velocity.real, velocity.imag
        along = offset.real * vx + offset.imag * vy
        offset -= velocity * (along / (vx * vx + vy * vy + _FAST_MM_S * _FAST_MM_S))
        # A small offset is noise and stands. A large one is the model's mistake, as at a corner,
        # and shrinks towards nothing. The result is never longer than the leash.
        strain = 0.5 * abs(offset) / self._leash_mm
        offset *= 1.0 / (1.0 + strain * strain)
        # The offset hints at a turn. Fast reports are averaged, since each is mostly noise.
        share = dt / _NOISE_INTERVAL_S
        self._hint = offset if share > 1.0 else self._hint + (offset - self._hint) * share
        self._committed = committed = pen - offset
        return committed.real, committed.imag

    def _step_s(self, elapsed_s: float, travel: complex, speed2: float) -> float:
        """The time that really passed since the last sample.

        An odd interval is either true (a report was left out) or false (reports were stamped on
        arrival). So the step lies between it and the usual one, where the pen's travel puts it.
        """
        usual_s = self._interval_s
        if usual_s:
            usual_s += _INTERVAL_BLEND * (elapsed_s - usual_s)
        elif elapsed_s:
            usual_s = elapsed_s
        else:
            return _UNTIMED_INTERVAL_S
        self._interval_s = usual_s
        velocity = self._velocity
        trust = _PACE_TRUSTED_MM_S * _PACE_TRUSTED_MM_S
        progress = travel.real * velocity.real + travel.imag * velocity.imag
        step_s = (progress + trust * usual_s) / (speed2 + trust)
        least_s, most_s = (elapsed_s, usual_s) if elapsed_s < usual_s else (usual_s, elapsed_s)
        step_s = least_s if step_s < least_s else most_s if step_s > most_s else step_s
        return step_s if step_s > _SHORTEST_STEP_S else _SHORTEST_STEP_S

    def tail(self) -> list[tuple[float, float, float]]:
        """Predicted x, y, t up to `TAIL_S` ahead; empty for a pen at rest. Changes no state."""
        velocity, acceleration = self._velocity, self._acceleration
        speed2 = velocity.real * velocity.real + velocity.imag * velocity.imag
        # Predict less for a pen that is slow, erratic, or braking for a turn or a lift.
        doubt = _TAIL_TRUSTED_MM_S * _TAIL_TRUSTED_MM_S + _TAIL_DOUBT_PER_MISS2 * self._miss_mm2
        speeding = velocity.real * acceleration.real + velocity.imag * acceleration.imag
        if speeding < 0.0:
            doubt -= _TAIL_BRAKING_S * speeding
        belief = speed2 / (speed2 + doubt)
        straight = velocity * (_TAIL_VELOCITY_SHARE * TAIL_S) + self._hint * _TAIL_HINT_SHARE
        bend = acceleration * (_TAIL_ACCELERATION_SHARE * 0.5 * TAIL_S * TAIL_S)
        if belief * abs(straight + bend) < _SHORTEST_TAIL_MM:
            return []
        reach_mm = abs(straight) + abs(bend)
        if belief * reach_mm > LONGEST_TAIL_MM:
            belief = LONGEST_TAIL_MM / reach_mm
        middle = self._committed + straight * (0.5 * belief) + bend * (0.25 * belief)
        tip = self._committed + (straight + bend) * belief
        t_s = self._t_s
        return [(middle.real, middle.imag, t_s + 0.5 * TAIL_S), (tip.real, tip.imag, t_s + TAIL_S)]
