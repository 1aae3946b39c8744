# ruff: noqa: RUF001
import itertools
import json
import string

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import inkd
from inkd.brush.gauge import full_width_mm
from inkd.cli.main import inkd as command_line
from inkd.formats.mail_merge import merged
from inkd.formats.registry import read_bounded
from inkd.generate.compose import hershey
from inkd.generate.compose.layout import length_of, paragraphs_of, wrapped
from inkd.generate.compose.marks import MARKS, mark
from inkd.pipeline import lettering
from inkd.pipeline.restyling import styles
from tests.glyphs.test_font import write_font
from tests.search.characters import STROKES

BAR = 60  # the width of each stroke, in the data's box of 1024


@pytest.fixture(autouse=True)
def fonts(tmp_path, monkeypatch):
    """The machine has only the fonts that a test puts here, and the test works in its folder."""
    (folder := tmp_path / "fonts").mkdir()
    monkeypatch.setattr(lettering, "installed_fonts", lambda: sorted(folder.iterdir()))
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def data(tmp_path):
    """十 and 三, as straight bars."""
    (folder := tmp_path / "data").mkdir()
    for character in "十三":
        medians = [np.reshape(s, (2, 2)) * (8, -8) + (112, 790) for s in STROKES[character]]
        outlines = []
        for start, end in medians:
            side = (end - start)[::-1] * (1, -1) * BAR / 2 / np.hypot(*(end - start))
            corners = [start + side, end + side, end - side, start - side]
            outlines.append("M " + " L ".join(f"{x:.0f} {y:.0f}" for x, y in corners) + " Z")
        entry = {"strokes": outlines, "medians": [each.tolist() for each in medians]}
        (folder / f"{character}.json").write_text(json.dumps(entry))
    return folder


def run(*arguments, **options):
    result = CliRunner().invoke(command_line, list(map(str, arguments)), **options)
    return result.exit_code, f"{result.output}{result.exception or ''}"


def points(strokes):
    return np.concatenate([stroke.samples[:, :2] for stroke in strokes])


def middle(strokes):
    return (points(strokes).min(axis=0) + points(strokes).max(axis=0)) / 2


def lines_of(text, longest):
    lines = wrapped(paragraphs_of(text, False)[0], longest, 0)
    assert max(map(length_of, lines)) <= longest
    return ["".join(piece.text for _, piece in line).strip() for line in lines]


@pytest.mark.parametrize(
    ("columns", "next_character", "next_line"),
    [(False, (22, 0), (0, 30)), (True, (0, 22), (-30, 0))],
)
def test_rows_run_right_and_columns_down_from_the_right(data, columns, next_character, next_line):
    spacing = {"height": 20, "spacing": 0.1, "line_spacing": 0.5, "wrap": 2}
    (ink,) = inkd.compose("十十十", stroke_data=data, columns=columns, variation=0, **spacing)

    first, second, third = (middle(ink[n : n + 2]) for n in (0, 2, 4))
    assert second - first == pytest.approx(next_character, abs=0.01)
    assert third - first == pytest.approx(next_line, abs=0.01)


def test_ink_has_the_datas_order_and_widths_and_a_clock(data):
    inkd.compose("十", "a.csv", stroke_data=data, height=102.4, variation=0)
    across, down = ink = inkd.read("a.csv")

    assert (
        (across.samples[-1] - across.samples[0])[0] > 60 < (down.samples[-1] - down.samples[0])[1]
    )
    assert np.median(across.samples[:, 3]) * full_width_mm(ink) == pytest.approx(BAR / 10, rel=0.1)
    times = np.concatenate([stroke.samples[:, 2] for stroke in ink])
    assert (np.diff(times) > 0).all() and 0.5 < times[-1] < 5


@pytest.mark.parametrize(("text", "strokes"), [("十十十十", 2), ("o o o o", 1)])
def test_no_two_copies_are_alike_and_a_seed_repeats_them(data, text, strokes):
    first, again, other = (inkd.compose(text, stroke_data=data, seed=s)[0] for s in (1, 1, 2))

    assert np.array_equal(points(first), points(again))
    copies = [ink[n : n + strokes] for ink in (first, other) for n in range(0, len(ink), strokes)]
    ends = [np.array([s.samples[[0, -1], :2] for s in copy]) - middle(copy) for copy in copies]
    assert len(ends) == 8
    assert min(abs(a - b).max() for a, b in itertools.combinations(ends, 2)) > 0.002


