"""Reads a HID report descriptor into the fields that it declares."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat
from typing import NamedTuple

from inkd_drivers.tablets.errors import TabletError

MAX_DESCRIPTOR_BYTES = 4096  # what Linux accepts
MAX_REPORT_BYTES = 16384  # likewise
_MAX_VALUE_BITS = 32
_MAX_DEPTH = 64
_MAX_FIELDS = 8192
# A longer run of values is a block of data, such as a touch sensor's image: only its start is kept.
_MAX_FIELDS_PER_ITEM = 32

_INPUT, _OUTPUT, _COLLECTION, _FEATURE, _END_COLLECTION = 0x80, 0x90, 0xA0, 0xB0, 0xC0
_REPORT_ID, _PUSH, _POP = 0x84, 0xA4, 0xB4
_USAGE, _USAGE_MINIMUM, _USAGE_MAXIMUM = 0x08, 0x18, 0x28
_LONG_ITEM = 0xFE
_GLOBALS = {
    0x04: "page",
    0x14: "minimum",
    0x24: "maximum",
    0x34: "physical_minimum",
    0x44: "physical_maximum",
    0x54: "exponent",
    0x64: "unit",
    0x74: "bits",
    _REPORT_ID: "report_id",
    0x94: "count",
}
_CONSTANT, _VARIABLE, _RELATIVE = 1, 2, 4


class Field(NamedTuple):
    """One value in a report. Usages carry their page in the upper 16 bits."""

    usage: int
    collections: tuple[int, ...]  # the usages of those around it, outermost first
    report_id: int  # 0 on a device that does not number its reports
    shift: int  # bits before it, the report's ID included
    bits: int
    minimum: int
    maximum: int
    physical_minimum: int
    physical_maximum: int
    unit: int
    exponent: int
    is_relative: bool
    is_array: bool  # it holds the index of a usage, as a keyboard's keys do

    @property
    def mask(self) -> int:
        """Its bits, in a report that is read as one little-endian number."""
        return ((1 << self.bits) - 1) << self.shift


class Descriptor(NamedTuple):
    inputs: list[Field]
    features: list[Field]
    input_bytes: dict[int, int]  # each report's length, by its ID
    feature_bytes: dict[int, int]


@dataclass(slots=True)
class _State:
    """Global items as they were written, since a maximum's sign depends on its minimum."""

    page: bytes = b""
    minimum: bytes = b""
    maximum: bytes = b""
    physical_minimum: bytes = b""
    physical_maximum: bytes = b""
    exponent: bytes = b""
    unit: bytes = b""
    bits: bytes = b""
    report_id: bytes = b""
    count: bytes = b""


class _Usages:
    """Those named since the last main item."""

    def __init__(self) -> None:
        self._runs: list[tuple[int, range, bool]] = []  # page, IDs, and if it named its own page
        self._first = 0

    def add(self, tag: int, value: bytes, page: bytes) -> None:
        usage_id, has_own_page = _unsigned(value[:2]), len(value) == 4
        if tag != _USAGE_MAXIMUM:
            self._first = usage_id
        if tag != _USAGE_MINIMUM:
            ids = range(self._first, usage_id + 1)
            self._runs.append((_unsigned(value[2:] or page[:2]), ids, has_own_page))

    def take(self, page: bytes) -> list[int]:
        """As in Linux, a page that is set after the last usages still applies to them."""
        runs, self._runs = self._runs, []
        last_page = _unsigned(page[:2])
        for index, (run_page, ids, has_own_page) in reversed(list(enumerate(runs))):
            if not has_own_page:
                if run_page == last_page:
                    break
                runs[index] = last_page, ids, False
        usages = (run_page << 16 | usage_id for run_page, ids, _ in runs for usage_id in ids)
        return list(islice(usages, _MAX_FIELDS_PER_ITEM))


