import gzip
import subprocess
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import inkd
from inkd.formats import read_document, write_document
from inkd.formats.document import Document, Look, Sheet
from inkd.pipeline.synthetic.page import write_text
from inkd_protocols.ink import InkError, Stroke
from tests.cli.calling import run
from tests.programs import require_program
from tests.shared_data import SHARED, needs_shared

PT_PER_MM = 72 / 25.4
TEXT = "the hat and the cat and the rat\nand the mat and the bat"
TURN = np.linspace(0, 2 * np.pi, 60)
ELLIPSE = np.column_stack([300 + 9 * np.cos(TURN), 60 + 6 * np.sin(TURN)])


def spelled(values):
    return " ".join(f"{value:.6f}" for value in np.ravel(values))


def handwriting(seed):
    return "".join(
        f'<stroke tool="pen" color="#3333ccff" capStyle="round" '
        f'width="1.41 {spelled(stroke.samples[:-1, 3] * 1.41)}">'
        f"{spelled(stroke.samples[:, :2] * PT_PER_MM)}</stroke>"
        for stroke in write_text(TEXT, seed=seed)
    )


NOT_WRITING = f"""<layer name="Räume &amp; more">
<text font="Sans" size="12" x="40" y="300" color="#ff0000ff">two &lt;lines&gt;
 of é</text>
<stroke tool="highlighter" color="#ffff007f" width="8.5">30 50 31 51 60 52 90 50</stroke>
<stroke tool="pen" color="red" width="1.41">100 40 112 40 112 52 100 52 100 40</stroke>
<stroke tool="pen" color="red" width="1.41">{spelled(ELLIPSE)}</stroke>
</layer>"""
PLAIN = '<background type="solid" color="#ffffffff" style="lined"/>'


def page(layers, background=PLAIN):
    return f'<page width="842" height="400">{background}{layers}</page>'


def save(path, *pages):
    path.parent.mkdir(exist_ok=True)
    xml = f'<?xml version="1.0"?><xournal fileversion="4">{"".join(pages)}</xournal>'
    path.write_bytes(gzip.compress(xml.encode()))
    return path


def elements(path):
    root = ElementTree.fromstring(gzip.decompress(path.read_bytes()))
    return [(element.tag, element.attrib, element.text) for element in root.iter()]


def exported(path):
    """Each page as Xournal++ draws it."""
    command = [
        require_program("xournalpp"),
        f"--create-img={path}.png",
        "--export-png-dpi=72",
        path,
    ]
    result = subprocess.run(command, capture_output=True, text=True, env={"HOME": path.parent})
    assert result.returncode == 0, result.stderr
    assert "Wrong" not in result.stderr
    pictures = sorted(path.parent.glob(f"{path.name}*.png"))
    return [np.array(Image.open(p).convert("RGB"), int) for p in pictures if ".bg" not in p.name]


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    Image.new("RGB", (842, 400), (200, 255, 200)).save(folder / "notes.xopp.bg.pdf")
    Image.new("RGB", (8, 8), (255, 200, 200)).save(folder / "notes.xopp.bg_1.png")
    Image.new("RGB", (8, 8), (200, 200, 255)).save(folder / "paper.png")
    backgrounds = [
        '<background type="pdf" domain="attach" filename="bg.pdf" pageno="1"/>',
        '<background type="pixmap" domain="attach" filename="bg_1.png"/>',
        '<background type="pixmap" domain="absolute" filename="paper.png"/>',
    ]
    layers = [f"<layer>{handwriting(seed)}</layer>{NOT_WRITING}" for seed in (1, 2)] + ["<layer/>"]
    return save(folder / "notes.xopp", *map(page, layers, backgrounds))


def test_beautify_changes_only_the_handwriting_and_xournal_shows_the_rest(notes, tmp_path):
    neat = tmp_path / "out/neat.xopp"

    run("beautify", notes, "-o", neat)
    inkd.write(by_python := inkd.neaten(inkd.read(notes)), neat.with_name("python.xopp"))

    assert elements(neat.with_name("python.xopp")) == elements(neat)
    assert "--level 0 keeps it in its place" in by_python.remarks[0]
    moved = 0
    for (tag, was, text), after in zip(elements(notes), elements(neat), strict=True):
        if was.get("color") == "#3333ccff":
            moved += text != after[2]
            assert len(after[1]["width"].split()) == len(after[2].split()) // 2
            assert {**after[1], "width": was["width"]} == was
        elif was.get("filename") != "paper.png":
            assert after == (tag, was, text)
    assert moved > 20
    pages = exported(neat)
    papers = [(200, 255, 200), (255, 200, 200), (200, 200, 255)]
    assert np.allclose([picture[380, 800] for picture in pages], papers, atol=3)
    assert np.array_equal(pages[0][250:], exported(notes)[0][250:])


def test_levelling_starts_afresh_on_each_page(tmp_path):
    pages = [page(f"<layer>{handwriting(seed)}</layer>") for seed in (1, 2)]

    both = inkd.neaten(inkd.read(save(tmp_path / "both.xopp", *pages)), neatness=0)
    alone = inkd.neaten(inkd.read(save(tmp_path / "alone.xopp", pages[1])), neatness=0)

    inkd.write(both, tmp_path / "neat.xopp")
    second = read_document(tmp_path / "neat.xopp").sheets[1].ink
    for ours, theirs in zip(second, alone, strict=True):
        assert np.allclose(ours.samples[:, :2], theirs.samples[:, :2], atol=0.001)


