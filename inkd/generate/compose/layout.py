"""Text as lines of pieces. Lengths are in character heights, along a row or down a column."""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from inkd.generate.compose import hershey, marks

Kind = Literal["chinese", "mark", "word", "upright", "space"]

_SPACE = 0.45
_WIDE_SPACE = "\N{IDEOGRAPHIC SPACE}"
_SLACK = 1e-6
_UPRIGHT = re.compile(r"\d{1,3}|[A-Z]")  # short enough to stand across a column
_WORD = re.compile(r".{1,40}?(?:(?<=\w-)(?=[^\W\d])|$)|.{40}")  # to a hyphen, and not endless
_UNSEEN = re.compile(
    "[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]"
)


class Piece(NamedTuple):
    """Chinese is anything that is neither Latin nor a mark, whether or not a font has it."""

    kind: Kind
    text: str
    length: float = 1.0


Line = list[tuple[float, Piece]]  # with where each starts


def is_ideograph(character: str) -> bool:
    return unicodedata.name(character, "").startswith(("CJK", "KANGXI"))


def paragraphs_of(text: str, in_columns: bool) -> list[list[Piece]]:
    text = unicodedata.normalize("NFC", _UNSEEN.sub("", text))
    lines = "\n".join(line.rstrip() for line in text.splitlines()).strip("\n").split("\n")
    return [list(_pieces(line, in_columns)) for line in lines]


def _pieces(line: str, in_columns: bool) -> Iterator[Piece]:
    for kind, run in itertools.groupby(_kinds(line), lambda pair: pair[0]):
        text = "".join(character for _, character in run)
        if kind == "word":
            if in_columns and _UPRIGHT.fullmatch(unicodedata.normalize("NFKC", text)):
                yield Piece("upright", text)
            else:
                yield from map(_word, _WORD.findall(text))
        elif kind == "space":
            yield from (Piece(kind, c, 1 if c == _WIDE_SPACE else _SPACE) for c in text)
        else:
            yield from (Piece(kind, character) for character in text)


def _word(text: str) -> Piece:
    return Piece("word", text, hershey.length_of(text))


def _kinds(line: str) -> Iterator[tuple[Kind, str]]:
    is_chinese = any(map(is_ideograph, line))
    brackets: list[bool] = []  # whether each one that is open is Chinese
    for before, character, after in zip(f" {line}", line, f"{line[1:]} ", strict=False):
        character = marks.ALIASES.get(character, character)
        # Chinese is often typed with Latin punctuation.
        is_wide = is_ideograph(before)
        if character == "(":
            brackets.append(is_wide := is_ideograph(after))
        elif character == ")" and brackets:
            is_wide = brackets.pop()
        if is_wide:
            character = marks.FULL_WIDTH.get(character, character)
        is_in_word = all(c.isalpha() and not is_ideograph(c) for c in (before, after))
        is_latin = character in marks.ALSO_LATIN and (is_in_word or not is_chinese)
        if character.isspace():
            yield "space", character
        elif character in marks.MARKS and not is_latin:
            yield "mark", character
        else:
            yield "word" if hershey.can_write(character) else "chinese", character


def wrapped(paragraph: list[Piece], longest: float, spacing: float) -> list[Line]:
    lines: list[Line] = [[]]
    for run in _unbroken_runs(paragraph, longest, spacing):
        line = _extended(lines[-1], run, spacing)
        if length_of(line) <= longest + _SLACK or not lines[-1]:
            lines[-1] = line
        elif run[0].kind != "space":
            lines.append(_extended([], run, spacing))
        else:
            lines[-1] = line  # a space may hang over the end
    return lines


def length_of(line: Line) -> float:
    ends = (start + piece.length for start, piece in reversed(line) if piece.kind != "space")
    return next(ends, 0.0)


def _extended(line: Line, run: list[Piece], spacing: float) -> Line:
    line = list(line)
    for piece in run:
        start = 0.0
        if line:
            start, last = line[-1]
            is_square = any(p.kind != "word" and p.length == 1 for p in (last, piece))
            start += last.length + spacing * is_square
        line.append((start, piece))
    return line


def _unbroken_runs(paragraph: list[Piece], longest: float, spacing: float) -> Iterator[list[Piece]]:
    """Punctuation stays with its character, and a word whole, unless no line could hold that."""
    runs: list[list[Piece]] = []
    for piece in paragraph:
        is_closing = piece.kind == "mark" and piece.text in marks.CLOSING
        last = runs[-1][-1] if runs else None
        if last and last.kind != "space" and (is_closing or last.text in marks.OPENING):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    for run in runs:
        if length_of(_extended([], run, spacing)) <= longest + _SLACK:
            yield run
        else:
            yield from ([part] for piece in run for part in _parts(piece, longest))


def _parts(piece: Piece, longest: float) -> Iterator[Piece]:
    if piece.kind != "word":
        yield piece
        return
    text = ""
    for letter in piece.text:
        if text and hershey.length_of(text + letter) > longest:
            yield _word(text)
            text = ""
        text += letter
    yield _word(text)
