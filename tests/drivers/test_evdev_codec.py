import pytest

from inkd_drivers.tablets import evdev_codec as codes
from inkd_drivers.tablets.evdev_codec import Axis, EvdevDecoder, why_not_a_pen
from inkd_protocols.ink import PRESSURE, TILT_X, T

PAGE_MM = (300, 200)
KEYS = {codes.BTN_TOOL_PEN, codes.BTN_TOUCH}
# 150 by 100 mm, which is half the page each way.
AXES = {
    codes.ABS_X: Axis(0, 15000, 100),
    codes.ABS_Y: Axis(0, 10000, 100),
    codes.ABS_PRESSURE: Axis(0, 1000),
}
DOWN = {"BTN_TOOL_PEN": 1, "BTN_TOUCH": 1, "ABS_X": 1000, "ABS_Y": 2000, "ABS_PRESSURE": 250}


def decoder_with(**axes):
    return EvdevDecoder(KEYS, AXES | {getattr(codes, k): v for k, v in axes.items()}, PAGE_MM)


def frame(decoder, t_s=0.0, **values):
    for name, value in values.items():
        kind = codes.EV_ABS if name.startswith("ABS") else codes.EV_KEY
        assert decoder.feed(t_s, kind, getattr(codes, name), value) is None
    return decoder.feed(t_s, codes.EV_SYN, codes.SYN_REPORT, 0)


def test_a_frame_holds_only_changes():
    decoder = decoder_with()
    frame(decoder, **DOWN)

    report = frame(decoder, t_s=7.5, ABS_X=1100)

    assert report.sample == pytest.approx((22, 40, 7.5, 0.25, 0, 0))
    assert (report.tip, report.near, report.tool) == (True, True, "pen")


@pytest.mark.parametrize(
    ("x", "y", "corners_mm"),
    [
        pytest.param(Axis(0, 6000, 10), Axis(0, 2000, 10), (0, 50, 300, 150), id="wide"),
        pytest.param(Axis(0, 100, 1), Axis(0, 100, 1), (50, 0, 250, 200), id="square"),
        pytest.param(Axis(0, 900, 3), Axis(0, 900, 9), (0, 50, 300, 150), id="oblong units"),
        pytest.param(Axis(400, 700, 1), Axis(400, 500, 1), (0, 50, 300, 150), id="offset"),
        pytest.param(Axis(0, 9000), Axis(0, 3000), (0, 50, 300, 150), id="no resolution"),
        pytest.param(Axis(0, 32767), Axis(0, 32767), (0, 0, 300, 200), id="no shape"),
    ],
)
def test_the_tablet_is_centred_on_the_page_with_its_aspect(x, y, corners_mm):
    decoder = decoder_with(ABS_X=x, ABS_Y=y)

    first = frame(decoder, BTN_TOOL_PEN=1, ABS_X=x.minimum, ABS_Y=y.minimum)
    last = frame(decoder, ABS_X=x.maximum, ABS_Y=y.maximum)

    assert first.sample[:T] + last.sample[:T] == pytest.approx(corners_mm)


def test_values_beyond_an_axis_stay_at_its_end():
    report = frame(decoder_with(), **DOWN | {"ABS_X": -5, "ABS_Y": 10**9, "ABS_PRESSURE": 2047})

    assert report.sample == pytest.approx((0, 200, 0, 1, 0, 0))


@pytest.mark.parametrize(
    ("axis", "raw", "degrees"),
    [(Axis(-64, 63, 57), 30, 30), (Axis(-9000, 9000, 5730), -4500, -45), (Axis(0, 127), 44, -20)],
)
def test_tilt_is_in_degrees(axis, raw, degrees):
    report = frame(decoder_with(ABS_TILT_X=axis), **DOWN, ABS_TILT_X=raw)

    assert report.sample[TILT_X] == pytest.approx(degrees, abs=0.2)


def test_the_leaving_frame_is_not_a_point():
    decoder = decoder_with()
    last = frame(decoder, **DOWN)

    leaving = frame(decoder, BTN_TOOL_PEN=0, ABS_X=0, ABS_Y=0)

    assert leaving == last._replace(tip=False, near=False)
    assert frame(decoder, ABS_X=5) is None


def test_hover_is_near_with_the_tip_up():
    report = frame(decoder_with(), **DOWN | {"BTN_TOUCH": 0})

    assert (report.near, report.tip) == (True, False)


def test_the_eraser_wins_when_both_tools_are_set():
    assert frame(decoder_with(), **DOWN, BTN_TOOL_RUBBER=1).tool == "eraser"


@pytest.mark.parametrize("puck", ["BTN_TOOL_MOUSE", "BTN_TOOL_LENS"])
@pytest.mark.parametrize("pen_is_set_too", [0, 1])
def test_a_puck_is_never_reported(puck, pen_is_set_too):
    assert frame(decoder_with(), **DOWN | {"BTN_TOOL_PEN": pen_is_set_too, puck: 1}) is None


def test_lost_events_lift_the_pen_until_the_state_is_known_again():
    decoder = decoder_with()
    frame(decoder, **DOWN)

    assert not decoder.feed(0.0, codes.EV_SYN, codes.SYN_DROPPED, 0).near
    assert decoder.needs_state
    assert frame(decoder, ABS_X=9000) is None

    decoder.set_state(KEYS, {codes.ABS_X: 9000, codes.ABS_Y: 8000, codes.ABS_PRESSURE: 500})
    assert frame(decoder, ABS_X=9100).sample == pytest.approx((182, 160, 0, 0.5, 0, 0))


def test_either_contact_or_pressure_is_enough_to_ink():
    no_sensor = EvdevDecoder(KEYS, AXES | {codes.ABS_PRESSURE: Axis(0, 0)}, PAGE_MM)
    no_switch = EvdevDecoder({codes.BTN_TOOL_PEN}, AXES, PAGE_MM)

    assert frame(no_sensor, **DOWN).sample[PRESSURE] == 0.5
    assert frame(no_switch, BTN_TOOL_PEN=1, ABS_PRESSURE=300).tip


@pytest.mark.parametrize(
    ("keys", "axes", "reason"),
    [
        (set(range(1, 89)), {}, "keyboard"),
        (KEYS | set(range(1, 89)), AXES, "keyboard"),
        (KEYS, AXES | {codes.ABS_MT_POSITION_X: Axis(0, 100)}, "touch"),
        ({codes.BTN_TOUCH}, AXES, "no pen tool"),
        (KEYS, AXES | {codes.ABS_Y: Axis(0, 0)}, "no position"),
        ({codes.BTN_TOOL_PEN}, AXES | {codes.ABS_PRESSURE: Axis(0, 0)}, "neither"),
    ],
)
def test_what_is_not_a_pen_is_told_why(keys, axes, reason):
    assert reason in why_not_a_pen(keys, axes)
