"""The command by which the udev rules judge a raw HID interface."""

import json
import re
import shlex
import subprocess
import sys
from importlib import resources

import pytest

from inkd.formats.registry import read_bounded
from inkd_drivers.tablets.hid.declared import keyboard_reports
from inkd_drivers.tablets.hid.descriptor import parse_descriptor
from inkd_drivers.tablets.recordings.hid_recorder import read_hid
from tests.shared_data import SHARED, needs_shared

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="udev is for Linux")

RULES = (resources.files("inkd.cli") / "systemd/70-inkd.rules").read_text()
PEN = "05 0d 09 02 a1 01 85 07 09 42 15 00 25 01 75 08 95 01 81 02 c0"
KEYS = "a1 01 85 03 {} 75 08 95 06 81 00 c0"


@pytest.fixture
def is_allowed(tmp_path):
    [program] = re.findall(r'PROGRAM=="([^"]*)"', RULES)
    command = shlex.split(program.replace("$$", "$").replace("%S%p", str(tmp_path)))
    (tmp_path / "device").mkdir()

    def judge(descriptor):
        if descriptor is not None:
            (tmp_path / "device/report_descriptor").write_bytes(descriptor)
        return subprocess.run(command, capture_output=True).returncode == 0

    return judge


@pytest.mark.parametrize("pens", [1, 190])  # up to the longest descriptor
@pytest.mark.parametrize(
    "usages",
    [
        "05 07 19 00 29 ff",
        "06 07 00 19 00 29 ff",
        "07 07 00 00 00 19 00 29 ff",
        "1b 00 00 07 00 2b ff 00 07 00",
    ],
)
def test_a_pen_that_shares_its_interface_with_a_keyboard_is_refused(is_allowed, usages, pens):
    assert is_allowed(bytes.fromhex(PEN) * pens)
    assert not is_allowed(bytes.fromhex(PEN) * pens + bytes.fromhex(KEYS.format(usages)))


@pytest.mark.parametrize("descriptor", [None, b""])
def test_a_descriptor_that_cannot_be_read_is_refused(is_allowed, descriptor):
    assert not is_allowed(descriptor)


@needs_shared
def test_real_interfaces_are_refused_just_where_the_parser_finds_a_keyboard(is_allowed):
    devices = SHARED / "data/devices"
    models = [next(folder.glob("*.hid.gz")) for folder in devices.glob("hid/*")]
    descriptors = {read_hid(read_bounded(path))[0].descriptor for path in models}
    for line in (devices / "descriptors.jsonl").read_text().splitlines():
        descriptors.add(bytes.fromhex(json.loads(line)["descriptor"]))

    typing = {one for one in descriptors if keyboard_reports(parse_descriptor(one))}

    assert typing
    assert {one for one in descriptors if not is_allowed(one)} == typing
