"""The particle system, measured from its frames as a client would decode them."""

import numpy as np
import pytest

from benchmarks.particles import disagreement
from inkd.brush.particles import ParticleSystem
from inkd_protocols.particles import DYING, FORMED, MOVING, thinned, unpack_particles

BLACK = "#000000ff"
LENGTH_MM = 60
STEPS = 60  # none dies so soon, so a particle has the same index in every frame


def line(speed=60.0, width=1.0, pressure=0.5, y_mm=0.0):
    rows = np.tile([0.0, y_mm, 0, pressure, 0, 0, width], (121, 1))
    rows[:, 0] = np.linspace(0, LENGTH_MM, len(rows))
    rows[:, 2] = rows[:, 0] / speed
    return rows


class Shed:
    """What a level stroke sheds. `tracks` is by step, particle and axis."""

    def __init__(self, seed, wetness=1.0, **inputs):
        system = ParticleSystem(20_000, seed)
        system.pour("a", line(**inputs), BLACK, wetness)
        frames = [unpack_particles(stepped(system)) for _ in range(STEPS)]
        self.tracks = np.array([frame.position_mm for frame in frames])
        self.look = frames[20]

    def moved(self, steps):
        return self.tracks[steps] - self.tracks[0]

    def swings(self):
        """Each track's bending, once its flow has slowed, along the axis where it is greatest."""
        late = self.tracks[20:]
        bends = late[:-8] - 2 * late[4:-4] + late[8:]
        return np.where(bends[..., 0].std(0) > bends[..., 1].std(0), bends[..., 0], bends[..., 1])


def stepped(system, steps=1):
    for _ in range(steps):
        system.step()
    return system.frame()


def until_still(strokes, budget=20_000, seed=0):
    system = ParticleSystem(budget, seed)
    for number, rows in enumerate(strokes):
        system.pour(str(number), rows, BLACK)
    frames = [stepped(system)]
    while frames[-1]["count"] and len(frames) < 200:
        frames.append(stepped(system))
    return frames


def flow_speed(shed):
    return np.hypot(*shed.moved(3).T).mean()


def flow_direction(shed):
    """How far the flow goes the pen's way."""
    return (shed.moved(3)[:, 0] / np.hypot(*shed.moved(3).T)).mean()


def brightness(shed):
    return shed.look.brightness.mean()


def oscillation_frequency(shed):
    return np.diff(shed.swings() > 0, axis=0).mean()


def dispersion(shed):
    return shed.tracks[10, :, 1].std()


def density(shed):
    return shed.tracks.shape[1] / LENGTH_MM


def aggregation(shed):
    """How many share a half millimetre of the stroke. Equal numbers, so density has no say."""
    counts, _ = np.histogram(shed.tracks[0, :600, 0], 120, (0, LENGTH_MM))
    return counts[counts > 0].mean()


def flow_length(shed):
    return np.hypot(*shed.moved(STEPS - 1).T).mean()


def oscillation_amplitude(shed):
    return shed.swings().std(0).mean()


def particle_size(shed):
    return shed.look.diameter_mm.mean()


def ink_density(shed):
    return shed.look.opacity.mean()


RISING = {
    "speed": (15, 60, 240),
    "width": (0.3, 2, 8),
    "pressure": (0.1, 0.5, 0.9),
    "wetness": (0.2, 0.6, 1),
}
MAPPINGS = {
    "speed": [flow_speed, flow_direction, brightness, oscillation_frequency],
    "width": [dispersion, density, aggregation],
    "pressure": [flow_length, oscillation_amplitude, particle_size],
    "wetness": [ink_density],
}


@pytest.mark.parametrize(
    ("cause", "measure"), [(cause, m) for cause, measures in MAPPINGS.items() for m in measures]
)
def test_an_input_raises_the_attribute_that_it_drives(cause, measure):
    for seed in range(3):
        low, middle, high = (measure(Shed(seed, **{cause: value})) for value in RISING[cause])
        assert 1.08 * low < middle < high / 1.08


def test_ink_density_falls_as_a_stroke_uses_its_ink():
    shed = Shed(0)
    is_early = shed.tracks[0, :, 0] < LENGTH_MM / 2
    assert shed.look.opacity[is_early].mean() > 1.08 * shed.look.opacity[~is_early].mean()


def test_particles_form_move_and_die_and_the_last_frame_is_empty():
    frames = until_still([line()[:1]])
    stages = [np.median(unpack_particles(frame).stage) for frame in frames[:-1]]
    assert stages == sorted(stages)
    assert {FORMED, MOVING, DYING} <= set(stages)
    opacities = [unpack_particles(frame).opacity.mean() for frame in frames[:-1]]
    assert max(opacities) > 4 * max(opacities[0], opacities[-1])
    assert frames[-1]["count"] == 0


def test_the_seed_alone_decides_the_frames():
    first, again, other = (until_still([line()], seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("budget", [1, 300, 1000])
def test_the_budget_is_used_and_never_passed(budget):
    frames = until_still([line(), line(y_mm=9), line(speed=20)], budget)
    assert max(frame["count"] for frame in frames) == budget
    assert all(len(frame["data"]) == 8 * frame["count"] for frame in frames)


def test_a_share_thins_the_flow_and_a_cut_frame_is_a_fair_sample():
    frames = []
    for share in (1, 0.25):
        system = ParticleSystem(5000)
        system.emitter.share = share
        for rows in np.array_split(line(), 60):
            system.pour("a", rows, BLACK)
            frame = stepped(system)
        frames.append(frame)
    assert frames[1]["count"] == pytest.approx(frames[0]["count"] / 4, rel=0.1)
    whole, cut = (unpack_particles(f).position_mm for f in (frames[0], thinned(frames[0], 2048)))
    assert len(cut) == 256
    assert cut[:, 0].mean() == pytest.approx(whole[:, 0].mean(), abs=4)
    assert cut[:, 0].std() == pytest.approx(whole[:, 0].std(), abs=3)


def test_each_stroke_keeps_its_colour_and_takes_its_particles_with_it():
    system = ParticleSystem(50_000)
    for number in range(10):
        system.pour(str(number), line(y_mm=1000 * number), f"#00000{number}ff")
        system.step()
    system.remove(["5"])
    frame = stepped(system)
    particles = unpack_particles(frame)
    strokes = np.round(particles.position_mm[:, 1] / 1000).astype(int)
    assert set(strokes) == {2, 3, 4, 6, 7, 8, 9}
    assert [frame["colors"][c] for c in particles.color] == [f"#00000{s}ff" for s in strokes]


def test_the_benchmarks_numpy_version_agrees():
    assert disagreement(budget=3000, steps=130)["position_mm"] < 0.02
