"""How ink looks in the viewer: the brush, the chalkboard, and changes to a full page."""

import numpy as np
import pytest

from inkd.brush import texture
from inkd.brush.presets import BUILT_IN
from inkd.formats.document import Look, Sheet
from inkd.formats.drawing import draw
from inkd.formats.png import rasterise
from inkd_protocols.ink import Stroke
from tests.daemon.viewer.script import hello, ink, line, stop_the_clock, stroke
from tests.daemon.viewer_tab import until

pytestmark = pytest.mark.asyncio(loop_scope="session")

BRUSHES = {"brushes": {name: brush.texture for name, brush in BUILT_IN.items()}}
# The ink's alpha, with the canvases laid over each other, in a box given in CSS pixels.
READ = """([left, top, width, height]) => {
    const toDevice = (px) => Math.round(px * devicePixelRatio);
    const size = [width, height].map(toDevice);
    const context = new OffscreenCanvas(...size).getContext("2d");
    for (const canvas of document.querySelectorAll("#settled, #moving")) {
        const { x, y } = canvas.getBoundingClientRect();
        context.drawImage(canvas, ...[x - left, y - top].map(toDevice));
    }
    const { data } = context.getImageData(0, 0, ...size);
    return [size[0], data.filter((_, i) => i % 4 === 3).join()];
}"""


async def alphas(tab, left_mm, top_mm, width_mm, height_mm):
    box = [*tab.at(left_mm, top_mm).values(), width_mm * tab.px_per_mm, height_mm * tab.px_per_mm]
    width, values = await tab.page.evaluate(READ, box)
    return np.array(values.split(","), int).reshape(-1, width) / 255


def sweep(y_mm, seconds):
    rows = np.array(line(y_mm, 50, 110, rows=41, width_mm=6))
    rows[:, 2] *= seconds
    return rows.tolist()


@pytest.mark.parametrize("tab", [3], indirect=True)
async def test_the_brush_streaks_when_fast_and_bleeds_when_slow(tab, script):
    await stop_the_clock(tab)
    await script.send(
        hello() | BRUSHES,
        stroke("fast", sweep(40, 0.5), brush="dry"),
        stroke("slow", sweep(60, 10), brush="dry"),
        stroke("soaked", sweep(80, 10), brush="wet"),
        stroke("brisk", sweep(100, 1.2), brush="wet"),
        stroke("nib", sweep(120, 10), brush="chisel"),
        stroke("wash", sweep(140, 5) + sweep(140, 5)[::-1], brush="wet", color="#00000080"),
    )
    await tab.page.clock.run_for(100)

    fast = await alphas(tab, 80, 37.5, 25, 5)
    assert 0.1 < (fast < 0.3).mean() < 0.9
    assert np.abs(np.diff(fast, axis=0)).mean() > 2 * np.abs(np.diff(fast, axis=1)).mean()
    assert (await alphas(tab, 55, 58, 50, 4)).min() > 0.9
    beyond = {y: (await alphas(tab, 55, y + 3.3, 50, 1)).mean() for y in (80, 100, 120)}
    assert beyond[80] > 2 * beyond[100]
    assert beyond[120] == 0
    rim, middle = [(await alphas(tab, 55, y, 50, 0.3)).mean() for y in (97.2, 99.9)]
    assert rim > middle + 0.02
    assert (await alphas(tab, 55, 79.9, 50, 0.3)).mean() > middle + 0.02
    assert (await alphas(tab, 45, 135, 70, 10)).max() == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("brush", ["pen", "dry"])
async def test_ink_drawn_bit_by_bit_is_the_ink_of_a_snapshot(tab, script, brush):
    angles = np.linspace(0, 9, 60)
    rows = [[80 + 4 * a + 15 * np.sin(a), 100 + 15 * np.cos(a), a / 6, 1, 0, 0, 5] for a in angles]
    await stop_the_clock(tab)
    await script.send(hello() | BRUSHES)
    for start in range(0, len(rows), 10):
        stray = [[*np.add(rows[start + 9][:2], 6), *rows[start + 9][2:]]] * (start < 50)
        await script.send(ink("a", rows[start : start + 10], start, brush=brush, tail=stray))
        await tab.page.clock.run_for(20)
    wet = await alphas(tab, 60, 75, 90, 50)

    await script.send(hello() | BRUSHES, stroke("a", rows, brush=brush))
    await tab.page.clock.run_for(40)

    assert wet.sum() > 1000
    # The browser's own antialiasing differs a little where a path is clipped.
    assert np.abs(await alphas(tab, 60, 75, 90, 50) - wet).max() < (0.3 if brush == "pen" else 0.01)


