"""The manual's links lead somewhere, and its commands are ones that inkd accepts."""

import re
import shlex
from pathlib import Path

import click
import pytest

from tests.cli.calling import parsed

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = {
    path: path.read_text("utf-8")
    for path in (README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md")))
}
SOURCES = ("inkd", "drivers", "protocols", "systemd", "examples", "benchmarks", "tests")
TEXTS = {".py", ".js", ".toml", ".yaml", ".service", ".rules"}


def prose(page):
    return re.sub("```.*?```", "", PAGES[page], flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall("^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_resolves():
    broken = [
        f"{page.name}: {target}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_can_be_reached_from_the_readme():
    reached = [README]
    for page in reached:
        reached += {target for target, _ in links(page)} & PAGES.keys() - set(reached)
    assert set(reached) == PAGES.keys()


def test_the_pages_that_the_source_names_exist():
    files = [path for name in SOURCES for path in (ROOT / name).rglob("*") if path.suffix in TEXTS]
    named = {
        page for path in files for page in re.findall(r"docs/[\w/-]+\.md", path.read_text("utf-8"))
    }
    assert "docs/service.md" in named
    assert [page for page in named if ROOT / page not in PAGES] == []


def test_inkd_accepts_the_commands_in_shell_blocks(monkeypatch):
    monkeypatch.setattr(click.Path, "convert", lambda _, path, *__: path)  # they need not exist
    # The examples of --help have their own test.
    text = "".join(text for page, text in PAGES.items() if page.name != "commands.md")
    shell = "".join(re.findall("```sh\n(.*?)```", text, re.DOTALL)).replace("\\\n", "")
    calls = re.findall(r"(?:^|&& |bin/)inkd ([^&<>\n]*)", shell, re.MULTILINE)
    assert len(calls) > 50
    for call in calls:
        try:
            parsed(shlex.split(call, comments=True))
        except click.UsageError as error:
            pytest.fail(f"inkd {call}: {error.format_message()}")
