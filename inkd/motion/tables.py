"""Settings from a table, such as one of a TOML file, into a frozen dataclass."""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from inkd.known import check_known
from inkd_protocols.errors import InkError

Kind = TypeVar("Kind")


def names_of(kind: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def from_table(kind: type[Kind], table: object, what: str) -> Kind:
    if not isinstance(table, Mapping):
        raise InkError(f"{what} settings must be a table of names and values")
    for name in table:
        check_known(name, names_of(kind), f"{what} setting")
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise InkError(f"{what} settings: {error}".replace("`$.", "`")) from None
