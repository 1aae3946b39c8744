"""`inkd robot`."""

import os
import signal
from typing import TYPE_CHECKING, Any

import click

from inkd.cli.arguments import json_option
from inkd.cli.command import group, is_typed, option
from inkd.cli.printing import Facts, report
from inkd.cli.robots.follow import follow
from inkd.cli.robots.options import robot_table, spec_option
from inkd.cli.settings import address_options, config_option
from inkd_protocols.errors import InkError

if TYPE_CHECKING:
    from inkd.cli.own_daemon import DaemonLink

_ACTIONS = {
    "arm": "Let the daemon's robot move.\n\nIt draws only what is written from now on.",
    "disarm": "Stop, lift, and let go of the port.",
    "pause": "Lift, and wait.",
    "resume": "Go on after a pause, or after a change of paper.",
    "stop": "Stop at once, lift and disarm. This is no emergency stop.",
    "home": "Home the daemon's robot, which must be armed.",
    "origin": "Say that the tip touches the paper's bottom left corner.",
}
_ANSWER_S = 200.0  # homing is slow
_SIGNALS = {"stop": "SIGTERM", "disarm": "SIGTERM", "pause": "SIGUSR1", "resume": "SIGUSR2"}


@group
def robot() -> None:
    """Calibrate a robot, or command the one that is running.

    `stop`, `disarm`, `pause` and `resume` reach a running `inkd plot` as well as the daemon.

    Examples:
      inkd robot calibrate --robot grbl:/dev/ttyUSB0
      inkd robot stop
    """


def _command(action: str, help_text: str) -> None:
    @robot.command(action, help=f"{help_text}\n\nExamples:\n  inkd robot {action}")
    @json_option("robot that is told")
    @address_options
    def tell(as_json: bool, host: str, port: int) -> None:
        has_signalled = action in _SIGNALS and _signal_commands(action, as_json)

        from inkd.cli.own_daemon import chosen_daemon, own_daemon

        if has_signalled and not (own_daemon() or is_typed("host") or is_typed("port")):
            return
        daemon = chosen_daemon(host, port)
        if held := daemon.status().get("robot"):
            status = _tell_daemon(daemon, action, held["kind"])
            report(status, _in_words(status), as_json)
        elif not has_signalled:
            raise InkError("the daemon has no robot: start it with `inkd run --robot SPEC`")


def _signal_commands(action: str, as_json: bool) -> bool:
    from inkd.store.movers import movers

    found = movers()
    for process_id in found:
        os.kill(process_id, getattr(signal, _SIGNALS[action]))
        told = f"Told the running command (process {process_id}) to {action}."
        report({"process": process_id}, told, as_json)
    return bool(found)


def _tell_daemon(daemon: "DaemonLink", action: str, kind: str) -> Facts:
    fields: dict[str, Any] = {}
    if action == "origin":
        from inkd.pipeline.plotting import setup_of

        fields["position"] = setup_of(kind, robot_table()).touched_mm[0]
    elif action == "home":
        from inkd.store.calibration import check_may_home

        check_may_home(kind)
    daemon.command("robot", action=action, within_s=_ANSWER_S, **fields)
    return dict(daemon.status()["robot"])


def _in_words(status: Facts) -> str:
    if status["state"] == "needs_origin":
        return "Armed, but it does not know where it is: `inkd robot home` or `origin`."
    reason = f": {status['reason']}" if status["fault"] else ""
    return f"The robot is {status['state'].replace('_', ' ')}{reason}."


@robot.command()
@spec_option(show_default="the daemon's")
@option("--forget", is_flag=True, help="Only remove the stored calibration.")
@config_option
def calibrate(spec: str | None, forget: bool) -> None:
    """Find the paper, the brush's depth and the ink well, step by step.

    Examples:
      inkd robot calibrate --robot grbl:/dev/ttyUSB0
    """
    from inkd.cli.own_daemon import own_daemon
    from inkd.store.calibration import keep_calibration
    from inkd_drivers.robots.opening import kind_of

    if spec is None and (daemon := own_daemon()) and (held := daemon.status().get("robot")):
        spec = held["spec"]
    if spec is None:
        raise click.UsageError("name the robot, as in --robot grbl:/dev/ttyUSB0; `sim` is built in")
    if forget:
        keep_calibration(kind_of(spec), None)
        return

    from inkd.cli.robots.calibrate import calibrate as walk_through

    walk_through(spec, robot_table())


for _action, _help in _ACTIONS.items():
    _command(_action, _help)
robot.add_command(follow)
