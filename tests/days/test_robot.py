"""docs/guides/robot.md"""

import asyncio
import re
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.async_api import expect

from inkd_protocols.client import connect
from tests.daemon.viewer.script import HAS_INK
from tests.daemon.viewer_tab import until
from tests.days import material
from tests.following import lines_on, paper_of, strokes_on
from tests.listening import final_page, line
from tests.programs import eventually
from tests.robots.terminal import Terminal


def calibrate(command):
    with Terminal(*command[1:]) as terminal:
        terminal.answer("Go on? [y/N]", "y")
        terminal.jog("bottom left corner", "2" + "d" * 10)
        terminal.jog("bottom edge", "3RRRRR2ddd")
        terminal.jog("top left", "3LLLLLUUUU2ddd")
        terminal.jog("top right", "3RRRRR2ddd")
        terminal.answer("back to the corner")
        terminal.answer("be pressed", "2")
        terminal.answer("Ink the brush")
        for width_mm in "12345":
            terminal.answer("Width of line", width_mm)
        for question, answer in [("The trail", ""), ("How far behind", "0"), ("hands away", "")]:
            terminal.answer(question, answer)
        for question, answer in [("well", "n"), ("The test", ""), ("upright F", "y"), ("40", "y")]:
            terminal.answer(question, answer)
        assert terminal.exit_status() == 0


async def test_a_robot_builders_day(day, broker):
    day.follow("robot")
    day.substitutes["mqtt://hub"] = broker.url
    day.substitutes["-h hub"] = f"-h 127.0.0.1 -p {broker.port}"
    material.lay_out_pictures()
    Path("config/inkd").mkdir(parents=True)
    Path("config/inkd/config.toml").write_text("[robot.sim]\nspeed_up = 50")

    await day.run("inkd compose")
    await day.run("inkd plot")
    assert np.asarray(Image.open("preview.png").convert("L")).min() < 100
    assert min(map(float, re.findall(r"Z(-?[\d.]+)", Path("hello.gcode").read_text()))) < 0
    await asyncio.to_thread(calibrate, day.next_command("inkd robot calibrate"))

    daemon = await day.serve("inkd run")
    phone = await day.open(daemon.url, (390, 750))
    state = phone.page.locator(".robot .state")
    await expect(state).to_have_text("Disarmed")
    async with connect(daemon.url, topics=["stroke"]) as pen:
        await pen.write(line(20))
        await final_page(pen, 1)
        await day.run("inkd robot arm")
        await pen.write(line(60) * [1, 1, 1, 0.4, 1, 1])
        await pen.write(line(100, t_s=2) * [1, 1, 1, 1.8, 1, 1])
        # As the viewer sends what was written while it had no connection.
        await pen.write(line(140), pen="late")
        await final_page(pen, 4)
    await eventually(lambda: len(strokes_on(daemon)) >= 2)
    await expect(phone.page.locator(".backlog")).to_have_text("Nothing waiting")
    await until(lambda: phone.page.locator(".robot .sheet").evaluate(HAS_INK))
    light, heavy = (np.median(marks[:, 2]) for marks in strokes_on(daemon))
    assert heavy > 2 * light and heavy > 3  # the calibrated brush's widths
    await phone.page.close()

    await day.run("inkd plot page:")
    assert len(lines_on(daemon)) == 4
    before = len(paper_of(daemon)[0])
    await day.run("inkd plot photo.png")
    assert len(paper_of(daemon)[0]) != before
    assert "disarmed" in await day.run("inkd robot stop")
    assert paper_of(daemon)[1][2] > 2
    await day.stop(daemon)

    station = await day.serve("inkd run")
    arm = await day.serve("inkd robot follow", port=0, state_dir=Path("far").absolute())
    panel = (await day.open(arm.url)).page.locator(".robot")
    await panel.get_by_role("button", name="Arm").click()
    await expect(panel.locator(".state")).to_have_text("Armed")
    async with connect(station.url, topics=["stroke"]) as pen:

        async def has_followed():
            await pen.write(line(180))
            await asyncio.sleep(1)
            return strokes_on(arm)

        await until(has_followed)
    await day.run("mosquitto_pub")
    await expect(panel.locator(".state")).to_have_text("Disarmed")
