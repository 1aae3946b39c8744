"""The library's matches for a live character."""

import io
import logging
from collections.abc import Callable

import numpy as np
from PIL import Image

from inkd.glyphs.form import Glyph
from inkd.glyphs.grouping import Group
from inkd.glyphs.plainness import is_plainly_characters, may_be_character
from inkd.pipeline.library.searching import Match, Searcher
from inkd_protocols.errors import InkError
from inkd_protocols.messages import LibraryMatch, MatchesMessage, no_matches

MATCHES, CANDIDATES = 6, 24
LONGEST_LABEL = 80

log = logging.getLogger(__name__)


class Matcher:
    def __init__(self, glyph_of: Callable[[Group], Glyph]) -> None:
        self._glyph_of = glyph_of
        self._searcher = Searcher()
        self._problem = ""

    def matches(self, page: str, groups: list[Group]) -> MatchesMessage:
        """For the last of a pen's groups."""
        try:
            message = self._search(page, groups)
            self._problem = ""
        except InkError as error:
            # It names a file, so it is for the log alone.
            if self._problem != str(error):
                log.error("The library cannot be searched: %s", error)
            self._problem = str(error)
            message = no_matches(page, None)
            if is_plainly_characters(groups):
                message["strokes"] = [stroke.id for stroke in groups[-1].strokes]
        return message

    def _search(self, page: str, groups: list[Group]) -> MatchesMessage:
        size = self._searcher.refresh()
        message = no_matches(page, size)
        # Someone with no library has shown no interest in characters, so they must be plain.
        if not (may_be_character(groups) if size else is_plainly_characters(groups)):
            return message
        message["strokes"] = [stroke.id for stroke in groups[-1].strokes]
        found = self._searcher.search(self._glyph_of(groups[-1]), CANDIDATES)
        matches = _in_different_hands(found.matches)
        glyphs = self._searcher.library.glyphs([match.id for match in matches])
        message["held"] = bool(found.held)
        message["matches"] = [_shown(m, glyphs[m.id]) for m in matches if m.id in glyphs]
        return message


def _in_different_hands(matches: list[Match]) -> list[Match]:
    """The best few, but another hand's form of the best one's character before a hand's second."""
    hands: dict[tuple[str | None, str | None], Match] = {}
    for match in matches:
        if match.character and match.character == matches[0].character:
            hands.setdefault((match.calligrapher, match.script), match)
    chosen = sorted(matches, key=lambda match: match not in hands.values())[:MATCHES]
    return [match for match in matches if match in chosen]


def _shown(match: Match, glyph: Glyph) -> LibraryMatch:
    """Without its file, which is no client's business."""
    return LibraryMatch(
        id=match.id,
        score=match.score,
        character=clipped(match.character),
        calligrapher=clipped(match.calligrapher),
        script=clipped(match.script),
        work=clipped(match.work),
        image=_picture(glyph),
    )


def clipped(label: str | None) -> str | None:
    return label and label[:LONGEST_LABEL]


def _picture(glyph: Glyph) -> bytes:
    """Black on nothing, in four tones: wet ink may have to wait behind it on a slow link."""
    picture, file = Image.fromarray(np.rint(glyph / 85).astype(np.uint8)), io.BytesIO()
    picture.putpalette(bytes(12))
    picture.save(file, "png", bits=2, transparency=bytes(range(0, 256, 85)))
    return file.getvalue()
