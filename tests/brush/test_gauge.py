import numpy as np
import pytest

import inkd
from inkd.brush.gauge import full_width_mm, gauge
from inkd_protocols.ink import PRESSURE, Stroke, T


def ink_at(times_s):
    samples = np.zeros((len(times_s), 6))
    samples[:, T] = times_s
    return [Stroke(samples)]


@pytest.mark.parametrize("widest_mm", [0.05, 13.337, 9876.543])
def test_pressure_gives_the_widths_back(widest_mm):
    ink, widths_mm = ink_at([0, 0.0081, 0.0162]), widest_mm * np.array([0.2, 1, 0.5])

    gauge(ink, [widths_mm])

    assert np.allclose(full_width_mm(ink) * ink[0].samples[:, PRESSURE], widths_mm)


@pytest.mark.parametrize(("unit", "width_mm"), [(None, 13.3), ("0.1mm", 1.33)])
def test_widths_survive_a_spreadsheets_three_digits_and_follow_the_unit(tmp_path, unit, width_mm):
    (tmp_path / "a.csv").write_text("stroke,x,y,t,pressure\n0,1,2,1.33E-08,1\n0,3,4,0.008,0.5")

    assert full_width_mm(inkd.read(tmp_path / "a.csv", unit=unit)) == width_mm


@pytest.mark.parametrize(
    "times_s",
    [[0, 0.008], [0.001, 0.009], [1.7e9, 1.7e9 + 1], [5e-17, 0.008], [2e-6, 0.007513], [1e-8]],
)
def test_a_pens_clock_is_no_gauge(times_s):
    assert full_width_mm(ink_at(times_s)) is None
