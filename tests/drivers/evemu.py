"""Plays the evemu recordings in ../shared through the decoder."""

import csv
import gzip
from dataclasses import dataclass, field

from inkd_drivers.tablets.evdev_codec import EV_KEY, Axis
from tests.shared_data import SHARED

DEVICES = SHARED / "data/devices"


@dataclass
class Recording:
    keys: set = field(default_factory=set)
    axes: dict = field(default_factory=dict)
    events: list = field(default_factory=list)


def load(path):
    recording, key_bytes = Recording(), b""
    with gzip.open(path, "rt") as file:
        for line in file:
            match line.partition("#")[0].split():
                case ["B:", kind, *data] if int(kind, 16) == EV_KEY:
                    key_bytes += bytes.fromhex("".join(data))
                case ["A:", code, minimum, maximum, _fuzz, _flat, *resolution]:
                    recording.axes[int(code, 16)] = Axis(*map(int, [minimum, maximum, *resolution]))
                case ["E:", t_s, kind, code, value]:
                    recording.events.append((float(t_s), int(kind, 16), int(code, 16), int(value)))
    key_bits = int.from_bytes(key_bytes, "little")
    recording.keys = {code for code in range(key_bits.bit_length()) if key_bits >> code & 1}
    return recording


def pen_recordings():
    """Each pen node's recording, by its path within the folder, with its row of the index."""
    if not DEVICES.is_dir():
        return {}
    with (DEVICES / "index.tsv").open() as file:
        rows = {
            row["file"].replace(".hid.gz", ".pen.evemu.gz"): row
            for row in csv.DictReader(file, delimiter="\t")
        }
    return {name: row for name, row in rows.items() if (DEVICES / name).exists()}
