"""`--robot`, and the settings that go with it."""

import functools
from typing import Any

import click

from inkd.cli import offers
from inkd.cli.command import Callback, Decorator, option, parsed_by
from inkd.cli.settings import setting

_setting = functools.partial(setting, "Robot")


def _checked(spec: str) -> str:
    from inkd_drivers.robots.opening import kind_of

    kind_of(spec)
    return spec


def spec_option(**attributes: Any) -> Decorator:
    return option(
        "--robot",
        "spec",
        metavar="SPEC",
        callback=parsed_by(_checked),
        shell_complete=offers.specs("grbl:", "ebb:", "dobot:", "ros:", "sim"),
        section="Robot",
        help="grbl:PORT, ebb:PORT, dobot:PORT, ros:URL or sim.",
        **attributes,
    )


def robot_table() -> dict[str, Any]:
    """The settings file's."""
    table: dict[str, Any] = click.get_current_context().meta.get("robot", {})
    return table


def robot_options(command: Callback) -> Callback:
    """Gives the command one argument, `robot`, in place of these options."""

    @spec_option(envvar="INKD_ROBOT")
    @_setting(
        "--robot-follow",
        type=click.Choice(["strokes", "wet"]),
        default="strokes",
        help="Once armed, draw neat strokes when they are final, or mirror wet ink at once.",
    )
    @_setting(
        "--robot-scale",
        metavar="X",
        type=float,
        show_default="1, or less to fit the paper",
        help="The size on the paper, against that on the page.",
    )
    @_setting("--robot-rotation", metavar="DEGREES", type=float, help="Turn the page clockwise.")
    @_setting("--robot-remote", is_flag=True, help="Let other machines arm and move the robot.")
    @functools.wraps(command)
    def with_robot(spec: str | None, **options: Any) -> None:
        from inkd.daemon.robot.process import RobotSetup
        from inkd_drivers.robots.opening import why_no_mirror

        follow, remote = options.pop("robot_follow"), options.pop("robot_remote")
        given = {"scale": options.pop("robot_scale"), "rotation_deg": options.pop("robot_rotation")}
        layout = {name: value for name, value in given.items() if value is not None}
        robot = None
        if spec:
            if follow == "wet" and (refusal := why_no_mirror(spec)):
                raise click.BadParameter(refusal, param_hint=["--robot-follow"])
            robot = RobotSetup(spec, follow, robot_table(), layout, remote)
        command(robot=robot, **options)

    return with_robot
