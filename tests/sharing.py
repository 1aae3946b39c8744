"""A daemon that wants tokens, though it listens on loopback as behind a proxy."""

import json
import subprocess

from tests.programs import INKD, PATIENCE_S

PUBLIC_URL = "https://ink.example"
SHARED = ("--source", "none", "--public-url", PUBLIC_URL)


def inkd(*arguments):
    command = [INKD, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert "Traceback" not in result.stderr
    return result


def tokens(*options):
    """To watch, and to control."""
    links = json.loads(inkd("links", "--json", *options).stdout)
    return links["watch_token"], links["control_token"]
