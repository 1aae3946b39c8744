"""The `inkd` command: what it offers, and how it ends when something fails."""

import atexit
import gc
import os
import sys
from typing import Any, NoReturn

import click
import platformdirs

from inkd.cli.authorship import enroll, hands, identify, verify
from inkd.cli.command import Group
from inkd.cli.completion import completion
from inkd.cli.compose import compose
from inkd.cli.files import beautify, convert
from inkd.cli.library import library
from inkd.cli.links import links
from inkd.cli.pages import pages
from inkd.cli.printing import say
from inkd.cli.render import render
from inkd.cli.restyle import restyle
from inkd.cli.robots.commands import robot
from inkd.cli.robots.plot import plot
from inkd.cli.search import search
from inkd.cli.serve import demo, run
from inkd.cli.service import service
from inkd.cli.status import status
from inkd.cli.style import style
from inkd.cli.tablets.commands import devices, doctor, events, record
from inkd.cli.trace import trace
from inkd.cli.train import train
from inkd.cli.vary import vary
from inkd.cli.wall import wall
from inkd.cli.writers import writers
from inkd_drivers.tablets.quirks import use_quirks_file
from inkd_protocols.errors import InkError

FAILED, WRONG_CALL, INTERRUPTED = 1, 2, 130
# A long garbage collection would hold up their ink, or their robot.
_LIVE = ("demo", "run", "wall", "plot", "robot", "events", "record")

PURPOSES: dict[str, list[click.Command]] = {
    "Write live": [demo, run, status, links, wall, pages, writers],
    "Work on ink files": [beautify, convert, render],
    "Study calligraphy": [style, search, library, enroll, identify, verify, hands],
    "Make writing": [trace, restyle, vary, compose],
    "Draw with a robot": [plot, robot],
    "Check a tablet": [doctor, devices, events, record],
    "Set up": [service, completion, train],
}


class _Inkd(Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for purpose, commands in PURPOSES.items():
            with formatter.section(purpose):
                formatter.write_dl(
                    [(f"{c.name:{width}}", c.get_short_help_str()) for c in commands]
                )

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        """`inkd export` is answered with `inkd pages export`."""
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:
            meant = [
                f"{name} {args[0]}"
                for name, each in self.commands.items()
                if isinstance(each, Group) and args[0] in each.commands
            ] or (error.possibilities or [])[:1]
            hint = f" Did you mean {' or '.join(map(repr, meant))}?" if meant else ""
            raise click.UsageError(error.message + hint, ctx) from None

    def main(self, *arguments: Any, **options: Any) -> NoReturn:
        options["standalone_mode"] = False
        try:
            sys.exit(super().main(*arguments, **options))
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            sys.exit(WRONG_CALL)
        except click.UsageError as error:
            path = error.ctx.command_path if error.ctx else self.name
            _end(f"{error.format_message()}\nSee `{path} --help`.", WRONG_CALL)
        except click.Abort:
            _end("interrupted", INTERRUPTED)
        except InkError as error:
            _end(str(error), FAILED)
        except OSError as error:  # such as stdout on a full disk
            sys.stdout = None  # or Python tries its buffer again at exit, and reports that too
            _end(
                ": ".join(map(str, filter(None, (error.filename, error.strerror or error)))), FAILED
            )


def _end(message: str, status: int) -> NoReturn:
    from inkd.daemon.logs import is_journal

    if is_journal(sys.stderr):
        click.echo(f"<3>{message}", err=True)
    else:
        say(message)
    sys.exit(status)


@click.group(
    cls=_Inkd,
    commands=[each for commands in PURPOSES.values() for each in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="inkd")
@click.pass_context
def inkd(context: click.Context) -> None:
    """Neater handwriting in your own hand, live.

    Examples:
      inkd demo
      inkd run
      inkd beautify notes.xopp -o neat.pdf
      inkd render --help
    """
    if context.invoked_subcommand not in _LIVE:
        gc.set_threshold(50_000)  # fewer collections during the heavy imports
    if context.invoked_subcommand != "train":
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on small matrices more only spin
    quirks = platformdirs.user_config_path("inkd") / "quirks.toml"
    use_quirks_file(quirks if quirks.exists() else None)


def main() -> None:
    # Imports make a great many objects that never die, and the last collection would visit all.
    atexit.register(gc.freeze)
    inkd()
