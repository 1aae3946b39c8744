import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from inkd_protocols.commands import pen_samples
from inkd_protocols.encoding import decode, encode, pack_points, pack_rows
from inkd_protocols.errors import InkError

ROWS = arrays(
    np.float32, st.tuples(st.integers(0, 5), st.just(7)), elements=st.floats(-1e5, 1e5, width=32)
)


@pytest.mark.parametrize("encoding", ["msgpack", "json"])
@settings(derandomize=True, deadline=None, database=None)
@given(rows=ROWS)
def test_rows_survive_exactly(encoding, rows):
    sent = {"points": pack_rows(rows), "tail": pack_points(rows.tolist()), "data": b"\0\xff"}
    message = decode(encode(sent, encoding))
    np.testing.assert_array_equal(message["points"], rows, strict=True)
    np.testing.assert_array_equal(message["tail"], rows, strict=True)
    assert message["data"] == b"\0\xff"


@pytest.mark.parametrize(
    "payload",
    [b"", b"\xc1", b"[]", '{"points": {}}', '{"type": "matches"}', f'{{"raw": {[[0] * 6] * 7}}}'],
)
def test_what_is_no_message_is_an_ink_error(payload):
    with pytest.raises(InkError, match="not one of inkd's messages"):
        decode(payload)


def test_a_pen_may_send_lists_or_packed_rows():
    rows = [(1, 2, 3, 0.5, 4, 5), (6, 7, 8, 0.25, 9, 10)]
    assert pen_samples({"points": rows}) == pen_samples({"points": pack_rows(rows)}) == rows
