import os
import pty
import subprocess
import sys

KERNEL = "from inkd.kernel import kernel\n@kernel\ndef twice(x):\n    return 2 * x\n"
USE = """import sys, inkd
inkd.__path__.append("package")
from inkd.probe import twice
assert twice(2) == 4 and "scipy.linalg" not in sys.modules
"""


def said_on_a_terminal(folder, cache):
    env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    env |= {"HOME": str(cache), "XDG_CACHE_HOME": str(cache)}
    screen, terminal = pty.openpty()
    status = subprocess.call([sys.executable, "-c", USE], cwd=folder, env=env, stderr=terminal)
    os.write(terminal, b" ")
    said = os.read(screen, 4096).decode().strip()
    os.close(screen), os.close(terminal)
    assert status == 0, said
    return said


def test_a_read_only_package_compiles_once_and_runs_with_a_damaged_cache_or_none(tmp_path):
    (package := tmp_path / "package").mkdir()
    (package / "probe.py").write_text(KERNEL)
    (blocked := package / "__pycache__").touch()  # a file in the way stops root too

    home = tmp_path / "home"
    assert "the first time" in said_on_a_terminal(tmp_path, home)
    (index,) = home.rglob("*.nbi")
    index.write_bytes(b"")
    assert "the first time" in said_on_a_terminal(tmp_path, home)
    assert said_on_a_terminal(tmp_path, home) == ""
    assert "NUMBA_CACHE_DIR" in said_on_a_terminal(tmp_path, blocked)
