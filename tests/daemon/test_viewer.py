"""The viewer in Chromium: against the real daemon, and against scripted messages."""

import asyncio
import json
import time

import numpy as np
import pytest
import pytest_asyncio
from playwright.async_api import async_playwright

from inkd.daemon.web import VIEWER
from inkd_protocols.client import connect
from inkd_protocols.ink import PRESSURE, TILT_X, TILT_Y, T, X, Y
from tests.daemon.viewer_tab import Tab, until
from tests.drivers.serial.simulated import Isdv4, Pen
from tests.programs import PATIENCE_S, require_program
from tests.sharing import SHARED, tokens

pytestmark = pytest.mark.asyncio(loop_scope="module")

QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
RED, GREEN, BLUE = range(3)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    path = require_program("chromium", "chromium-browser", "google-chrome")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)
        yield browser
        await browser.close()


@pytest_asyncio.fixture(loop_scope="module")
async def tab(browser, request):
    context = await browser.new_context(
        viewport={"width": 900, "height": 720},
        device_scale_factor=getattr(request, "param", 1),
        has_touch=True,
    )
    context.set_default_timeout(1000 * PATIENCE_S)
    page = await context.new_page()
    tab = Tab(page, await context.new_cdp_session(page))
    yield tab
    await context.close()
    assert tab.errors == []


class Script:
    """Stands in for the daemon, to send what a real one sends only when things go wrong."""

    def __init__(self, tab):
        self._tab = tab

    async def start(self):
        def serve(route):
            return route.fulfill(path=VIEWER / (route.request.url.split("/")[-1] or "index.html"))

        def accept(socket):
            self._socket = socket
            socket.on_message(self._tab.note_sent)
            socket.send(json.dumps(hello()))

        await self._tab.page.route("**/*", serve)
        await self._tab.page.route("**/access?*", lambda r: r.fulfill(json={"role": "control"}))
        await self._tab.page.route_web_socket("**/ws?format=json&raw=1*", accept)
        await self._tab.open("http://localhost/")

    async def send(self, *messages):
        """Returns once the viewer has read them."""
        for message in messages:
            self._socket.send(json.dumps(message))
        await self.refuse(f"read at {time.monotonic()}")

    async def refuse(self, reason):
        self._socket.send(json.dumps({"type": "error", "message": reason}))
        await self._tab.until_notice(reason)


@pytest_asyncio.fixture(loop_scope="module")
async def script(tab):
    script = Script(tab)
    await script.start()
    return script


def hello(page="p", height=210):
    size = {"width": 297, "height": height, "number": 1, "count": 1}
    settings = {"neatness": 0.5, "color": "#1c2333ff"}
    return {"type": "hello", "page": {"id": page, **size}, "settings": settings}


def line(y_mm, left_mm=50, right_mm=90, rows=9, width_mm=1.0):
    return [
        [left_mm + (right_mm - left_mm) * share, y_mm, share, 0.5, 0, 0, width_mm]
        for share in np.linspace(0, 1, rows)
    ]


def stroke(name, points, revision=1, **fields):
    common = {"type": "stroke", "page": "p", "color": "#000000ff", "order": 0, "raw": points}
    return common | {"stroke": name, "points": points, "revision": revision} | fields


def ink(name, points, start=0, **fields):
    common = {"type": "ink", "page": "p", "color": "#000000ff", "pen": "a", "tail": []}
    return common | {"stroke": name, "points": points, "start": start} | fields


def erase(name, revision, page="p"):
    return {"type": "erase", "page": page, "strokes": [{"stroke": name, "revision": revision}]}


def samples(y_mm):
    return np.array(line(y_mm))[:, :6]


def endings(tab):
    return [
        (command["pen"], "cancel" if command.get("cancel") else "up")
        for command in tab.sent
        if command.get("up") or command.get("cancel")
    ]


def rows_sent(tab, pen):
    return np.array([row for sent in tab.sent if sent["pen"] == pen for row in sent["points"]])


async def stop_the_clock(tab):
    await tab.page.clock.install(time=0)
    await tab.page.clock.pause_at(3600)


async def line_height_mm(tab, x_mm):
    """Where the one line between y = 90 and y = 120 crosses x."""
    column = (await tab.darkness(x_mm, 90, 1, 30)).mean(axis=1)
    return 90 + np.average(np.arange(len(column)) + 0.5, weights=column) / tab.px_per_mm


