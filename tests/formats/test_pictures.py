"""PDF as poppler shows it, SVG as Chromium shows it, and PNG."""

import io
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import inkd
from inkd.formats.document import Document, Look, Sheet, WriteOptions
from inkd.formats.drawing import MARGIN_MM
from inkd.formats.registry import write_document
from inkd_protocols.ink import InkError, Stroke
from tests.cli.calling import run
from tests.daemon.viewer_tab import QUIET_CHROMIUM
from tests.ink_makers import width_mm
from tests.programs import require_program

DPI, PIXELS_PER_MM = 254, 10


def stroke(*positions_mm, pressure=0.5, tool="pen"):
    return Stroke(np.array([[x, y, 0, pressure, 0, 0] for x, y in positions_mm], float), tool)


SAMPLER = Sheet(
    [
        stroke((5, 5), (25, 25), (25, 5), (5, 25)),
        stroke((35, 5), pressure=1),
        stroke((35, 15), (55, 15)),
        stroke((35, 25), (55, 25), tool="eraser"),
    ],
    [
        Look("#ff000080", np.full(4, 3.0), False),
        Look(),
        Look("#0000ffff", np.array([1.0, 4])),
        Look(),
    ],
    (60, 30),
)
SAMPLER_COLORS = {
    (10, 10): (255, 127, 127),
    (15, 15): (255, 127, 127),  # where the highlighter crosses itself
    (25, 25): (255, 127, 127),  # and where it turns
    (35, 5): (0, 0, 0),
    (54, 16.5): (0, 0, 255),
    (36, 16.5): (255, 255, 255),
    (45, 25): (255, 255, 255),
}


def written(path, *sheets, **options):
    write_document(Document(list(sheets)), path, WriteOptions(**options))
    return path


def poppler(program, *arguments):
    done = subprocess.run([require_program(program), *arguments], capture_output=True, check=True)
    assert not done.stderr
    return done.stdout


def shown(path):
    if path.suffix == ".pdf":
        path = io.BytesIO(poppler("pdftoppm", "-r", str(DPI), path))
    elif path.suffix == ".svg":
        chromium = require_program("chromium", "chromium-browser", "google-chrome")
        page, path = path, path.with_name("screenshot.png")
        options = [f"--force-device-scale-factor={DPI / 96}", f"--user-data-dir={page}.profile"]
        command = [
            chromium,
            "--window-size=1200,1000",
            "--headless",
            "--no-sandbox",
            *QUIET_CHROMIUM,
            *options,
        ]
        subprocess.run([*command, f"--screenshot={path}", page], capture_output=True, check=True)
    return np.array(Image.open(path).convert("RGB"), int)[:300, :600]


@pytest.mark.parametrize("extension", ["png", "pdf", "svg"])
def test_every_format_has_the_same_look(tmp_path, extension):
    pixels = shown(written(tmp_path / f"a.{extension}", SAMPLER, dpi=DPI))

    for (x_mm, y_mm), color in SAMPLER_COLORS.items():
        pixel = pixels[int(y_mm * PIXELS_PER_MM), int(x_mm * PIXELS_PER_MM)]
        assert pixel == pytest.approx(color, abs=2), (x_mm, y_mm)
    assert np.abs(pixels - shown(written(tmp_path / "b.png", SAMPLER, dpi=DPI))).mean() < 0.5


def test_a_pdf_has_each_page_at_its_own_size_grown_to_hold_stray_ink(tmp_path):
    touching = Sheet([stroke((0, 0), (127, 254))], size_mm=(127, 254))
    stray = Sheet([stroke((300 - MARGIN_MM - 0.25, 9))], size_mm=(127, 254))
    far = Sheet([stroke((0, 0), (90_000, 9))])
    path = written(tmp_path / "a.pdf", touching, stray, Sheet([], size_mm=(254, 127)), far)

    lines = poppler("pdfinfo", "-l", "9", path).decode().splitlines()
    sizes_pt = np.array([line.split()[3:6:2] for line in lines if " pts" in line], float)
    np.testing.assert_allclose(sizes_pt[:3] / 72 * 25.4, [[127, 254], [300, 254], [254, 127]], 1e-4)
    assert 13_000 < sizes_pt[3, 0] <= 14_400


@pytest.mark.parametrize("pressure", [0.0, 1.0])
def test_a_png_has_its_true_size_and_as_much_ink_as_the_line(tmp_path, pressure):
    line = stroke((10, 10), (40, 50), pressure=pressure)
    picture = Image.open(written(tmp_path / "a.png", Sheet([line], size_mm=(50.8, 63.5)), dpi=100))

    assert picture.size == (200, 250)
    assert picture.info["dpi"] == pytest.approx((100, 100), abs=0.01)
    ink_mm2 = (1 - np.array(picture) / 255).sum() * 0.254**2
    assert ink_mm2 == pytest.approx(50 * width_mm(pressure), rel=0.03)


def test_a_png_is_bounded(tmp_path, monkeypatch):
    path, blot = tmp_path / "a.png", Look(widths_mm=np.full(2, 100.0))
    with pytest.raises(InkError, match=r"million pixels; write a PDF, or use --dpi 1 or less"):
        written(path, Sheet([stroke((0, 0)), stroke((99_000, 99_000))]))
    with pytest.raises(InkError, match="too much ink"):
        written(path, Sheet([stroke((0, 0), (90, 0))] * 2000, [blot] * 2000))
    assert not path.exists()

    monkeypatch.setattr("inkd.formats.png.MAX_PIXELS", 1_000_000)
    assert Image.open(written(path, Sheet([], size_mm=(254, 254)))).size == (1000, 1000)


def test_an_svg_without_a_page_frames_the_ink_in_millimetres(tmp_path):
    path = written(tmp_path / "a.svg", Sheet([stroke((-20, 400), (80, 450))]))
    root = ElementTree.parse(path).getroot()

    left, top, width, height = root.get("viewBox").split()
    assert (root.get("width"), root.get("height")) == (f"{width}mm", f"{height}mm")
    edge_mm = MARGIN_MM + width_mm(0.5) / 2
    expected = [-20 - edge_mm, 400 - edge_mm, 100 + 2 * edge_mm, 50 + 2 * edge_mm]
    assert [*map(float, (left, top, width, height))] == pytest.approx(expected, abs=0.01)


def test_centre_lines_are_unfilled_and_in_writing_order(tmp_path):
    root = ElementTree.parse(written(tmp_path / "a.svg", SAMPLER, centre_lines=True)).getroot()

    assert root.get("fill") == "none"
    paths = [[*map(float, p.get("d")[1:].split(","))] for p in root.findall(".//{*}path")]
    assert paths == [[5, 5, 25, 25, 25, 5, 5, 25], [35, 5, 35, 5], [35, 15, 55, 15]]


def test_no_ink_is_a_blank_page(tmp_path):
    for extension in ("png", "pdf"):
        assert (shown(written(tmp_path / f"a.{extension}")) == 255).all()
    root = ElementTree.parse(written(tmp_path / "a.svg")).getroot()
    assert (root.get("width"), len(root)) == ("297.000mm", 0)


def test_the_command_passes_on_dpi_and_says_that_erasers_rub_nothing_out(tmp_path):
    inkd.write(SAMPLER.ink, tmp_path / "a.csv", full=True)

    said = run("convert", tmp_path / "a.csv", "-o", tmp_path / "a.png", "--dpi", 600).stderr

    assert Image.open(tmp_path / "a.png").info["dpi"] == pytest.approx((600, 600), abs=0.01)
    assert "no eraser strokes (1), and still shows what they rubbed out" in said