def test_punctuation_takes_its_place_in_a_column():
    def box(character, in_column):
        discs = np.concatenate(mark(character, in_column))[:, :2]
        return discs.min(axis=0), discs.max(axis=0)

    for stop in "，。、":
        assert box(stop, False)[1][0] < 0.5 < box(stop, False)[0][1]  # bottom left
        assert box(stop, True)[1][1] < 0.5 < box(stop, True)[0][0]  # top right
    assert box("（", True)[0][1] > 0.5 > box("）", True)[1][1]  # each next to what it holds
    assert np.array_equal(box("“", True), box("『", True))
    for each, in_column in itertools.product(MARKS, (False, True)):
        assert 0 <= np.min(box(each, in_column)) < np.max(box(each, in_column)) <= 1


def test_lines_break_between_words_and_keep_punctuation_with_its_character():
    assert lines_of("一二三，四「五六」", 3) == ["一二", "三，四", "「五", "六」"]
    assert lines_of("one more line", 5) == ["one more", "line"]
    assert "".join(parts := lines_of("m" * 90, 5)) == "m" * 90 and len(parts) > 10


def test_mixed_text_is_told_apart():
    (pieces,) = paragraphs_of("十,it’s十12十2027(十)", True)
    assert [(piece.kind, piece.text) for piece in pieces if piece.text != "十"] == [
        ("mark", "，"),
        ("word", "it’s"),
        ("upright", "12"),
        ("word", "2027"),
        ("mark", "（"),
        ("mark", "）"),
    ]


def test_latin_joins_up_and_has_the_accents_of_names():
    assert len(hershey.written("mill")) == 2  # and the dot
    assert len(hershey.written("é")) == 2 and len(hershey.written("ï")) == 3
    for each in string.ascii_letters + string.punctuation + "ßæøłđðþçñåőřžşțąėūễựÆØŁÞÉÇİ€£¿№½":
        assert hershey.can_write(each), each
        assert np.isfinite(np.concatenate(hershey.written(each))).all(), each


def test_every_missing_character_is_named_and_nothing_is_written(data, tmp_path):
    (tmp_path / "a.csv").write_text("name\n十\n三龘\nЖ 😀\n")
    status, said = run("compose", "{name}", "--csv", "a.csv", "--stroke-data", data, "-o", "out/")

    assert status == 1 and not (tmp_path / "out").exists()
    assert "龘 (U+9F98) on line 3, Ж (U+0416) on line 4, 😀 (U+1F600) on line 4" in said


def test_a_kai_face_is_found_and_a_font_can_be_named(fonts):
    assert "no Chinese font was found for 一" in run("compose", "一", "-o", "a.csv")[1]
    for name in ("NotoSansCJK.ttf", "simkai.ttf"):
        write_font(fonts / name)
    (fonts / "bkai.ttf").write_text("broken")

    assert "simkai" in json.loads(run("compose", "一", "-o", "a.csv", "--json")[1])["source"]
    said = run("compose", "一", "-o", "a.csv", "--json", "--font", "Noto Sans", "--height", 50)[1]
    assert "NotoSans" in json.loads(said)["source"]
    assert np.ptp(points(inkd.read("a.csv"))[:, 0]) == pytest.approx(42, abs=4)


def test_a_style_changes_the_brushwork_in_place(data):
    plain, styled = (
        inkd.compose("十", stroke_data=data, height=50, variation=0, style=style)[0]
        for style in (None, styles()[0].name)
    )
    assert full_width_mm(styled) != full_width_mm(plain)
    assert middle(styled) == pytest.approx(middle(plain), abs=5)


