"""Boots a real Linux under qemu, once, and runs guest.py there in this very environment."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.programs import PATIENCE_S, require_program

CHECKOUT = Path(__file__).resolve().parents[2]
# Where .ci/prepare-kernel builds it.
GUEST = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "inkd/kernel"


@pytest.fixture(scope="session")
def seen_in_guest(tmp_path_factory):
    """Gives what a scene of guest.py returned, by the scene's name."""
    qemu = require_program("qemu-system-x86_64")
    if not (GUEST / "recipe").exists():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the guest kernel is not built: run .ci/prepare-kernel")
    job = tmp_path_factory.mktemp("guest")
    boot(qemu, job)

    def seen(scene):
        path = job / f"{scene}.json"
        assert path.exists(), (job / "console").read_text(errors="replace")
        return json.loads(path.read_text())

    return seen


def host_folders():
    wanted = {Path("/usr"), CHECKOUT, Path(sys.prefix), Path(sys.base_prefix)}
    wanted |= {folder.resolve() for folder in wanted}
    return sorted(folder for folder in wanted if wanted.isdisjoint(folder.parents))


def boot(qemu, job):
    shares = {f"share{number}": folder for number, folder in enumerate(host_folders())}
    (job / "shares").write_text("".join(f"{tag} {folder}\n" for tag, folder in shares.items()))
    shutil.copy("/etc/ld.so.cache", job)
    (job / "run").write_text(
        "cp /job/ld.so.cache /etc\n"
        f"cd {shlex.quote(str(CHECKOUT))}\n"
        f"HOME=/tmp {shlex.quote(sys.executable)} -u -m tests.kernel.guest /job {PATIENCE_S}\n"
    )
    command = [
        qemu,
        # The oldest processor that numpy takes is the cheapest to emulate.
        *("-accel", "tcg", "-cpu", "Nehalem", "-m", "1024", "-no-reboot"),
        *("-nodefaults", "-nic", "none", "-display", "none", "-serial", f"file:{job}/console"),
        *("-kernel", GUEST / "vmlinuz", "-initrd", GUEST / "initrd"),
        # With fixed addresses, code that qemu translated for one process serves the next.
        *("-append", "console=ttyS0 quiet panic=-1 mitigations=off norandmaps cryptomgr.notests"),
        *("-virtfs", f"local,path={job},mount_tag=job,security_model=none"),
    ]
    for tag, folder in shares.items():
        share = f"local,path={folder},mount_tag={tag},security_model=none,readonly=on"
        command += ["-virtfs", share + ",multidevs=remap"]
    # If the guest hangs, the scenes that it did not finish fail, and show its console.
    with suppress(subprocess.TimeoutExpired):
        subprocess.run(command, stdin=subprocess.DEVNULL, check=True, timeout=4 * PATIENCE_S)
