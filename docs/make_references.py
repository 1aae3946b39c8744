"""python docs/make_references.py: fills in the tables of commands.md and settings.md.

What is above a page's MARK, and after its END, is written by hand.
"""

import inspect
import re
from pathlib import Path

import click

import inkd as api
from inkd.cli.command import Option
from inkd.cli.main import PURPOSES, inkd
from inkd.pipeline.settings import Settings

MARK, END = "<!-- Made by docs/make_references.py. -->\n", "<!-- End of what it makes. -->\n"
TOPICS = {
    "Input": "[sources](running.md#sources), [modes](pens.md#writing-and-pointing)",
    "Neatening": "[token means](methods/token-means.md), [levelling](methods/levelling.md), "
    "[wet ink](methods/wet-ink.md), [writers and polish](writers.md)",
    "Page and ink": "[brushes](brushes.md), [the viewer](viewer.md), [particles](particles.md)",
    "Network": "[sharing and TLS](sharing.md)",
    "Tablet": "[pens](pens.md#settings), with ranges, actions and tables for each tablet",
    "MQTT": "[messages](messages.md#mqtt), [passwords and TLS](sharing.md#mqtt)",
    "Exhibit": "[the exhibit](exhibit.md)",
    "Robot": "[robots](robots.md), and [the `[robot]` table](robot-settings.md)",
}
LIVE = {*Settings().as_map(), "mode"}


def contexts(command=inkd, parent=None):
    """Of every command, each group before its own."""
    yield (context := click.Context(command, parent, command.name))
    for each in getattr(command, "commands", {}).values():
        yield from contexts(each, context)


def options_of(command):
    return [each for each in command.params if isinstance(each, Option)]


def table(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)


def flags(option, context):
    return "`{}`".format(option.get_help_record(context)[0].replace("|", ", "))


def prose(text):
    """Flags and patterns are set as code, so that Markdown leaves them alone."""
    literal = r"`[^`]*`|(?<!\w)--[a-z-]+|\S*[\[\\_{]\S*[^\s.,]|(?<=\s)_(?=\s)"
    return re.sub(literal, lambda found: f"`{found[0].strip('`')}`", text)


def default(option):
    return "required" if option.required else prose(option.shown_default or "")


def section(context):
    command, is_top = context.command, context.parent.parent is None
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    yield f"{'###' if is_top else '####'} {context.command_path}"
    yield f"`{usage}`"
    yield prose(command.help)
    yield "```sh\n{}\n```".format("\n".join(command.examples))
    if rows := [[flags(o, context), prose(o.help), default(o)] for o in options_of(command)]:
        yield table(["Option", "Does", "Default"], rows)


def signature(function):
    plain = inspect.signature(function)
    parameters = [each.replace(annotation=each.empty) for each in plain.parameters.values()]
    return f"`{function.__name__}{inspect.Signature(parameters)}`"


def commands():
    yield "## All commands"
    links = {
        purpose: ", ".join(f"[`{each.name}`](#inkd-{each.name})" for each in listed)
        for purpose, listed in PURPOSES.items()
    }
    yield table(["To", "Commands"], links.items())
    root = click.Context(inkd, info_name="inkd")
    for purpose, listed in PURPOSES.items():
        yield f"## {purpose}"
        yield from (part for each in listed for c in contexts(each, root) for part in section(c))
    yield "## Python"
    functions = filter(inspect.isfunction, (getattr(api, name) for name in api.__all__))
    rows = [[signature(each), prose(" ".join(inspect.getdoc(each).split()))] for each in functions]
    yield table(["`inkd.`", "Does"], rows)


def settings():
    context = click.Context(run := inkd.commands["run"])
    for title in dict.fromkeys(o.section for o in options_of(run) if o.section != "Options"):
        rows = [
            [
                flags(each, context),
                f"`{each.envvar}`",
                "" if each.envvar == "INKD_ROBOT" else f"`{each.name}`",
                default(each) or ("off" if each.is_flag else ""),
                "yes" * (each.name in LIVE),
                prose(each.help),
            ]
            for each in options_of(run)
            if each.section == title
        ]
        yield f"## {title}"
        yield f"See {TOPICS[title]}."
        yield table(["Flag", "Variable", "Key", "Default", "Live", "Meaning"], rows)


def pages():
    """Each one's path, and what it should hold."""
    for name, parts in (("commands.md", commands()), ("settings.md", settings())):
        path = Path(__file__).with_name(name)
        before, _, after = re.split(
            f"({re.escape(MARK)}).*{re.escape(END)}", path.read_text("utf-8"), flags=re.S
        )
        yield path, "{}{}\n{}\n\n{}{}".format(before, MARK, "\n\n".join(parts), END, after)


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, "utf-8")
