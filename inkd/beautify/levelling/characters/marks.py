"""Late dots, underlines and strike-throughs, which move with the characters that they mark."""

from inkd.beautify.layout import Box
from inkd.beautify.levelling.characters.cells import centre, clearance_mm
from inkd.beautify.levelling.characters.line import Block
from inkd.beautify.levelling.characters.runs import fits_a_character

# In character heights.
MARK_REACH = 0.45
THICKEST_RULE = 0.6
DOT = 0.3
CLEARLY_NEARER = 0.1


def late_mark_shift(box: Box, block: Block, may_begin_line: bool) -> complex | None:
    """None for a stroke that marks no character, and zero for one aimed at shown ink."""
    cells, height_mm = list(block.placed), block.grid.height_mm
    is_short = fits_a_character(box, block.grid.size_mm)
    if not cells or (not is_short and box.height > THICKEST_RULE * height_mm + 0.08 * box.width):
        return None
    is_dot_or_rule = max(box.width, box.height) < DOT * height_mm or box.width > 4 * box.height
    reach_mm = MARK_REACH * height_mm if is_dot_or_rule and not may_begin_line else 0.0

    written_mm, marked = _marked(box, [cell.written for cell in cells])
    shown_mm, _ = _marked(box, [cell.shown for cell in cells])
    if may_begin_line:
        # The line before may have been moved toward this one.
        written_mm = shown_mm = max(written_mm, shown_mm) + DOT * height_mm / 2
    if min(written_mm, shown_mm) > reach_mm:
        return None
    is_nearer_shown = max(shown_mm, 0) < written_mm - CLEARLY_NEARER * height_mm
    aims_at_shown = written_mm > reach_mm or (is_short and is_nearer_shown)
    return 0j if aims_at_shown else sum(cells[index].shift_mm for index in marked) / len(marked)


def _marked(box: Box, cells: list[Box]) -> tuple[float, list[int]]:
    """How far the stroke's middle is from the nearest cell, and that cell's line under it."""
    at = centre(box)
    middle = Box(box.left + box.width / 4, at.imag, box.right - box.width / 4, at.imag)
    distance_mm, nearest = min((clearance_mm(middle, cell), n) for n, cell in enumerate(cells))
    covered = [
        index
        for index, cell in enumerate(cells)
        if box.left < centre(cell).real < box.right
        and cell.top < cells[nearest].bottom
        and cell.bottom > cells[nearest].top
    ]
    return distance_mm, covered or [nearest]
