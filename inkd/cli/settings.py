"""Options that are settings. Flags win over INKD_* variables, and those over the file."""

import contextlib
import functools
import tomllib
from pathlib import Path
from typing import Any

import click
import platformdirs

from inkd.cli import offers
from inkd.cli.command import Callback, Decorator, checking_call, option, parsed_by, stack
from inkd.pipeline.settings import Settings, check_known
from inkd_drivers.tablets.pen_settings import (
    ACTIONS,
    PEN_SETTING_NAMES,
    PenSettings,
    TabletSettings,
)
from inkd_protocols.errors import InkError

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8765

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_DEFAULTS = Settings()
_known_settings = {"tablets", "robot"}


def setting(section: str, flag: str, **attributes: Any) -> Decorator:
    """An option that can also be given as an INKD_* variable or in the settings file."""
    name = flag.removeprefix("--").replace("-", "_")
    _known_settings.add(name)
    return option(flag, name, envvar=f"INKD_{name.upper()}", section=section, **attributes)


def strength(name: str, what: str) -> Decorator:
    default = getattr(_DEFAULTS, name)
    return setting("Neatening", f"--{name}", metavar="0..1", default=default, help=what)


def _pem_file(section: str, flag: str, what: str) -> Decorator:
    return setting(section, flag, metavar="FILE", type=_FILE, help=what)


def _address(host_help: str, port_help: str, port: int = DEFAULT_PORT) -> Decorator:
    ports = click.IntRange(0, 65535)
    return stack(
        setting("Network", "--host", metavar="HOST", default=DEFAULT_HOST, help=host_help),
        setting("Network", "--port", metavar="N", type=ports, default=port, help=port_help),
    )


def config_option(command: Callback) -> Callback:
    return option(
        "--config",
        metavar="FILE",
        envvar="INKD_CONFIG",
        type=_FILE,
        is_eager=True,
        expose_value=False,
        callback=_load_settings_file,
        show_default="inkd/config.toml in your config folder",
        help="A TOML file of settings.",
    )(command)


# For a command that talks to the daemon, and finds it by the daemon's own settings.
address_options = stack(
    _address("The daemon's address.", "Its port. One with this state folder is found without."),
    config_option,
)


def site_options(server: str | None, port: int = DEFAULT_PORT) -> Decorator:
    """Gives the command one argument, `site`. Its tokens are kept under the name `server`."""

    def decorate(command: Callback) -> Callback:
        @_address(
            "The address to listen on. 0.0.0.0 shares the page, by links with tokens.",
            "The port to listen on; 0 picks a free one.",
            port,
        )
        @_pem_file("Network", "--tls-cert", "Serve https with this certificate chain.")
        @_pem_file("Network", "--tls-key", "The certificate's key, if it is in another file.")
        @setting(
            "Network",
            "--public-url",
            metavar="URL",
            callback=parsed_by(_origin),
            help="Where others reach it, by name or through a proxy. Turns tokens on.",
        )
        @setting(
            "Network",
            "--allow-origin",
            metavar="URL",
            callback=parsed_by(_origin),
            help="Let the pages of this one site open the websocket.",
        )
        @functools.wraps(command)
        def with_site(**options: Any) -> None:
            from inkd.daemon.site import Site

            names = ("host", "port", "tls_cert", "tls_key", "public_url", "allow_origin")
            site = Site(server=server, **{name: options.pop(name) for name in names})
            if not site.host:
                raise click.BadParameter(
                    "give an address, or 0.0.0.0 for all", param_hint=["--host"]
                )
            if site.tls_key and not site.tls_cert:
                raise click.UsageError("--tls-key needs --tls-cert")
            command(site=site, **options)

        return with_site

    return decorate


def _origin(address: str) -> str:
    from yarl import URL

    with contextlib.suppress(ValueError):
        url = URL(address)
        if url.scheme in ("http", "https") and url.host and url == url.origin():
            return str(url.origin())
    raise InkError("give a scheme and a host with no path, as https://ink.example.org")