def test_widths_follow_time_when_rows_are_added():
    before, after = np.zeros((3, 6)), np.zeros((5, 6))
    before[:, 2], after[:, 2] = [0, 4, 8], [0, 1, 2, 4, 8]

    look = Look(widths_mm=np.array([1.0, 5.0, 2.0])).carried(Stroke(before), Stroke(after))

    assert look.widths_mm.tolist() == [1, 2, 3, 5, 2]


def test_ink_beneath_whiteout_stays_hidden(tmp_path):
    pen = '<stroke tool="pen" color="black" width="1">{0} 10 {0} 12 {0} 14</stroke>'
    whiteout = '<stroke tool="eraser" color="white" width="8">8 12 12 12</stroke>'
    layer = f"<layer>{pen.format(10)}{pen.format(90)}{whiteout}{pen.format(10)}</layer>"

    (sheet,) = read_document(save(tmp_path / "a.xopp", page(layer))).sheets

    assert [look.is_writing for look in sheet.looks] == [False, True, False, True]


@pytest.mark.parametrize("name", ["a.xopp", "a.xoj"])
def test_plain_ink_is_shown_whole_even_dots_and_ink_off_the_page(tmp_path, name):
    dash = np.array([[-50, -20, 0, 0.0, 0, 0], [300, -20, 1, 0.7, 0, 0], [400, -20, 2, 1, 0, 0]])
    inkd.write([Stroke(dash), Stroke(np.array([[0, 350, 3, 1.0, 0, 0]]))], tmp_path / name)

    (picture,) = exported(tmp_path / name)

    rows, columns = np.nonzero(picture.min(axis=2) < 200)
    assert (np.ptp(columns) / PT_PER_MM, np.ptp(rows) / PT_PER_MM) == pytest.approx(
        (450, 370), 0.01
    )
    assert inkd.read(tmp_path / name)[0].samples[:2, 3] == pytest.approx([0, 0.7], abs=0.001)


def test_a_thousand_pages_go_into_one_without_overlap(tmp_path):
    corners = np.array([[-5, -5, 0, 0.5, 0, 0], [215, 310, 1, 0.5, 0, 0]])
    write_document(Document([Sheet([Stroke(corners)], [], (210, 297))] * 1000), tmp_path / "a.csv")

    boxes = np.array([stroke.samples[:, :2] for stroke in inkd.read(tmp_path / "a.csv")])

    overlaps = ((boxes[:, None, 0] <= boxes[:, 1]) & (boxes[:, None, 1] >= boxes[:, 0])).all(axis=2)
    assert overlaps.sum() == len(boxes) == 1000


@pytest.mark.parametrize(("name", "pages"), [("a.xopp", 1), ("a.csv", 3)])
def test_what_could_not_be_read_back_is_not_written(tmp_path, name, pages):
    corners = np.array([[0, 0, 0, 0.5, 0, 0], [99_999, 99_999, 1, 0.5, 0, 0]])

    with pytest.raises(InkError, match="too far apart"):
        write_document(Document([Sheet([Stroke(corners)])] * pages), tmp_path / name)


def test_a_zipped_document_keeps_its_other_members(tmp_path, notes):
    with zipfile.ZipFile(tmp_path / "a.xopp", "w") as archive:
        archive.writestr("content.xml", gzip.decompress(notes.read_bytes()))
        archive.writestr("attachments/bg.pdf", b"the slides")

    inkd.write(inkd.read(tmp_path / "a.xopp"), tmp_path / "b.xopp")

    assert zipfile.ZipFile(tmp_path / "b.xopp").read("attachments/bg.pdf") == b"the slides"
    with pytest.raises(InkError, match="cannot hold this document's attachments"):
        inkd.write(inkd.read(tmp_path / "a.xopp"), tmp_path / "b.xoj")


@pytest.mark.parametrize(
    ("stroke", "cause"),
    [
        ('<stroke width="1">1 2 3</stroke>', "an x with no y"),
        ('<stroke width="1">1 2 3 x</stroke>', "'x' is not a number"),
        ('<stroke width="1">1 2 nan 4</stroke>', "x is nan"),
        ("<stroke>1 2 3 4</stroke>", "no usable width"),
    ],
)
def test_a_damaged_stroke_is_named_by_its_page(tmp_path, stroke, cause):
    with pytest.raises(InkError, match=f"a.xopp: page 2.*{cause}"):
        inkd.read(save(tmp_path / "a.xopp", page(""), page(f"<layer>{stroke}</layer>")))


@needs_shared
@pytest.mark.parametrize(
    "name", ["hello-world.xoj", "strokes.xopp", "suite.xopp", "zip-packaged.xopp"]
)
def test_real_documents_look_the_same_after_a_round_trip(tmp_path, name):
    source, copy = tmp_path / name, tmp_path / f"copy-{name}"
    source.write_bytes((SHARED / "data/ink/formats/xournal" / name).read_bytes())

    inkd.write(inkd.read(source), copy)

    assert len(pages := exported(copy)) == len(read_document(source).sheets)
    assert np.array_equal(pages, exported(source))
