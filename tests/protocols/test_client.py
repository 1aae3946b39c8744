import re
import subprocess
import sys
from pathlib import Path

from tests.programs import eventually


async def test_the_example_in_the_docs_prints_final_strokes(start_daemon, tmp_path):
    text = (Path(__file__).parents[2] / "docs/messages.md").read_text()
    daemon = start_daemon("--speed", 5, command="demo")
    example = re.search(r"```python\n(.*?)```", text, re.DOTALL)[1]
    example, output = example.replace("http://127.0.0.1:8765", daemon.url), tmp_path / "output"
    with (
        output.open("w") as file,
        subprocess.Popen([sys.executable, "-u", "-c", example], stdout=file) as script,
    ):
        try:
            await eventually(lambda: "]]" in output.read_text() or script.poll() is not None)
        finally:
            daemon.stop()
    assert script.returncode == 0
    assert "]]" in output.read_text()
