"""--help and the reference pages are whole, alike, and true to the code."""

import re
import shlex
import subprocess
import sys
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import click
import pytest

from docs.make_references import contexts, options_of, pages
from tests.cli.calling import parsed, run
from tests.programs import INKD

ROOT = Path(__file__).parents[2]
SOURCE = "\n".join(
    path.read_text("utf-8")
    for package in ("inkd", "drivers", "protocols")
    for path in (ROOT / package).rglob("*.py")
)
NAMED_VALUES = ("--brush", "--style", "--to", "--align")
# Released with two meanings.
AMBIGUOUS = {"--page", "--size", "--method"}


def calls_in(example):
    for part in example.split(" && "):
        words = shlex.split(part.split(" >")[0])
        yield words[[Path(word).name for word in words].index("inkd") + 1 :]


@pytest.mark.parametrize("context", list(contexts()), ids=lambda context: context.command_path)
def test_help_ends_with_examples_that_the_command_accepts(context, monkeypatch):
    monkeypatch.setattr(click.Path, "convert", lambda _, path, *__: path)  # they need not exist
    command, path = context.command, context.command_path

    shown = run(*path.split()[1:], "--help").stdout

    assert any(path in example for example in command.examples)
    assert shown.endswith(f"{command.examples[-1]}\n")
    assert re.fullmatch(r"[A-Z].{9,64}\.", command.get_short_help_str())
    for words in (words for example in command.examples for words in calls_in(example)):
        if "--help" in words:
            run(*words)
            continue
        called = parsed(words)
        for option in options_of(called.command):
            if option.opts[0] in NAMED_VALUES and (value := called.params[option.name]):
                assert value in [item.value for item in option.shell_complete(called, "")]


def test_a_flag_looks_the_same_in_every_command():
    looks = defaultdict(set)
    for context in contexts():
        for option in options_of(context.command):
            looks[option.opts[-1]].add(look := option.get_help_record(context)[0])
            assert re.fullmatch(r"\S.*\.", option.help), look
            assert not re.search("INTEGER|FLOAT|RANGE|DIRECTORY", look)

    assert {flag for flag, found in looks.items() if len(found) > 1} == AMBIGUOUS


def test_the_defaults_of_compose_and_render_are_those_of_python():
    from inkd.motion.layout import Layout
    from inkd.pipeline.composing import Composing
    from inkd.pipeline.render import Rendering

    for line, how in (("compose a -o a.png", Composing()), ("render a -o a.png", Rendering())):
        given = parsed(line.split()).params
        assert {name: given[name] for name in asdict(how)} == asdict(how)
    assert parsed(["plot", "a"]).params["margin"] == Layout().margin_mm


def test_help_loads_nothing_heavy():
    arguments = [sys.executable, "-X", "importtime", INKD, "run", "--help"]

    result = subprocess.run(arguments, capture_output=True, text=True, check=True)

    loaded = {line.split()[-1] for line in result.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "asyncio", "aiohttp", "sqlite3"}


def test_help_does_not_show_the_settings_files_password(tmp_path):
    (path := tmp_path / "settings.toml").write_text('mqtt = "mqtt://ada:s3cret@hub"')

    assert "s3cret" not in run("run", "--config", path, "--help").output


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("beutify", "beautify"),
        ("export", "pages export"),
        ("robot stp", "stop"),
        ("run --wirter Ada", "--writer"),
    ],
)
def test_a_slip_is_answered_with_what_was_meant(line, meant):
    assert re.search(f"Did you mean.* '{meant}'", run(*line.split(), status=2).stderr)


def test_the_reference_pages_are_up_to_date():
    for path, text in pages():
        assert path.read_text("utf-8") == text, "run: python docs/make_references.py"


def test_the_settings_page_names_every_variable_and_stored_file():
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    variables = re.findall(r"(?:environ(?:\.\w+\(|\[)|getenv\()\"(\w+)", SOURCE)
    variables += [o.envvar for c in contexts() for o in options_of(c.command) if o.envvar]
    files = re.findall(r"(?:state_folder\(\)\)?|config_path\(\"inkd\"\)) / f?\"([^\"]+)", SOURCE)

    names = {re.sub(r"\{.*\}", "*", name) for name in variables + files} - {"70-inkd.rules"}

    assert {"INKD_STATE_DIR", "INKD_PORT", "library.sqlite3", "brushes.toml"} <= names
    assert [name for name in names if f"`{name}`" not in page] == []
