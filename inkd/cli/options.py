"""Options that several commands share. Flags win over INKD_* variables, and those over the file."""

import functools
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import platformdirs

from inkd.pipeline.settings import Settings, check_known
from inkd_drivers.tablets.pen_settings import (
    ACTIONS,
    PEN_SETTING_NAMES,
    PenSettings,
    TabletSettings,
)
from inkd_protocols.errors import InkError

Callback = Callable[..., None]

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8765

_DEFAULTS = Settings()
_known_settings = {"tablets"}


def setting(flag: str, **attributes: Any) -> Callable[[Callback], Callback]:
    """An option that can also be given as an INKD_* variable or in the settings file."""
    name = flag.removeprefix("--").replace("-", "_")
    _known_settings.add(name)
    return click.option(flag, name, envvar=f"INKD_{name.upper()}", show_default=True, **attributes)


def strength(name: str, help_text: str) -> Callable[[Callback], Callback]:
    default = getattr(_DEFAULTS, name)
    return setting(f"--{name}", type=float, metavar="0..1", default=default, help=help_text)


def _config_option(command: Callback) -> Callback:
    return click.option(
        "--config",
        envvar="INKD_CONFIG",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        is_eager=True,
        expose_value=False,
        callback=_load_settings_file,
        help="A TOML file of settings.  [default: inkd/config.toml in the user's config folder]",
    )(command)


def address_options(command: Callback) -> Callback:
    """For a command that talks to the daemon, and finds it by the daemon's own settings."""
    host = setting("--host", default=DEFAULT_HOST, help="The daemon's.")
    port = setting("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT)
    return host(port(_config_option(command)))


def neatening_options(command: Callback) -> Callback:
    """Gives the command one argument, `settings`, in place of these options."""

    @strength("neatness", "How far writing moves toward its means; 0 leaves it as written.")
    @strength("level", "How far lines of text are straightened and spaced; 0 is off.")
    @_config_option
    @functools.wraps(command)
    def with_settings(**options: Any) -> None:
        given = {name: options.pop(name) for name in _DEFAULTS.as_map() if name in options}
        try:
            settings = Settings(**given)
        except InkError as error:
            raise click.UsageError(str(error)) from None
        command(settings=settings, **options)

    return with_settings


def tablet_options(command: Callback) -> Callback:
    """Gives the command one argument, `tablet_settings`, in place of these options."""

    @setting("--tablet-size", metavar="WxH", help="In mm, if the tablet does not say, or is wrong.")
    @setting("--tablet-area", metavar="X,Y,W,H", help="The part that is the page, in mm.")
    @setting("--rotation", metavar="DEGREES", help="The tablet's, clockwise; 180 for a left hand.")
    @setting("--pressure-threshold", metavar="0..0.9", help="Lighter is hover.  [default: 0.01]")
    @setting("--pressure-curve", metavar="POWER", help="Below 1 is softer, and above 1 firmer.")
    @setting("--lower-button", metavar="ACTION", help=f"{', '.join(ACTIONS)}.  [default: erase]")
    @setting("--upper-button", metavar="ACTION", help="[default: mode]")
    @setting("--third-button", metavar="ACTION", help="[default: none]")
    @setting("--pad-keys", metavar="ACTION,...", help="For the tablet's own keys, in their order.")
    @functools.wraps(command)
    def with_settings(**options: Any) -> None:
        context = click.get_current_context()
        values = {name: options.pop(name) for name in PEN_SETTING_NAMES}
        given = {name: value for name, value in values.items() if value is not None}
        try:
            common = PenSettings().changed(given)
        except InkError as error:
            raise click.UsageError(str(error)) from None
        from_file = click.core.ParameterSource.DEFAULT_MAP
        overruled = {name for name in given if context.get_parameter_source(name) != from_file}
        by_name = {
            tablet: {name: value for name, value in table.items() if name not in overruled}
            for tablet, table in context.meta.get("tablets", {}).items()
        }
        command(tablet_settings=TabletSettings(common, by_name), **options)

    return with_settings


def _checked_tablets(tables: object) -> dict[str, dict[str, object]]:
    if not (isinstance(tables, dict) and all(isinstance(t, dict) for t in tables.values())):
        raise InkError('each tablet\'s settings go under a line such as [tablets."Intuos"]')
    for table in tables.values():
        for name in table:
            check_known(name, PEN_SETTING_NAMES, "tablet setting")
        PenSettings().changed(table)
    return tables


def _as_text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _load_settings_file(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    path = path or platformdirs.user_config_path("inkd") / "config.toml"
    if not path.exists():
        return
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        for name in values:
            check_known(name, _known_settings)
        context.meta["tablets"] = _checked_tablets(values.pop("tablets", {}))
    except (OSError, ValueError) as error:
        raise click.UsageError(f"{path}: {error}") from None
    # As text, each value meets the same checks as on the command line.
    defaults: dict[str, Any] = {name: _as_text(value) for name, value in values.items()}
    if (sources := values.get("source")) is not None:
        defaults["source"] = list(map(str, sources if isinstance(sources, list) else [sources]))
    context.default_map = defaults
