"""What the viewer says is wrong, and when it keeps quiet."""

import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from inkd.daemon.site import VIEWER
from tests.machine import PEN, Machine

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_no_tablet_is_no_notice_and_a_cure_stays_dismissed(tab, start_daemon):
    machine = Machine()
    daemon = start_daemon()
    await tab.open(daemon.url)
    label = tab.page.locator("#tablet")
    await expect(label).to_have_text("No tablet")
    assert await tab.page.is_hidden("#notice")

    # The tests may run as root, whom no mode shuts out. A missing node is denied to anyone.
    _, node = machine.plug("Slate", PEN)
    Path(node).unlink()
    await tab.until_notice("no permission to read Slate")
    cure = daemon.health()["sources"][0]["tablets"][0]["problem"]
    assert await tab.page.inner_text("#notice small") == cure

    await tab.page.click("#notice button")
    await tab.open(daemon.url)
    await expect(label).to_have_text("No permission")
    assert await tab.page.is_hidden("#notice")
    await label.click()
    assert cure in await tab.page.inner_text("#tablet-menu")


async def test_a_dismissed_journal_problem_is_told_again_if_it_returns(tab, script):
    def status(state, error, **fields):
        return {"type": "status", "journal": {"state": state, "error": error}, **fields}

    script.post(status("failed", "<i>read-only"))
    await tab.until_notice("The journal cannot be written.<i>read-only")
    await tab.page.click("#notice button")
    script.post(status("failed", "<i>read-only", paused=True))
    await tab.until_notice("Paused")
    script.post(status("failed", "<i>read-only", paused=False))
    await tab.until_notice("")

    script.post(status("ok", None), status("failed", "again"))
    await tab.until_notice("again")


async def test_every_notice_has_its_chinese():
    translated = re.findall(r'^  "?(.+?)"?: "', (VIEWER / "chinese.js").read_text(), re.M)
    code = "".join(path.read_text() for path in VIEWER.glob("*.js"))
    said = re.findall(r'say\("(.+?)"', code)
    tabled = re.findall(r'"([A-Z{].+?)"', (VIEWER / "troubles.js").read_text())

    assert len(said) > 10
    assert [text for text in said + tabled if text not in translated] == []