def test_long_text_takes_sheets_that_plot_where_they_were_laid(data, tmp_path):
    sheets = inkd.compose("十" * 9, "a.csv", stroke_data=data, paper="60x60", columns=True)
    assert [len(ink) // 2 for ink in sheets] == [6, 3]

    for file in ("a.csv", "a-2.csv"):
        assert run("plot", file, "--paper", "60x60", "-o", "x.gcode", "-o", "path.csv")[0] == 0
        assert "G1" in (tmp_path / "x.gcode").read_text()
        path = np.loadtxt("path.csv", delimiter=",", skiprows=1)
        drawn_mm = np.ptp(path[path[:, -1] == 1, 2:4], axis=0)
        assert drawn_mm == pytest.approx(np.ptp(points(inkd.read(file)), axis=0), abs=1.5)


def test_a_notebook_plots_as_deep_as_its_sheets_do(data):
    depths_mm = []
    for file in ("a.csv", "a.xopp"):
        inkd.compose("十", file, stroke_data=data)
        assert run("plot", file, "-o", "path.csv")[0] == 0
        depths_mm.append(np.loadtxt("path.csv", delimiter=",", skiprows=1)[:, 4].min())

    assert depths_mm[1] == pytest.approx(depths_mm[0], abs=0.05)


@pytest.mark.parametrize("name", ["a.svg", "a.pdf", "a.inkml", "a.xopp"])
def test_ink_is_marked_as_generated_and_a_plain_file_is_not(tmp_path, name):
    (ink,) = inkd.compose("Hi", name)
    assert b"Generated by inkd" in read_bounded(tmp_path / name)
    assert name == "a.pdf" or len(inkd.read(name)) == len(ink)

    inkd.write(list(ink), name)
    assert b"Generated" not in read_bounded(tmp_path / name)


def test_a_picture_has_its_true_size_and_is_marked_as_generated():
    assert run("compose", "-", "--paper", "127x50", "-o", "a.png", input="\ufeffHi\r\n")[0] == 0
    with Image.open("a.png") as picture:
        assert picture.width / picture.info["dpi"][0] == pytest.approx(5, abs=0.01)
        assert picture.info["generated"] == "true" and np.min(picture) == 0


def test_rows_become_files_whatever_is_in_them(tmp_path):
    (tmp_path / "a.csv").write_text("name\n../../Al\n../../Al\n??\n")
    assert run("compose", "{name}", "--csv", "a.csv", "-o", "out/")[0] == 0

    files = sorted((tmp_path / "out").iterdir())
    assert [file.name for file in files] == ["001-Al.csv", "002-Al.csv", "003-sheet.csv"]
    assert files[0].read_bytes() != files[1].read_bytes()
    assert "would replace an input" in run("compose", "{name}", "--csv", "a.csv", "-o", "a.csv")[1]


def test_a_list_is_read_as_it_is_saved_and_its_text_stays_text():
    saved = '\ufeffGuests\r\n\r\nFull Name;Flat;ZIP;\r\n"Lee; {zip}";;007\r\n;;\r\nBo;"2\nb";1\r\n'
    rows = merged("{{{full name}}}\n{Flat}\n{zip}", saved.encode(), 100)
    assert [(row.line, row.text) for row in rows] == [
        (4, "{Lee; {zip}}\n007"),
        (6, "{Bo}\n2\nb\n1"),
    ]


@pytest.mark.parametrize(
    ("text", "saved", "cause"),
    [
        ("{name.__class__}", b"name\nAl\n", "has no column name_class"),
        ("{name}", b"name,city\nLee, Al,York\n", "line 2: 3 values"),
        ("{name}", b'name\n"Al\nBo\n', "line 2: a stray quote"),
        ("{name}", "name\n王\n".encode("gbk"), "not UTF-8"),
        ("{name}", b"name\n" + b"a\n" * 1001, "1,000 rows"),
        ("{name}", b"name\n" + (b"a" * 40 + b"\n") * 800, "30,000 characters"),
        ("{name}", b"name\nAl\n" + b"word " * 40, "line 3: takes"),
        ("a" * 5001, b"", "5,000 characters"),
    ],
    ids=range(8),
)
def test_what_cannot_be_written_is_refused(tmp_path, text, saved, cause):
    (tmp_path / "a.csv").write_bytes(saved)
    with pytest.raises(inkd.InkError, match=cause):
        inkd.compose(text, "out/", csv="a.csv", paper="220x110")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "wrong", [["--height", "nan"], ["--paper", "b9"], ["--csv", "a.csv"], ["-o", "a.doc"]]
)
def test_a_wrong_call_exits_with_2(wrong):
    assert run("compose", "a", "-o", "a.png", *wrong)[0] == 2