# With the real daemon


async def test_each_link_gives_its_own_viewer(tab, start_daemon):
    name = "</title><img src=x onerror=alert(1)>"
    daemon = start_daemon(*SHARED, "--writer", name)
    watch, control = tokens()
    referers = []
    tab.page.on("request", lambda request: referers.append(request.headers.get("referer", "")))
    await tab.page.goto(daemon.url)
    await tab.until_notice("This page is private")

    await tab.open(f"{daemon.url}/?token={control}")
    assert tab.page.url == f"{daemon.url}/"
    await tab.open(tab.page.url)
    await tab.draw_line(60)
    await tab.until_ink(70, 60)
    assert await tab.page.title() == f"{name} · inkd"
    assert await tab.page.locator("img").count() == 0

    await tab.open(f"{daemon.url}/?token={watch}")
    await tab.until_ink(70, 60)
    tab.sent.clear()
    await tab.draw_line(100)
    await tab.page.keyboard.press("Control+z")
    shown = tab.page.locator("#toolbar > :visible")
    assert await shown.evaluate_all("all => all.map(e => e.id)") == ["raw", "page-number"]
    assert tab.sent == []

    tokens("--renew")
    await tab.until_notice("has been replaced")
    await tab.until_blank(70, 60)
    assert not any("token" in referer for referer in referers)
    tab.errors[:] = [error for error in tab.errors if "401" not in error]


async def test_a_mouse_writes_and_the_toolbar_edits(tab, start_daemon):
    daemon = start_daemon("--source", "none")
    await tab.open(daemon.url)

    await tab.pointer("down", 50, 60)
    for x_mm in range(55, 95, 5):
        await tab.pointer("drag", x_mm, 60)
    await tab.until_ink(60, 60)
    await tab.pointer("up", 90, 60)
    await tab.until_ink(90, 60)
    assert set(rows_sent(tab, "mouse")[:, PRESSURE]) == {0.5}

    await tab.page.click("#undo")
    await tab.until_blank(60, 60)
    await tab.page.keyboard.press("Control+Shift+Z")
    await tab.until_ink(60, 60)

    await tab.page.keyboard.press("e")
    await tab.draw_line(60)
    await tab.until_blank(60, 60)
    await tab.page.keyboard.press("Control+z")
    await tab.until_ink(60, 60)

    await tab.page.click("#new-page")
    await tab.until_blank(60, 60)

    await tab.page.locator("#neatness").fill("0.25")
    await daemon.until(lambda status: status["settings"]["neatness"] == 0.25)


async def test_a_stylus_is_heard_and_the_palm_before_it_is_taken_back(tab, start_daemon):
    daemon = start_daemon("--source", "none")
    await tab.open(daemon.url)

    await tab.touch("touchStart", (150, 150))
    for x_mm in (160, 170, 180):
        await tab.touch("touchMove", (x_mm, 150))
    await tab.until_ink(155, 150)
    await tab.draw_line(60, "pen", force=0.9, tiltX=20, tiltY=-10)
    await tab.touch("touchEnd")
    await tab.draw_line(80, "pen", force=0.1)

    await tab.until_blank(155, 150)
    await tab.until_ink(90, 80)
    heavy, light = [(await tab.darkness(60, y_mm - 3, 20, 6)).sum() for y_mm in (60, 80)]
    assert heavy > 1.5 * light
    async with connect(daemon.url, raw=True) as client:
        await client.command("sync")
        first, _ = client.page.strokes
    assert first["raw"][0, [X, Y, PRESSURE, TILT_X, TILT_Y]] == pytest.approx(
        [50, 60, 0.9, 20, -10], abs=0.05
    )


async def test_a_late_joiner_gets_the_page_and_follows_the_daemons_state(tab, start_daemon):
    daemon = start_daemon("--source", "none")
    async with connect(daemon.url) as client:
        await client.write(samples(100))
        await tab.open(daemon.url)
        await tab.until_ink(70, 100)

        await client.command("set", settings={"neatness": 0.15})
        await client.command("pause")
        await tab.until_notice("Paused")
        assert await tab.page.input_value("#neatness") == "0.15"
        await client.command("resume")
        await tab.until_notice("")


