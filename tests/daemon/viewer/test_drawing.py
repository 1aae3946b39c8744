"""How strokes are drawn, and how the view follows them."""

import numpy as np
import pytest

from inkd_protocols.ink import T
from tests.daemon.viewer.script import (
    erase,
    ink,
    line,
    line_height_mm,
    stop_the_clock,
    stroke,
)
from tests.daemon.viewer_tab import BLUE, GREEN, RED

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.mark.parametrize("time_stands_still", [False, True])
async def test_a_revision_with_other_rows_is_eased_in(tab, script, time_stands_still):
    before, after = np.array(line(100, rows=40)), np.array(line(110, rows=3))
    if time_stands_still:
        before[:, T] = after[:, T] = 0
    await script.send(stroke("a", before.tolist()))
    await tab.until_ink(70, 100)
    await stop_the_clock(tab)

    await script.send(stroke("a", after.tolist(), revision=2))
    await tab.page.clock.run_for(110)
    halfway_mm = await line_height_mm(tab, 52)
    assert 102 < halfway_mm < 108
    assert await line_height_mm(tab, 88) == pytest.approx(halfway_mm, abs=0.2)

    await tab.page.clock.run_for(150)
    assert await line_height_mm(tab, 70) == pytest.approx(110, abs=0.4)


async def test_the_switch_eases_between_neat_and_raw(tab, script):
    await script.send(stroke("a", line(100), raw=line(110, rows=20)))
    await tab.until_ink(70, 100)
    await stop_the_clock(tab)

    await tab.page.keyboard.press("r")
    await tab.page.clock.run_for(110)
    assert 102 < await line_height_mm(tab, 70) < 108
    await tab.page.clock.run_for(150)
    assert await line_height_mm(tab, 70) == pytest.approx(110, abs=0.4)

    await tab.page.locator("#raw").dispatch_event("click")
    await tab.page.clock.run_for(260)
    assert await line_height_mm(tab, 70) == pytest.approx(100, abs=0.4)


@pytest.mark.parametrize("tab", [2], indirect=True)
async def test_ink_is_sharp_round_and_free_of_beads(tab, script):
    angles = np.linspace(0, 2 * np.pi, 13)
    ring = [[150 + 40 * np.cos(a), 100 + 40 * np.sin(a), a, 0.5, 0, 0, 1] for a in angles]
    there_and_back = line(100, rows=100, width_mm=4) + line(100, 90, 50, width_mm=4)
    await script.send(
        stroke("ring", ring),
        stroke("wash", there_and_back, color="#00000080"),
        stroke("bar", line(120, width_mm=3)),
        stroke("dot", line(140, rows=1)),
    )
    await tab.until_ink(50, 140)

    across = (await tab.darkness(70, 115, 1, 10))[:, 0]
    assert across.sum() / (2 * tab.px_per_mm) == pytest.approx(3, abs=0.1)
    assert ((across > 0.05) & (across < 0.95)).sum() <= 2
    assert await tab.darkness(50, 99, 40, 2) == pytest.approx(0.5, abs=0.02)
    # Midway between two rows, where a polygon would pass 1.4 mm further in.
    assert (await tab.darkness(139.4, 138.4, 0.7, 0.7)).max() > 0.9


async def test_only_what_changes_is_drawn(tab, script):
    await script.send(*[stroke(f"s{i}", line(50 + 3 * i, rows=41)) for i in range(50)])
    await tab.until_ink(70, 197)
    await stop_the_clock(tab)
    await tab.page.evaluate("""() => {
        const { prototype } = CanvasRenderingContext2D;
        const { fill } = prototype;
        window.fills = 0;
        prototype.fill = function (path) { fills++; fill.call(this, path); };
    }""")

    await script.send(ink("wet", line(100, 150, 190)))
    await tab.page.clock.run_for(1000)
    assert await tab.page.evaluate("fills") == 1

    await script.send(erase("s20", 2))
    await tab.page.clock.run_for(1000)
    assert await tab.page.evaluate("fills") <= 2
    assert not await tab.has_ink(70, 110)


async def test_the_view_follows_ink_off_the_page_and_scrolls_back(tab, script):
    await script.send(stroke("above", line(-400, width_mm=3), color="#ff0000ff"))
    await tab.until_colour(RED)
    await script.send(ink("beside", line(100, 600, 640, width_mm=3), color="#00ff00ff"))
    await tab.until_colour(GREEN)
    await script.send(stroke("below", line(1500, width_mm=3), color="#0000ffff"))
    await tab.until_colour(BLUE)

    await tab.pointer("hover", 100, 100)
    await tab.page.mouse.wheel(0, -10_000)
    await tab.until_colour(RED)
    scrollbar = tab.page.locator("#scroll-y")
    await scrollbar.click(position={"x": 10, "y": (await scrollbar.bounding_box())["height"] - 2})
    await tab.until_colour(BLUE)
