"""`inkd service`: writes and removes systemd's files. Starting and stopping is left to the user."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from inkd.cli.arguments import dry_run_option, yes_option
from inkd.cli.command import group, option, stack
from inkd.cli.printing import say
from inkd_protocols.errors import InkError

if TYPE_CHECKING:
    from inkd.cli.service_files import Service

# udev and systemd-sysusers read as root, but `systemctl cat` reads as anyone.
_PUBLIC_UMASK = 0o022


_service_options = stack(
    option(
        "--system/--user",
        "is_system",
        default=None,
        show_default="--system for root",
        help="For the machine, or for your desktop.",
    ),
    yes_option,
    dry_run_option,
    option(
        "--root",
        metavar="DIR",
        type=click.Path(file_okay=False, path_type=Path),
        default="/",
        help="Work beneath this folder, as for a package or an image.",
    ),
)


@group
def service() -> None:
    """Start inkd at login or at boot, with systemd.

    Examples:
      inkd service install --user
    """
    if sys.platform != "linux":
        raise InkError("services need Linux and systemd; here, start `inkd run` at login")


@service.command()
@_service_options
def install(is_system: bool | None, yes: bool, dry_run: bool, root: Path) -> None:
    """Show the unit and the udev rules, ask, and write them.

    Examples:
      inkd service install --user
      sudo /opt/inkd/bin/inkd service install --system
    """
    from inkd.formats.registry import write_whole

    is_system, plan = _chosen(is_system)
    if is_system:
        _check_reach()
    files = {_beneath(root, path): text for path, text in plan.files.items()}
    for path, text in files.items():
        note = " (replaces the present file)" if os.path.lexists(path) else ""
        click.secho(f"==> {path}{note}", bold=True)
        click.echo(text)
    if not dry_run:
        if not yes:
            _confirm(f"Write these {len(files)} files?")
        os.umask(_PUBLIC_UMASK)
        for path, text in files.items():
            with _changing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                write_whole(text.encode(), path)
    _say_next(
        "Nothing was written. After writing" if dry_run else "Written. Now", plan.after_install
    )


@service.command()
@_service_options
def uninstall(is_system: bool | None, yes: bool, dry_run: bool, root: Path) -> None:
    """Remove what `install` wrote.

    Settings and stored handwriting stay.

    Examples:
      inkd service uninstall --user
    """
    is_system, plan = _chosen(is_system)
    paths = [_beneath(root, path) for path in (plan.start_link, *plan.files)]
    if not (present := list(filter(os.path.lexists, paths))):
        this, other = ("system", "user") if is_system else ("user", "system")
        click.echo(f"No {this} service is installed. For a {other} service, give --{other}.")
        return
    click.echo("\n".join(map(str, present)))
    if not dry_run:
        if not yes:
            _confirm(f"Remove these {len(present)} files?")
        for path in present:
            with _changing(path):
                path.unlink()
    outcome = "Nothing was removed. After removing" if dry_run else "Removed. Now"
    _say_next(outcome, plan.after_uninstall)


def point_to_service_state() -> None:
    """For a command that uses stored state, which a system service keeps to itself."""
    from inkd.store.state import misses_service_state

    if misses_service_state():
        theirs = f"sudo -u inkd {_this_command()}"
        say(f"this uses your own state. For the system service's, run: {theirs}")


def _confirm(question: str) -> None:
    with suppress(click.Abort):  # as when nothing is on stdin
        if click.confirm(question):
            return
    raise InkError("nothing was changed; --yes goes ahead without asking")


def _this_command() -> str:
    return shlex.join([str(_program()), *sys.argv[1:]])


def _program() -> Path:
    return Path(sys.argv[0]).resolve()


def _chosen(is_system: bool | None) -> "tuple[bool, Service]":
    from inkd.cli.service_files import system_service, user_service

    is_system = os.geteuid() == 0 if is_system is None else is_system
    return is_system, (system_service if is_system else user_service)(_program())


def _check_reach() -> None:
    from inkd.cli.service_files import why_out_of_reach

    parts = [_program(), Path(sys.executable), Path(__file__), Path(click.__file__)]
    if reason := why_out_of_reach(parts):
        raise InkError(
            f"a system service could not run this installation: {reason}. Use --user without sudo, "
            "or install inkd for everyone, in a venv made by `sudo python3 -m venv /opt/inkd`"
        )


def _beneath(root: Path, path: Path) -> Path:
    return root / path.absolute().relative_to("/")


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"{path} cannot be changed: {error.strerror}"
        if isinstance(error, PermissionError) and "--system" in sys.argv:
            message += f". Run: sudo {_this_command()}"
        raise InkError(message) from error


def _say_next(outcome: str, commands: list[str]) -> None:
    click.secho(f"{outcome}, run:", bold=True)
    for command in commands:
        click.echo(f"  {command}")
