"""The command line, called in this process."""

import json

import click
from click.testing import CliRunner

from inkd.cli.main import inkd


def run(*arguments, status=0):
    """A `status` of None is not checked."""
    result = CliRunner().invoke(inkd, list(map(str, arguments)), catch_exceptions=False)
    assert status in (None, result.exit_code), result.output
    return result


def facts(*arguments, status=0):
    return list(map(json.loads, run(*arguments, "--json", status=status).stdout.splitlines()))


def parsed(words):
    """The context of the command that these words would run."""
    context = click.Context(inkd, info_name="inkd", **inkd.context_settings)
    while isinstance(context.command, click.Group):
        name, command, words = context.command.resolve_command(context, words)
        if isinstance(command, click.Group):
            context = click.Context(command, context, name)
        else:
            context = command.make_context(name, words, context)
    return context
