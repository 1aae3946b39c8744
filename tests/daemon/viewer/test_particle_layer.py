"""The viewer's decoding of a frame, against the Python decoder's."""

import base64

import numpy as np
import pytest

from inkd.brush.particles import ParticleSystem
from inkd_protocols.particles import unpack_particles

pytestmark = pytest.mark.asyncio(loop_scope="session")

PX_PER_MM, LEFT_MM, TOP_MM = 4, 10, 20
DRAW = """async (frames) => {
  const { ParticleLayer } = await import("/viewer/particles.js");
  const canvas = document.createElement("canvas");
  const view = { widthPx: 240, heightPx: 160, pxPerMm: 4, visible: { left: 10, top: 20 } };
  const layer = new ParticleLayer({ canvas, view });
  const pictures = [];
  for (const frame of frames) {
    layer.show(frame);
    await new Promise(requestAnimationFrame);
    pictures.push(canvas.getContext("2d").getImageData(0, 0, 240, 160).data.join());
  }
  return pictures;
}"""


async def test_a_frame_is_drawn_in_its_place_and_colour_and_an_empty_one_clears_it(tab, script):
    system = ParticleSystem(3000)
    system.pour("a", [[30 + i, 40, i / 60, 0.5, 0, 0, 1] for i in range(15)], "#c62828ff")
    for _ in range(30):
        system.step()
    frame = system.frame()
    sent = [{**frame, "data": base64.b64encode(frame["data"]).decode()}, {"count": 0}]
    drawn, cleared = (
        np.array(picture.split(","), int).reshape(160, 240, 4)
        for picture in await tab.page.evaluate(DRAW, sent)
    )

    particles = unpack_particles(frame)
    columns, rows = ((particles.position_mm - [LEFT_MM, TOP_MM]) * PX_PER_MM).astype(int).T
    red, green, _, alpha = drawn[rows, columns].T
    assert (alpha > 0).mean() > 0.95
    assert (red > green)[alpha > 20].all()
    assert (drawn[..., 3] > 0).mean() < 0.2
    assert drawn[..., 3].max() < 160
    assert not cleared.any()
