"""The serial drivers against the kernel's. scenes/serial_ports.py plays the tablets."""

import numpy as np
import pytest

from tests.drivers.serial.simulated import wacom4_models

every_model = pytest.mark.parametrize("model", ["isdv4", *wacom4_models()])


@every_model
def test_inkd_and_the_kernel_agree_on_every_packet(seen_in_guest, model):
    seen = seen_in_guest("serial")[model]

    assert len(seen["kernel"]["rows"]) == 72
    np.testing.assert_allclose(seen["inkd"]["rows"], seen["kernel"]["rows"], atol=1e-9)
    assert seen["inkd"]["size_mm"] == pytest.approx(seen["kernel"]["size_mm"])


@every_model
def test_a_tablet_under_inputattach_reads_the_same_through_evdev(seen_in_guest, model):
    seen = seen_in_guest("serial")[model]

    np.testing.assert_allclose(seen["attached"]["rows"], seen["inkd"]["rows"], atol=0.01)
    assert seen["attached"]["size_mm"] == pytest.approx(seen["inkd"]["size_mm"])


def test_no_permission_names_the_port_and_the_cure(seen_in_guest):
    seen = seen_in_guest("closed_port")

    assert seen["error"].startswith(f"{seen['port']}: no permission")
    assert "dialout" in seen["error"]
