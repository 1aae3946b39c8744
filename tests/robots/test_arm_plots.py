"""`inkd plot --robot`, with the settings that each arm's page gives."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import inkd
from inkd.pipeline.synthetic import write_text
from inkd_protocols.ink import Stroke
from tests.programs import INKD, PATIENCE_S
from tests.robots.arms import off_mm, rows_through
from tests.robots.fakes.dobot import FakeDobot
from tests.robots.fakes.ros import FakeRos

PAGES = Path(__file__).parents[2] / "docs/robots"


@pytest.mark.parametrize(
    "kind, fake_arm, more", [("dobot", FakeDobot, ""), ("ros", FakeRos, "tilt_deg = 20")]
)
def test_a_page_is_drawn(kind, fake_arm, more, tmp_path):
    settings = re.search(r"```toml\n(.*?)```", (PAGES / f"{kind}.md").read_text(), re.DOTALL)[1]
    settings = re.sub(r"timeout_s = .*", "", settings) + f"timeout_s = {PATIENCE_S}\n{more}"
    (tmp_path / "inkd.toml").write_text(settings)
    leaning = [
        Stroke(np.column_stack([s[:, :4], 30 * np.sin(5 * s[:, 2]), np.full(len(s), 20)]))
        for s in (stroke.samples for stroke in write_text("Hi, arm"))
    ]
    inkd.write(leaning, tmp_path / "page.csv", full=True)
    command = [INKD, "plot", "page.csv", "--config", "inkd.toml", "-o", "plan.csv"]
    with fake_arm(speed_up=200) as fake:
        spec = fake.spec.replace("//", "//ann:hush@")
        done = subprocess.run(
            [*command, "--robot", spec, "--origin", "home", "--yes"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        )
    assert done.returncode == 0, done.stderr
    assert "hush" not in done.stdout + done.stderr

    columns = np.genfromtxt(tmp_path / "plan.csv", delimiter=",", names=True)
    planned = np.column_stack([columns[name] for name in "xyz"])
    drawn = np.array(fake.path)
    assert columns["tilt_x"].any() == bool(more)
    assert off_mm(drawn[drawn[:, 2] < 0], rows_through(*planned)) < 0.1
    assert off_mm(planned[planned[:, 2] < 0], rows_through(*drawn)) < 0.1
    assert fake.position[2] > 2
