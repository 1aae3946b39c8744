import av
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import inkd
from inkd.brush.presets import BUILT_IN
from inkd.cli.render import render
from inkd.formats.document import Document, Look, Sheet
from inkd.formats.drawing import draw
from inkd.formats.png import rasterise
from inkd.pipeline import render as rendering
from inkd.pipeline.animation import HOLD_S, LONGEST_PAUSE_S, Animation
from inkd.pipeline.synthetic.brushwork import write_yong
from inkd.pipeline.synthetic.page import write_text
from inkd_protocols.ink import InkError, Stroke

PLAIN = BUILT_IN["wet"]._replace(bleed=0.0, dryness=0.0, edge=0.0)


def bar(mm_s=60.0, y_mm=10.0, start_s=0.0):
    x_mm = np.linspace(5, 65, 61)
    rest = np.tile([0.7, 0, 0], (61, 1))
    return Stroke(np.c_[x_mm, np.full(61, y_mm), start_s + (x_mm - 5) / mm_s, rest])


def darkness(mm_s, **texture):
    """Of the middle of a bar 5 mm wide, which covers rows 75 to 125."""
    look = Look(widths_mm=np.full(61, 5.0), brush=PLAIN._replace(**texture))
    return 1 - np.array(rasterise(draw(Sheet([bar(mm_s)], [look], (70, 20))), 10))[:, 200:600] / 255


def test_a_fast_dry_brush_leaves_streaks_along_the_stroke():
    fast, slow = (darkness(mm_s, dryness=0.7)[80:120] for mm_s in (200, 15))

    assert slow.mean() > 0.98 and 0.3 < fast.mean() < 0.85
    assert np.abs(np.diff(fast, axis=0)).mean() > 3 * np.abs(np.diff(fast, axis=1)).mean()


def test_ink_bleeds_unevenly_and_most_where_it_is_slow():
    slow, fast = (darkness(mm_s, bleed=1.0)[127:] for mm_s in (10, 300))

    assert slow.sum() > 10 * fast.sum() and slow.sum(axis=0).std() > 0.3
    assert not darkness(10, edge=1.0)[127:].any()


def test_the_rim_is_darker_and_the_picture_repeats():
    picture = darkness(100, edge=1.0, bleed=0.5)

    assert picture[77].mean() > picture[100].mean() + 0.05
    assert (picture == darkness(100, edge=1.0, bleed=0.5)).all()


@pytest.mark.parametrize(("name", "side_mm"), [("a.svg", 2), ("a.csv", 12)])
def test_a_zigzag_keeps_its_corners(tmp_path, name, side_mm):
    corners = np.array([(2 * n, n % 2) for n in range(6)]) * side_mm
    points = " ".join(f"{x},{y}" for x, y in corners)
    (tmp_path / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="200mm" height="20mm" viewBox="0 0 200 20">'
        f'<polyline fill="none" stroke="black" points="{points}"/></svg>'
    )
    inkd.write(inkd.read(tmp_path / "a.svg"), tmp_path / "a.csv")

    inkd.write(inkd.read(tmp_path / name), tmp_path / "b.svg", centre_lines=True)

    drawn = inkd.read(tmp_path / "b.svg")[0].samples[:, :2]
    assert drawn - drawn[0] == pytest.approx(corners, abs=0.01)


def test_a_brush_fits_the_writing_unless_a_scale_is_given(tmp_path):
    def inked(**options):
        inkd.render(write_text("a cat"), tmp_path / "a.png", brush="wet", dpi=100, **options)
        return (np.array(Image.open(tmp_path / "a.png")) < 128).sum()

    assert inked(scale=1) > 2 * inked()


def frames_of(path):
    with av.open(path) as film:
        return [255 - frame.to_ndarray(format="rgb24").mean(axis=2) for frame in film.decode()]


@pytest.mark.parametrize(("name", "per_s"), [("a.gif", 20), ("a.mp4", 30)])
def test_a_film_shows_the_writing_as_it_happened(tmp_path, name, per_s):
    inkd.render([bar(), bar(y_mm=30, start_s=500)], tmp_path / name, brush="chisel", size=200)

    inked = np.array([(frame > 128).sum() for frame in frames_of(tmp_path / name)])

    assert len(inked) == pytest.approx((2 + LONGEST_PAUSE_S + HOLD_S) * per_s, abs=1)
    shares = inked[[0, per_s // 2, per_s, 3 * per_s, 4 * per_s]] / inked[-1]
    assert shares == pytest.approx([0, 0.25, 0.5, 0.5, 1], abs=0.06)


@pytest.mark.parametrize("name", ["a.gif", "a.mp4"])
def test_a_film_has_the_inks_colour_in_its_place(tmp_path, name):
    sheet = Sheet([bar()], [Look("#c03060ff", np.full(61, 6.0))], (70, 40))
    rendering.render(Document([sheet]), tmp_path / name, rendering.Rendering(size=140, speed=4))

    with av.open(tmp_path / name) as film:
        *_, last = (frame.to_ndarray(format="rgb24") for frame in film.decode())

    assert np.abs(last[[20, 40], 70] - np.array([(192, 48, 96), (255, 255, 255)])).max() < 8


def test_particles_add_a_wash_that_fades(tmp_path):
    for name, particles in (("a.gif", False), ("b.gif", True)):
        inkd.render([bar()], tmp_path / name, brush="wet", size=200, particles=particles)

    more = np.sum(np.subtract(*(frames_of(tmp_path / n) for n in ("b.gif", "a.gif"))), axis=(1, 2))

    assert more[20] > 1000 and more[-1] < more[20] / 4


def test_a_stroke_glides_to_its_neat_place():
    written, neat = (Sheet([bar(y_mm=y_mm)], size_mm=(70, 40)) for y_mm in (10, 30))

    frames = list(Animation(written, neat, 1).frames((140, 80), 20, particles=False))

    rows = [frame[:, 70, 0].argmin() / 2 for frame in frames[20:]]
    assert rows == sorted(rows) and len(set(rows)) > 5
    assert (rows[0], rows[-1]) == pytest.approx((10, 30), abs=0.5)


@pytest.mark.parametrize(
    ("name", "options", "complaint"),
    [
        ("a.mp4", {"speed": 0.01}, "over the limit of 600"),
        ("a.mp4", {"speed": 0.05, "size": 3840}, "too much to paint"),
        ("a.png", {"brush": "wet", "scale": 30, "dpi": 500}, "too much ink"),
        ("a.gif", {"speed": np.nan}, "speed must be"),
        ("a.png", {"particles": True}, "need a film"),
        ("a.csv", {}, "the formats are"),
    ],
)
def test_what_cannot_be_rendered_is_refused(tmp_path, name, options, complaint):
    with pytest.raises(InkError, match=complaint):
        inkd.render(write_yong() + write_yong(), tmp_path / name, **options)
    assert not (tmp_path / name).exists()


def test_the_command_uses_the_users_own_brush(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "inkd").mkdir()
    (tmp_path / "inkd/brushes.toml").write_text("[marker]\nthinnest_mm = 4\nwidest_mm = 4")
    inkd.write([bar()], "a.csv")

    def run(brush):
        return CliRunner().invoke(render, f"a.csv -o a.png --dpi 254 --brush {brush}")

    assert run("marker").exit_code == 0
    assert (np.array(Image.open("a.png"))[:, 300] < 128).sum() == 40
    assert (run("markr").exit_code, "did you mean marker" in run("markr").output) == (2, True)
