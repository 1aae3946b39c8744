"""The command line, called in this process."""

import json

from click.testing import CliRunner

from inkd.cli.main import inkd


def run(*arguments, status=0):
    """A `status` of None is not checked."""
    result = CliRunner().invoke(inkd, list(map(str, arguments)), catch_exceptions=False)
    assert status in (None, result.exit_code), result.output
    return result


def facts(*arguments, status=0):
    return list(map(json.loads, run(*arguments, "--json", status=status).stdout.splitlines()))
