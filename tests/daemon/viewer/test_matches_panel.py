"""The panel of the library's matches."""

import pytest
from playwright.async_api import expect

from tests.daemon.viewer.script import hello

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_it_says_what_the_library_lacks_and_can_be_closed(tab, script):
    panel = tab.page.locator("#beside")
    lacking = {"type": "matches", "strokes": ["s"], "library": 9, "held": False, "matches": []}
    await script.send(hello(), lacking)
    await expect(panel).to_contain_text("does not seem to have this character")
    await script.send(lacking | {"library": 0})
    await expect(panel).to_contain_text("The library is empty.")
    await script.send(lacking | {"library": None})
    await expect(panel).to_contain_text("cannot be read")
    await panel.get_by_label("Close").click()
    await script.send(lacking)
    assert await panel.is_hidden()
