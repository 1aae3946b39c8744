"""Every number in a robot's settings has a range, so that none overflows on its way to a move."""

from inkd_protocols.errors import InkError
from inkd_protocols.ink import MAX_COORDINATE_MM

ANYWHERE_MM = (-MAX_COORDINATE_MM, MAX_COORDINATE_MM)
RATES = (0.1, 100_000.0)  # speeds and accelerations
TIMEOUTS_S = (0.01, 3600.0)


def check_ranges(settings: object, **ranges: tuple[float, float]) -> None:
    """A setting of None is not given. NaN is in no range."""
    for name, (low, high) in ranges.items():
        value = getattr(settings, name)
        for number in value if isinstance(value, tuple) else [value]:
            if number is not None and not low <= number <= high:
                raise InkError(f"{name} must be from {low:g} to {high:g}, not {number}")