def parse_descriptor(data: bytes) -> Descriptor:
    if len(data) > MAX_DESCRIPTOR_BYTES:
        raise _broken(f"it is longer than {MAX_DESCRIPTOR_BYTES} bytes")
    state, pushed = _State(), list[_State]()
    collections: tuple[int, ...] = ()
    usages = _Usages()
    fields: dict[int, list[Field]] = {_INPUT: [], _FEATURE: []}
    used_bits = Counter[tuple[int, int]]()
    for tag, value in _items(data):
        if tag in _GLOBALS:
            setattr(state, _GLOBALS[tag], value)
            if tag == _REPORT_ID and not 0 < _unsigned(value) < 256:
                raise _broken("it has a report ID outside 1 to 255")
        elif tag == _PUSH:
            pushed.append(replace(state))
        elif tag == _POP:
            if not pushed:
                raise _broken("it has a Pop without a Push")
            state = pushed.pop()
        elif tag in (_USAGE, _USAGE_MINIMUM, _USAGE_MAXIMUM):
            usages.add(tag, value, state.page)
        elif tag in (_INPUT, _OUTPUT, _FEATURE, _COLLECTION, _END_COLLECTION):
            named = usages.take(state.page)
            if tag == _COLLECTION:
                collections += (named[0] if named else 0,)
                if len(collections) > _MAX_DEPTH:
                    raise _broken(f"its collections nest more than {_MAX_DEPTH} deep")
            elif tag == _END_COLLECTION:
                collections = collections[:-1]
            elif tag in fields:
                report = tag, _unsigned(state.report_id)
                shift = used_bits[report] or (8 if state.report_id else 0)
                used_bits[report] = shift + _unsigned(state.bits) * _unsigned(state.count)
                if used_bits[report] > 8 * MAX_REPORT_BYTES:
                    raise _broken(f"it has a report of more than {MAX_REPORT_BYTES} bytes")
                fields[tag] += _fields(state, named, collections, shift, _unsigned(value))
                if len(fields[tag]) > _MAX_FIELDS:
                    raise _broken(f"it has more than {_MAX_FIELDS} fields")
    input_bytes, feature_bytes = (
        {id_: (bits + 7) // 8 for (tag, id_), bits in used_bits.items() if tag == kind}
        for kind in (_INPUT, _FEATURE)
    )
    return Descriptor(fields[_INPUT], fields[_FEATURE], input_bytes, feature_bytes)


def _items(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        prefix = data[at]
        if prefix == _LONG_ITEM:
            size = 2 + _unsigned(data[at + 1 : at + 2])
        else:
            size = (0, 1, 2, 4)[prefix & 3]
        if at + size >= len(data):
            raise _broken("it ends in the middle of an item")
        yield prefix & 0xFC, data[at + 1 : at + 1 + size]
        at += 1 + size


def _fields(
    state: _State, named: list[int], collections: tuple[int, ...], shift: int, flags: int
) -> Iterator[Field]:
    bits = _unsigned(state.bits)
    if flags & _CONSTANT or not (named and collections and 0 < bits <= _MAX_VALUE_BITS):
        return
    # The exponent is a signed nibble, though some devices write it as a signed byte.
    exponent = ((_unsigned(state.exponent) & 0xF) ^ 8) - 8
    count = min(_unsigned(state.count), _MAX_FIELDS_PER_ITEM)
    limits = (
        *_limits(state.minimum, state.maximum),
        *_limits(state.physical_minimum, state.physical_maximum),
    )
    for index, usage in enumerate(islice(chain(named, repeat(named[-1])), count)):
        yield Field(
            usage,
            collections,
            _unsigned(state.report_id),
            shift + index * bits,
            bits,
            *limits,
            _unsigned(state.unit),
            exponent,
            bool(flags & _RELATIVE),
            not flags & _VARIABLE,
        )


def _limits(minimum: bytes, maximum: bytes) -> tuple[int, int]:
    low = int.from_bytes(minimum, "little", signed=True)
    return low, int.from_bytes(maximum, "little", signed=low < 0)


def _unsigned(value: bytes) -> int:
    return int.from_bytes(value, "little")


def _broken(reason: str) -> TabletError:
    return TabletError(f"its report descriptor is broken: {reason}")