def broker_options(command: Callback) -> Callback:
    """Gives the command one argument, `broker`, in place of these and --mqtt-commands."""

    @setting(
        "MQTT", "--mqtt", metavar="URL", help="The broker: mqtt[s]://[USER:PASSWORD@]HOST[:PORT]."
    )
    @_pem_file("MQTT", "--mqtt-ca", "Trust this CA, in place of the system's.")
    @_pem_file("MQTT", "--mqtt-cert", "A client certificate to show the broker.")
    @_pem_file("MQTT", "--mqtt-key", "The client certificate's key, if it is in another file.")
    @functools.wraps(command)
    def with_broker(mqtt: str | None, **options: Any) -> None:
        from inkd.daemon.broker import parse_broker

        manner = options.pop("mqtt_format", "msgpack"), options.pop("mqtt_commands", False)
        files = [options.pop(f"mqtt_{name}") for name in ("ca", "cert", "key")]
        try:
            broker = parse_broker(mqtt, *manner, *files) if mqtt else None
        except InkError as error:
            raise click.BadParameter(str(error), param_hint=["--mqtt"]) from None
        command(broker=broker, **options)

    return with_broker


def neatening_options(command: Callback) -> Callback:
    """Gives the command one argument, `settings`, in place of these options."""

    @strength("neatness", "How far writing moves toward its means; 0 leaves it as written.")
    @strength("level", "How far lines of text are straightened and spaced; 0 is off.")
    @functools.wraps(command)
    def with_settings(**options: Any) -> None:
        given = {name: options.pop(name) for name in _DEFAULTS.as_map() if name in options}
        with checking_call():
            settings = Settings(**given)
        command(settings=settings, **options)

    return with_settings


def _pen(flag: str, metavar: str, what: str, usual: str | None = None) -> Decorator:
    """Its value stays text, and None unless it is given: `PenSettings` has the rest."""
    default = getattr(PenSettings(), flag[2:].replace("-", "_"))
    shown = usual or (", ".join(default) if isinstance(default, tuple) else str(default))
    offer = offers.one_of(*ACTIONS) if metavar == "ACTION" else None
    return setting(
        "Tablet", flag, metavar=metavar, show_default=shown, shell_complete=offer, help=what
    )


def tablet_options(command: Callback) -> Callback:
    """Gives the command one argument, `tablet_settings`, in place of these options."""

    @_pen("--tablet-size", "WxH", "In mm, if the tablet does not say, or is wrong.", "its own")
    @_pen("--tablet-area", "X,Y,W,H", "The part that is the page, in mm.", "all of it")
    @_pen("--rotation", "DEGREES", "How far the tablet is turned clockwise; 180 for a left hand.")
    @_pen("--pressure-threshold", "0..0.9", "A lighter touch than this is hover.")
    @_pen("--pressure-curve", "POWER", "Below 1 is softer, and above 1 firmer.", "1")
    @_pen("--lower-button", "ACTION", f"One of {', '.join(ACTIONS)}.", "erase")
    @_pen("--upper-button", "ACTION", "What the pen's upper button does.")
    @_pen("--third-button", "ACTION", "What the pen's third button does.")
    @_pen("--pad-keys", "ACTION,...", "What the tablet's own keys do, in their order.")
    @functools.wraps(command)
    def with_settings(**options: Any) -> None:
        context = click.get_current_context()
        values = {name: options.pop(name) for name in PEN_SETTING_NAMES}
        given = {name: value for name, value in values.items() if value is not None}
        with checking_call():
            common = PenSettings().changed(given)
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
        context.meta["robot"] = values.pop("robot", {})
    except (OSError, ValueError) as error:
        raise click.UsageError(f"{path}: {error}") from None
    # As text, each value meets the same checks as on the command line.
    defaults: dict[str, Any] = {name: _as_text(value) for name, value in values.items()}
    if (sources := values.get("source")) is not None:
        defaults["source"] = list(map(str, sources if isinstance(sources, list) else [sources]))
    context.default_map = defaults
