"""What a service consists of: the files of systemd/, fitted to this installation."""

import shlex
import stat
from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import platformdirs

from inkd_protocols.errors import InkError

_SHIPPED_PROGRAM = "ExecStart=/opt/inkd/bin/inkd"
_FOR_THE_SEAT, _FOR_THE_SERVICE = 'TAG+="uaccess"', 'GROUP="inkd", MODE="0660"'
_RULES_FOLDER = "/etc/udev/rules.d"
_APPLY_RULES = "sudo udevadm control --reload && sudo udevadm trigger -s input -s hidraw"
# By ProtectHome and PrivateTmp.
_HIDDEN_FOLDERS = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")


class Service(NamedTuple):
    files: dict[Path, str]
    start_link: Path  # which `systemctl enable` makes
    after_install: list[str]
    after_uninstall: list[str]


def system_service(program: Path) -> Service:
    units = Path("/etc/systemd/system")
    rules = _shipped("70-inkd.rules").replace(_FOR_THE_SEAT, _FOR_THE_SERVICE)
    return Service(
        files={
            units / "inkd.service": _unit("inkd.service", program),
            Path("/etc/sysusers.d/inkd.conf"): _shipped("sysusers.conf"),
            Path(_RULES_FOLDER, "70-inkd-system.rules"): rules,
        },
        start_link=units / "multi-user.target.wants/inkd.service",
        after_install=[
            "sudo systemd-sysusers",
            _APPLY_RULES,
            "sudo systemctl daemon-reload && sudo systemctl enable inkd",
            "sudo systemctl restart inkd",
        ],
        after_uninstall=["sudo systemctl stop inkd && sudo systemctl daemon-reload", _APPLY_RULES],
    )


def user_service(program: Path) -> Service:
    units = platformdirs.user_config_path("systemd") / "user"
    # Only root can put it in its place.
    rules = platformdirs.user_config_path("inkd") / "70-inkd.rules"
    return Service(
        files={
            units / "inkd.service": _unit("user/inkd.service", program),
            rules: _shipped(rules.name),
        },
        start_link=units / "default.target.wants/inkd.service",
        after_install=[
            f"sudo install -m 644 {shlex.quote(str(rules))} {_RULES_FOLDER}/",
            _APPLY_RULES,
            "systemctl --user daemon-reload && systemctl --user enable inkd",
            "systemctl --user restart inkd",
        ],
        after_uninstall=[
            "systemctl --user stop inkd && systemctl --user daemon-reload",
            f"sudo rm -f {_RULES_FOLDER}/{rules.name}",
            _APPLY_RULES,
        ],
    )


def why_out_of_reach(paths: Iterable[Path]) -> str | None:
    """Why the system service could not run a program made of these files."""
    for path in paths:
        for place in (path, path.resolve()):
            for folder in _HIDDEN_FOLDERS:
                if place.is_relative_to(folder):
                    return f"{place} is under {folder}, which is hidden from it"
            for part in (place, *place.parents):
                needed = stat.S_IXOTH if part.is_dir() else stat.S_IROTH
                if not part.stat().st_mode & needed:
                    return f"{part} is closed to other users"
    return None


def _shipped(name: str) -> str:
    return (resources.files("inkd.cli") / "systemd" / name).read_text(encoding="utf-8")


def _unit(name: str, program: Path) -> str:
    path = str(program)
    if not path.isprintable() or set(path) & set("\"'\\"):
        raise InkError(
            f"systemd runs no program with a quote, a backslash or a control character in its "
            f"path: install inkd elsewhere than {path!r}"
        )
    return _shipped(name).replace(_SHIPPED_PROGRAM, f'ExecStart="{path.replace("%", "%%")}"')
