"""Runs of numbers as XML formats spell them."""

import numpy as np
import orjson

from inkd_protocols.ink import InkError, Rows

MAX_STROKE_VALUES = 2_000_000


def parse_numbers(text: str) -> Rows:
    """From numbers with white space between them."""
    words = text.split(None, MAX_STROKE_VALUES)
    check_value_count(len(words))
    try:
        return np.fromiter(map(float, words), np.float64, len(words))
    except ValueError as error:
        raise InkError(f"{str(error).partition(': ')[2][:40]} is not a number") from None


def parse_number(text: str, name: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InkError(f"{name} is {text[:40]!r}, which is not a number") from None


def check_value_count(count: int) -> None:
    if count > MAX_STROKE_VALUES:
        raise InkError(f"is over the limit of {MAX_STROKE_VALUES:,} numbers in one stroke")


def spell_numbers(values: Rows) -> str:
    """Spaces within a row, and commas between rows."""
    text = orjson.dumps(np.ascontiguousarray(values, float), option=orjson.OPT_SERIALIZE_NUMPY)
    return text.replace(b",", b" ").replace(b"] [", b",").strip(b"[]").decode()
