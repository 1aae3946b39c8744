"""CPU time to decode a HID report, beside hid-tools (the `bench` extra) on the same reports."""

import gzip
import time
from pathlib import Path

import click

from inkd_drivers.tablets.hid.codec import HidDecoder
from inkd_drivers.tablets.recordings.hid_recorder import read_hid

RECORDINGS = (
    "wacom-intuos-pro-m-pth660/pen-three-vertical-strokes",
    "huion-hs610/default-coords",
    "xp-pen-deco-01/coords",
    "xp-pen-g430/coords",
)


def measure(shared: Path, quick: bool) -> dict[str, dict[str, float]]:
    folder = shared / "data/devices/hid"
    return {name: _compare(folder / f"{name}.hid.gz", 3 if quick else 15) for name in RECORDINGS}


def _compare(path: Path, rounds: int) -> dict[str, float]:
    try:
        from hidtools.hid import ReportDescriptor
    except ImportError as error:
        raise click.ClickException("this needs hid-tools: pip install -e '.[bench]'") from error
    [device] = read_hid(gzip.decompress(path.read_bytes()))
    decoder = HidDecoder(device.descriptor, device.name, device.vendor, device.product)
    descriptor = ReportDescriptor.from_bytes(list(device.descriptor))

    def ours() -> None:
        for t_s, report in device.reports:
            decoder.feed(t_s, report)

    def theirs() -> None:
        """Its cheapest way: the raw values of the fields, with no padding, scaling or text."""
        for _, report in device.reports:
            for field in descriptor.get(report[0], len(report)):
                if not field.is_const:
                    field.get_values(report)

    best_us = {ours: float("inf"), theirs: float("inf")}
    for _ in range(rounds):
        for decode in best_us:
            start_s = time.process_time()
            decode()
            each_us = (time.process_time() - start_s) / len(device.reports) * 1e6
            best_us[decode] = min(best_us[decode], each_us)
    return {
        "inkd_us": round(best_us[ours], 2),
        "hid_tools_us": round(best_us[theirs], 2),
        "ratio": round(best_us[ours] / best_us[theirs], 3),
    }