async def test_a_page_too_full_to_redraw_each_frame_dissolves_to_raw(tab, script):
    await stop_the_clock(tab)
    bars = [(line(y, rows=400, width_mm=2), line(y + 3, width_mm=2)) for y in range(20, 200, 10)]
    await script.send(*[stroke(str(i), raw, raw=neat) for i, (neat, raw) in enumerate(bars)])
    await tab.page.clock.run_for(100)

    async def neat_and_raw():
        return [(await alphas(tab, 60, y - 0.3, 20, 0.6)).mean() for y in (103, 100)]

    await tab.page.keyboard.press("r")
    await tab.page.clock.run_for(130)
    assert await neat_and_raw() == pytest.approx([0.5, 0.5], abs=0.3)
    await tab.page.clock.run_for(300)
    assert await neat_and_raw() == [0, 1]


async def test_ink_is_redrawn_sharp_on_a_denser_screen(tab, script):
    await script.send(stroke("bar", line(120, width_mm=3)))
    await tab.until_ink(70, 120)
    devtools = await tab.page.context.new_cdp_session(tab.page)
    screen = {"width": 901, "height": 720, "deviceScaleFactor": 4, "mobile": False}
    await devtools.send("Emulation.setDeviceMetricsOverride", screen)

    async def is_sharp():
        across = (await alphas(tab, 70, 115, 1, 10))[:, 0]
        is_to_scale = abs(across.sum() / (4 * tab.px_per_mm) - 3) < 0.1
        return is_to_scale and ((across > 0.02) & (across < 0.98)).sum() <= 2

    await until(is_sharp)


async def test_chalk_is_light_and_keeps_its_hue(tab, script):
    inks = ["#000000ff", "#1c2333ff", "#0000ffff", "#800000ff", "#00600080"]
    chalks = await tab.page.evaluate(
        """async (inks) => {
            const { inkOn } = await import("/viewer/colors.js");
            return inks.map((ink) => inkOn("chalkboard", ink));
        }""",
        inks,
    )
    channels = np.array([list(bytes.fromhex(chalk[1:])) for chalk in chalks])

    assert ((channels[:, :3] / 255) ** 2.2 @ [0.2126, 0.7152, 0.0722]).min() >= 0.4
    assert channels[2:, :3].argmax(axis=1).tolist() == [2, 0, 1]
    assert np.ptp(channels[2:, :3], axis=1).min() > 60
    assert channels[:, 3].tolist() == [255] * 4 + [128]


PAINT = """async ([rows, brush, [width, height], pxPerMm]) => {
    const { Brushwork } = await import("/viewer/brushwork.js");
    const { CELL_PX, noise } = await import("/viewer/grain.js");
    const pixels = new Uint8Array(width * height);
    const page = { left: 0, top: 0, right: width, bottom: height };
    for (const { box, alphas } of new Brushwork([rows], { id: "", brush }).cellsIn(page, pxPerMm))
        for (let row = 0; row < CELL_PX; row++) {
            const line = alphas.subarray(row * CELL_PX, (row + 1) * CELL_PX);
            pixels.set(line, (box.top + row) * width + box.left);
        }
    const chance = Array.from({ length: 256 ** 2 }, (_, at) => noise(at & 255, at >> 8));
    return [pixels.join(), chance.join()];
}"""


async def test_a_brush_has_the_same_texture_on_screen_and_in_a_png(tab, script, monkeypatch):
    share = np.linspace(0, 1, 161)
    samples = np.zeros((len(share), 6))
    samples[:, 0], samples[:, 1] = 8 + 64 * share, 16 + 6 * np.sin(5 * share)
    samples[:, 2] = 1.5 * (1 - (1 - share) ** 4) + 0.2 * share  # slow and wet, then fast and dry
    widths_mm = 4 + 2 * np.sin(3 * share)
    brush = BUILT_IN["wet"]._replace(dryness=0.7, widest_mm=5.0)
    rows = np.c_[samples, widths_mm].tolist()

    pixels, chance = await tab.page.evaluate(PAINT, [rows, brush.texture, [960, 384], 12])

    # Each has its own table of random numbers, and so its own sheet of paper.
    monkeypatch.setattr(texture, "_CHANCE", np.float32(chance.split(",")).reshape(256, 256))
    sheet = Sheet([Stroke(samples)], [Look(widths_mm=widths_mm, brush=brush)], (80, 32))
    drawn = 255 - np.array(rasterise(draw(sheet), 12), int)
    shown = np.array(pixels.split(","), int).reshape(drawn.shape)
    # They differ by 0.4%. A tenth more bleed, edge or width on one side makes it 0.6% to 1.5%.
    assert np.abs(drawn - shown).sum() < 0.0055 * drawn.sum()
