"""The commands against a real kernel. scenes/commands.py runs them."""

import io
import json

import numpy as np
import pytest


def test_devices_lists_the_tablet_once_and_not_the_keyboard(seen_in_guest):
    seen = seen_in_guest("looking")

    [tablet] = map(json.loads, seen["devices"]["output"].splitlines())
    assert tablet["name"].startswith("Test Tablet")
    assert tablet["sources"] == [f"evdev:{seen['event']}"]
    assert tablet["raw"] == [f"hid:{seen['hidraw']}"]


def test_doctor_names_the_node_and_the_cure_until_it_is_cured(seen_in_guest):
    seen = seen_in_guest("looking")

    denied, cured = seen["doctor denied"], seen["doctor cured"]
    assert f"{seen['event']}: no permission" in denied["output"]
    assert f"setfacl -m u:$USER:r {seen['event']}" in denied["output"]
    assert f"can be read as evdev:{seen['event']}" in cured["output"]
    assert (denied["status"], cured["status"]) == (1, 0), cured["output"]


def test_the_daemon_refuses_a_keyboard_and_no_command_opens_it(seen_in_guest):
    seen = seen_in_guest("looking")

    run = seen["run on keyboard"]
    assert run["status"] == 1
    assert f"{seen['keyboard']}: 'Test Keyboard' is not a pen: it is a keyboard" in run["output"]
    assert "Traceback" not in run["output"]
    assert not seen["keyboard was opened"]


@pytest.mark.parametrize("recording", ["kernel", "raw"])
def test_a_recording_converts_to_what_was_drawn(seen_in_guest, recording):
    seen = seen_in_guest("recording")

    assert [result["status"] for result in seen["results"]] == [0, 0, 0], seen["results"]
    rows = np.loadtxt(io.StringIO(seen["ink"][recording]), delimiter=",", skiprows=1)
    drawn = [[i, x_mm, y_mm, 0.5] for i, y_mm in enumerate((50, 60)) for x_mm in range(10, 20)]
    np.testing.assert_allclose(rows[:, [0, 1, 2, 4]], drawn, atol=1e-3)