async def test_the_viewer_comes_back_after_the_daemon_restarts(tab, start_daemon):
    daemon = start_daemon("--source", "none")
    await tab.open(daemon.url)
    await tab.draw_line(60)
    await tab.until_ink(70, 60)

    await asyncio.to_thread(daemon.stop)
    await tab.until_notice("No connection")
    assert await tab.page.locator("#undo").is_disabled()
    start_daemon("--source", "none", "--port", daemon.port)
    await tab.until_notice("")

    await tab.draw_line(100)
    await tab.until_ink(70, 100)
    await tab.until_ink(70, 60)
    tab.errors[:] = [e for e in tab.errors if not ("WebSocket connection" in e or "net::ERR_" in e)]


# Messages


async def test_the_highest_revision_wins_across_strokes_and_erases(tab, script):
    await script.send(
        *[stroke("late", line(60), revision=2), stroke("late", line(70), revision=1)],
        *[erase("erased", 3), stroke("erased", line(80), revision=2), ink("erased", line(80))],
        *[stroke("kept", line(90), revision=5), erase("kept", 4), ink("kept", line(100))],
        *[erase("undone", 2), stroke("undone", line(110), revision=3, novelty=[1])],
        *[ink("wet", line(120)), erase("wet", 1)],
        *[stroke("elsewhere", line(130), page="q"), ink("there", line(130), page="q")],
        *[erase("kept", 9, page="q"), {"type": "novelty", "page": "p"}],
    )
    await tab.next_frame()

    assert [y for y in range(60, 140, 10) if await tab.has_ink(70, y)] == [60, 90, 110]


async def test_a_snapshot_replaces_the_page(tab, script):
    await script.send(stroke("a", line(60)), stroke("b", line(70)), ink("c", line(80)))
    await tab.until_ink(70, 80)

    await script.send(hello(), stroke("b", line(70)), {"type": "synced", "count": 1})
    await tab.next_frame()

    assert [y for y in (60, 70, 80) if await tab.has_ink(70, y)] == [70]


async def test_wet_ink_has_its_tail_replaced_and_is_not_joined_across_a_gap(tab, script):
    await script.send(ink("a", line(60, 50, 70), tail=[[70, 80, 1, 0.5, 0, 0, 1]]))
    await tab.until_ink(70, 75)

    await script.send(ink("a", line(60, 80, 90), start=9), ink("a", line(60, 110, 120), start=30))
    await tab.until_blank(70, 75)

    assert [x for x in (60, 75, 100, 115) if await tab.has_ink(x, 60)] == [60, 75, 115]


async def test_a_hovering_pen_shows_a_cursor(tab, script):
    hover = {"type": "hover", "pen": "a", "x": 100, "y": 100, "tool": "pen"}
    await script.send(hover | {"near": True})
    assert (await tab.darkness(97, 97, 6, 6)).max() > 0.2
    await script.send(hover | {"near": False})
    assert (await tab.darkness(97, 97, 6, 6)).max() == 0


async def test_an_error_is_shown_as_plain_text(tab, script):
    await script.refuse("<b>bold</b>")

    assert await tab.page.inner_text("#notice") == "<b>bold</b>"


# Drawing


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
    await script.send(*[stroke(f"s{i}", line(50 + 3 * i)) for i in range(50)])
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


# The pad


async def test_no_sample_is_lost_between_frames(tab, script):
    await tab.pointer("down", 50, 60, "pen")
    await asyncio.gather(*(tab.pointer("drag", x_mm, 60, "pen") for x_mm in range(51, 90)))
    await tab.pointer("up", 89, 60, "pen")
    await until(lambda: endings(tab))

    rows = rows_sent(tab, "stylus")
    assert rows[:, X] == pytest.approx(range(50, 90), abs=0.05)
    assert (np.diff(rows[:, T]) >= 0).all()
    assert set(rows[:, PRESSURE]) == {0.5}


async def test_one_finger_writes_but_not_a_second_or_a_palm(tab, script):
    await tab.touch("touchStart", (200, 150), radius_px=70)
    await tab.touch("touchEnd")
    await tab.touch("touchStart", (50, 60))
    await tab.touch("touchStart", (50, 60), (50, 150))
    await tab.touch("touchMove", (90, 60), (90, 150))
    await tab.touch("touchCancel")
    await tab.touch("touchStart", (100, 60))
    await tab.touch("touchMove", (120, 150), radius_px=70)
    await tab.touch("touchEnd")
    await until(lambda: len(endings(tab)) == 2)

    assert endings(tab) == [("finger", "up"), ("finger", "cancel")]
    assert rows_sent(tab, "finger")[:, Y] == pytest.approx([60, 60, 60], abs=0.05)


