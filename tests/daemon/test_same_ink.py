"""A file, a replay at any pace and every transport give the same final strokes."""

import numpy as np
import pytest

import inkd
from inkd.pipeline.synthetic import write_text
from inkd_protocols.client import connect
from tests.listening import final_page
from tests.shared_data import imadoc_page, needs_shared

TOLERANCE_MM = 0.01


def synthetic_page():
    """With pauses, some within a word, which make strokes final early."""
    ink = write_text("the little hen and the kitten\n" * 2, seed=5)
    for number, stroke in enumerate(ink):
        stroke.samples[:, 2] += number // 5
    return ink


@pytest.mark.parametrize(
    ("page", "speed"),
    [
        pytest.param(synthetic_page, 0, id="synthetic, unpaced"),
        pytest.param(synthetic_page, 10, id="synthetic, paced"),
        pytest.param(lambda: imadoc_page("imadoc12", 4), 40, id="imadoc", marks=needs_shared),
    ],
)
async def test_every_way_out_gives_the_same_strokes(start_daemon, broker, tmp_path, page, speed):
    inkd.write(page(), written := tmp_path / "written.csv")
    expected = inkd.neaten(raw := inkd.read(written))

    subscriber = await broker.subscribe()
    daemon = start_daemon("--source", f"replay:{written}", "--speed", speed, "--mqtt", broker.url)
    async with connect(daemon.url, topics=["stroke"], raw=True) as client:
        at_websocket = await final_page(client, len(raw))
    at_broker = await final_page(subscriber, len(raw))

    for strokes in (at_websocket, at_broker):
        for stroke, wanted in zip(strokes, expected, strict=True):
            rows = wanted.samples[:, :4] - [0, 0, wanted.samples[0, 2], 0]
            np.testing.assert_allclose(stroke["points"][:, :4], rows, rtol=0, atol=TOLERANCE_MM)
    moved = 0
    for stroke, as_written in zip(at_websocket, raw, strict=True):
        path, neat_path = as_written.samples[:, :2], stroke["points"][:, :2]
        np.testing.assert_allclose(stroke["raw"][:, :2], path, rtol=0, atol=TOLERANCE_MM)
        off_mm = np.linalg.norm(neat_path[:, None] - path, axis=2).min(axis=1)
        moved += off_mm.max() > 5 * TOLERANCE_MM
    assert moved > len(raw) / 4
