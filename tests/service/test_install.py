import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from inkd.cli.main import inkd
from inkd.cli.service_files import system_service, why_out_of_reach
from inkd.store import state
from inkd_protocols.errors import InkError
from tests.programs import INKD

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="systemd is for Linux")


@pytest.fixture
def root(tmp_path):
    return tmp_path / "root"


@pytest.fixture
def service(root):
    def call(*arguments, answer="", program=INKD):
        command = [program, "service", *arguments, "--root", root]
        return subprocess.run(command, input=answer, capture_output=True, text=True, umask=0o077)

    return call


@pytest.fixture
def moved_program(tmp_path):
    program = tmp_path / "my 100% venv" / "inkd"
    program.parent.mkdir(mode=0o700)
    program.write_bytes(Path(INKD).read_bytes())
    program.chmod(0o755)
    return program


def files_in(root):
    return sorted(path for path in root.rglob("*") if not path.is_dir())


@pytest.mark.parametrize(("flags", "answer"), [(["--dry-run", "--yes"], ""), ([], "n\n"), ([], "")])
def test_nothing_is_written_without_a_yes(service, root, flags, answer):
    result = service("install", "--user", *flags, answer=answer)

    assert "Type=notify" in result.stdout
    assert not root.exists()


def test_what_is_shown_is_written_and_runs_this_installation(service, root, moved_program):
    result = service("install", "--user", answer="y\n", program=moved_program)

    rules, unit = files_in(root)
    for path in (rules, unit):
        assert f"==> {path}\n{path.read_text()}" in result.stdout
        assert stat.S_IMODE(path.stat().st_mode) == 0o644
    escaped = str(moved_program).replace("%", "%%")
    assert f'ExecStart="{escaped}" run --mode pointer\n' in unit.read_text()
    assert "systemctl --user enable inkd" in result.stdout
    assert "replaces the present file" in service("install", "--user", "--dry-run").stdout


def test_uninstall_asks_and_leaves_the_users_own_files(service, root):
    service("install", "--user", "--yes")
    rules, unit = files_in(root)
    (settings := rules.with_name("config.toml")).touch()
    (link := unit.parent / "default.target.wants/inkd.service").parent.mkdir()
    link.symlink_to(unit)

    service("uninstall", "--user", answer="n\n")
    assert len(files_in(root)) == 4
    assert "systemctl --user stop inkd" in service("uninstall", "--user", "--yes").stdout
    assert files_in(root) == [settings]
    assert "No user service" in service("uninstall", "--user").stdout


def test_the_system_service_gets_its_own_user_and_group():
    unit, users, rules = system_service(Path(INKD)).files.values()

    assert "\nUser=inkd\n" in unit
    assert f'\nu inkd - "inkd handwriting daemon" {state.SERVICE_FOLDER}\n' in users
    assert 'GROUP="inkd"' in rules
    assert "uaccess" not in rules


def test_a_private_installation_is_refused_for_the_system(service, root, moved_program):
    result = service("install", "--system", "--yes", program=moved_program)

    assert result.returncode == 1
    assert "could not run this installation" in result.stderr
    assert not root.exists()


def test_home_folders_are_out_of_reach_and_the_systems_programs_are_not():
    assert "under /home" in why_out_of_reach([Path("/bin/sh"), Path("/home/ada/.venv/bin/inkd")])
    assert why_out_of_reach([Path("/bin/sh")]) is None


@pytest.mark.parametrize("folder", ["Ada's", 'a"b', "a\\b", "a\nUser=root"])
def test_a_path_that_systemd_cannot_run_is_refused(folder):
    with pytest.raises(InkError, match="install inkd elsewhere"):
        system_service(Path("/opt", folder, "inkd"))


def test_commands_find_the_services_state_or_say_how(monkeypatch, tmp_path):
    folder = tmp_path / "var-lib-inkd"
    monkeypatch.setattr(state, "SERVICE_FOLDER", folder)
    monkeypatch.delenv("INKD_STATE_DIR")

    def said():
        return CliRunner().invoke(inkd, ["writers", "list"]).stderr

    assert "sudo" not in said()
    folder.mkdir()
    assert said() == f"inkd: no writer is stored in {folder}\n"
    monkeypatch.setattr(os, "geteuid", lambda: folder.stat().st_uid + 1)
    assert "sudo -u inkd " in said()
    assert str(folder) not in said()
