"""Levelling for one pen on one page, whatever the script."""

from collections.abc import Sequence

from inkd.beautify.levelling.characters import CharacterLines
from inkd.beautify.levelling.text.line import Warps
from inkd.beautify.levelling.text.paragraphs import Paragraphs
from inkd.beautify.levelling.text.traces import Piece
from inkd.beautify.levelling.warp import shifted


class Leveller:
    """Methods return the warps of the strokes that they place, which may be earlier ones."""

    def __init__(self) -> None:
        self._text = Paragraphs()
        self._characters = CharacterLines(1.0)

    def holds(self, stroke_id: str) -> bool:
        return self._characters.holds(stroke_id)

    def add(self, pieces: Sequence[Piece], strength: float) -> Warps:
        """Strokes that became final together."""
        self._text.strength = self._characters.strength = strength
        shifts: dict[str, complex] = {}
        if not self._text.is_in_text:
            for piece in pieces:
                shifts |= self._characters.add(*piece)
        rest = [p for p in pieces if p.stroke_id not in shifts and not self.holds(p.stroke_id)]
        warps = self._as_warps(shifts) | self._text.add(rest)
        if warps and self._text.is_in_text:
            # These strokes are not to be placed again as characters.
            warps = self._as_warps(self._characters.rest()) | warps
            self._characters = CharacterLines(strength)
        return warps

    def rest(self) -> Warps:
        """The pen has stopped: nothing is held any longer."""
        self._text.rest()
        return self._as_warps(self._characters.rest())

    def finish(self) -> Warps:
        return self._as_warps(self._characters.finish()) | self._text.finish()

    def forget(self, stroke_ids: set[str]) -> None:
        self._text.forget(stroke_ids)

    def _as_warps(self, shifts: dict[str, complex]) -> Warps:
        if any(shifts.values()):
            self._text.leave_line()
        return {stroke_id: shifted(shift_mm) for stroke_id, shift_mm in shifts.items()}