async def test_a_finger_waits_until_the_stylus_has_gone(tab, script):
    now_s = time.time()
    await tab.pointer("hover", 100, 100, "pen", timestamp=now_s)
    for y_mm, delay_s in [(60, 0.5), (80, 10)]:
        await tab.touch("touchStart", (50, y_mm), timestamp=now_s + delay_s)
        await tab.touch("touchEnd", timestamp=now_s + delay_s)
    await until(lambda: endings(tab))

    assert rows_sent(tab, "finger")[:, Y] == pytest.approx([80], abs=0.05)


async def test_a_palm_that_bounces_just_before_the_stylus_is_taken_back(tab, script):
    await tab.pointer("hover", 100, 100, "pen", timestamp=time.time() - 10)
    await stop_the_clock(tab)

    await tab.touch("touchStart", (150, 150))
    await tab.touch("touchEnd")
    await tab.draw_line(60, "pen")
    await until(lambda: len(endings(tab)) == 2)

    assert endings(tab) == [("finger", "cancel"), ("stylus", "up")]


async def test_the_other_end_of_a_stylus_erases(tab, script):
    # Input injection has no eraser end. A hover makes a real pointer for a made-up event to use.
    await tab.page.evaluate("addEventListener('pointermove', (e) => (window.id = e.pointerId))")
    await tab.pointer("hover", 100, 100, "pen")
    press = {"pointerType": "pen", "pointerId": await tab.page.evaluate("id"), "buttons": 32}
    await tab.page.dispatch_event("#paper", "pointerdown", press)

    assert (await until(lambda: tab.sent))[0]["tool"] == "eraser"


async def test_a_tablet_that_is_also_the_pointer_inks_once_or_only_clicks(tab, start_daemon):
    async def write_through_both(y, y_mm):
        tablet.play([Pen(4000, y), Pen(4000, y, 900), Pen(5000, y, 900)])
        await tab.draw_line(y_mm, "pen")
        tablet.play([Pen(5000, y), Pen(0, 0, near=False)])

    with Isdv4() as tablet:
        daemon = await asyncio.to_thread(start_daemon, "--source", f"isdv4:{tablet.path}")
        await tab.open(daemon.url)
        async with connect(daemon.url) as client:
            await write_through_both(9315, 60)
            await tab.until_ink(58, 105)
            await tab.page.click("#mode >> text=Point")
            await tab.until_notice("Pointer mode")
            await write_through_both(2000, 80)
            await tab.page.keyboard.press("m")
            await tab.until_notice("")
            await client.command("sync")
            assert [stroke["pen"] for stroke in client.page.strokes] == ["tablet1"]


async def test_pages_turn_back_and_forth_and_ink_takes_the_chosen_colour(tab, start_daemon):
    await tab.open(start_daemon("--source", "none").url)
    assert await tab.page.is_hidden("#mode")
    await tab.page.fill("#color", "#0000ff")
    await tab.draw_line(60, "pen", force=1)
    await tab.until_colour(BLUE)

    await tab.page.click("#new-page")
    await tab.until_blank(70, 60)
    await tab.page.keyboard.press("[")
    await tab.until_ink(70, 60)
    assert await tab.page.inner_text("#page-number") == "1 / 2"
    assert await tab.page.is_disabled("#previous-page")
    await tab.page.click("#next-page")
    await tab.until_blank(70, 60)


async def test_the_sliders_and_the_button_polish_the_page(tab, start_daemon):
    daemon = start_daemon("--source", "none", "--level", "0.5", "--writer", "<b>Ada")
    await tab.open(daemon.url)
    assert await tab.page.input_value("#level") == "0.5"
    assert await tab.page.title() == "<b>Ada · inkd"

    await tab.page.press("#level", "End")
    await tab.page.press("#neatness", "Home")
    await tab.page.click("#polish")
    await until(lambda: len(tab.sent) == 5)
    assert [command["type"] for command in tab.sent] == ["set", "polish", "set", "polish", "polish"]
    await daemon.until(lambda s: (s["settings"]["level"], s["settings"]["neatness"]) == (1, 0))
