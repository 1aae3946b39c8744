"""rmscene's blocks, with each line's points as one array instead of an object apiece."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from rmscene.scene_stream import Block, SceneLineItemBlock
from rmscene.tagged_block_reader import SubBlockInfo, TaggedBlockReader

from inkd_protocols.ink import InkError, Rows

MAX_BLOCKS = 100_000

_POINTS_TAG = 5
_FIELDS = ("x", "y", "pressure", "width")
# By a line block's version: a point's layout, and the steps in a unit of each field.
_LAYOUTS = {
    1: (
        np.dtype([(name, "<f4") for name in ("x", "y", "speed", "direction", "width", "pressure")]),
        (1, 1, 1, 1),
    ),
    2: (
        np.dtype(
            [
                ("x", "<f4"),
                ("y", "<f4"),
                ("speed", "<u2"),
                ("width", "<u2"),
                ("direction", "u1"),
                ("pressure", "u1"),
            ]
        ),
        (1, 1, 255, 4),
    ),
}


class _Reader(TaggedBlockReader):
    """Takes a line's points itself, and tells rmscene that there are none."""

    points: Rows

    @contextmanager
    def read_subblock(self, index: int) -> Iterator[SubBlockInfo]:
        with super().read_subblock(index) as part:
            block = self.current_block
            if index == _POINTS_TAG and block and block.block_type == SceneLineItemBlock.BLOCK_TYPE:
                if part.size > self.bytes_remaining_in_block():
                    raise ValueError("a line is longer than its block")
                layout, steps = _LAYOUTS[block.current_version]
                records = np.frombuffer(self.data.read_bytes(part.size), layout)
                self.points = np.column_stack([records[name] for name in _FIELDS]) / steps
                yield SubBlockInfo(part.offset, 0)
            else:
                yield part


def read_blocks(data: bytes) -> tuple[list[Block], dict[int, Rows]]:
    """Also, by the id() of each line, rows of x, y, pressure (0..1) and width, in pixels."""
    reader = _Reader(io.BytesIO(data))
    reader.read_header()
    blocks, points = [], {}
    while block := Block.read(reader):
        blocks.append(block)
        if len(blocks) > MAX_BLOCKS:
            raise InkError(f"is over the limit of {MAX_BLOCKS:,} items on a reMarkable page")
        if isinstance(block, SceneLineItemBlock) and block.item.value:
            points[id(block.item.value)] = reader.points
    return blocks, points
