"""`inkd devices`."""

from inkd.cli.printing import report, say
from inkd_drivers.tablets import sysfs
from inkd_drivers.tablets.discovery import Device, find_tablets
from inkd_drivers.tablets.opening import why_unknown, why_unreadable


def why_none() -> str:
    if not sysfs.has_input_devices():
        return "tablets are found only on Linux, through /sys/class/input; write in the browser"
    return "no tablet is plugged in; a serial one must be named, as isdv4:PORT or wacom4:PORT"


def problems_of(tablet: Device) -> list[str]:
    if not tablet.pens:
        return [why_unknown(tablet)]
    return list(filter(None, map(why_unreadable, tablet.pens + tablet.pads)))


def list_tablets(as_json: bool) -> None:
    tablets = find_tablets()
    if not tablets:
        say(why_none())
    for tablet in tablets:
        report(_facts(tablet), _description(tablet), as_json)


def _facts(tablet: Device) -> dict[str, object]:
    return {
        "name": tablet.main.name,
        "usb_id": f"{tablet.main.vendor:04x}:{tablet.main.product:04x}",
        "sources": [pen.spec for pen in tablet.pens],
        "pads": [pad.spec for pad in tablet.pads],
        "raw": [node.spec for node in tablet.hidraws if node not in tablet.pens],
        "problems": problems_of(tablet),
    }


def _description(tablet: Device) -> str:
    rows = [("pen", pen.spec) for pen in tablet.pens]
    rows += [("pad", pad.spec) for pad in tablet.pads]
    rows += [("raw", node.spec) for node in tablet.hidraws if node not in tablet.pens]
    rows += [("problem", problem) for problem in problems_of(tablet)]
    return "\n".join([tablet.label, *(f"  {kind:8} {text}" for kind, text in rows)])
