import numpy as np
import pytest
from numpy.testing import assert_allclose

from inkd.formats.document import Document, Frame, Look, Sheet, WriteOptions
from inkd.formats.registry import read_document, write_document
from inkd.formats.svg_reader.tree import decode
from inkd_protocols.ink import InkError, Stroke
from tests.formats.foreign_files import svg

LINE = '<path d="M1 2 3 4"/>'


def paths(data):
    return [stroke.samples[:, :2] for stroke in decode(data, Frame()).sheets[0].ink]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<path d="m1,2 2,2h1v-1z"/>', [[(1, 2), (3, 4), (4, 4), (4, 3), (1, 2)]]),
        ('<path d="M0 0M1 2 3 4m1 1l.5.5"/>', [[(1, 2), (3, 4)], [(4, 5), (4.5, 5.5)]]),
        ('<path d="M010 002L1e1 1.05"/>', [[(10, 2), (10, 1.05)]]),
        ('<path d="M5 5z"/>', [[(5, 5), (5, 5)]]),
        ('<polygon points="0,0 1,0 1,1"/>', [[(0, 0), (1, 0), (1, 1), (0, 0)]]),
        ('<line x2="50%" y2="50%"/>', [[(0, 0), (50, 25)]]),
        (
            f'<g transform="translate(9)"><g transform="rotate(90)">{LINE}</g></g>',
            [[(7, 1), (5, 3)]],
        ),
        (
            f'<defs><g id="a">{LINE}</g></defs><use xlink:href="#a" x="1" transform="scale(2)"/>',
            [[(4, 4), (8, 8)]],
        ),
        (
            f'<symbol id="a" viewBox="0 0 5 5">{LINE}</symbol>'
            '<use href="#a" width="10" height="10"/>',
            [[(2, 4), (6, 8)]],
        ),
        (f'<svg x="1" width="20" height="10" viewBox="0 0 5 5">{LINE}</svg>', [[(8, 4), (12, 8)]]),
        (
            f'<switch><foreignObject requiredExtensions="x"/>{LINE}{LINE}</switch>',
            [[(1, 2), (3, 4)]],
        ),
        (
            f'<g visibility="hidden">{LINE}<g visibility="visible">{LINE}</g></g>',
            [[(1, 2), (3, 4)]],
        ),
    ],
)
def test_geometry(body, expected):
    for found, points in zip(paths(svg(body)), expected, strict=True):
        assert_allclose(found, points, atol=1e-6)


@pytest.mark.parametrize(
    "body",
    ['<path d="M10 20a10 10 0 1120 0 10 10 0 01-20 0"/>', '<circle cx="20" cy="20" r="10"/>'],
)
def test_arcs_stay_on_their_circle(body):
    (points,) = paths(svg(body))
    midway = (points[1:] + points[:-1]) / 2
    assert_allclose(np.hypot(*(np.vstack([points, midway]) - 20).T), 10, atol=0.015)
    assert_allclose(np.ptp(points, axis=0), 20, atol=0.02)


@pytest.mark.parametrize(
    ("root", "start_mm", "size_mm", "is_assumed"),
    [
        ('width="2in" height="72pt" viewBox="0 0 2 1"', (25.4, 50.8), (50.8, 25.4), False),
        ('width="10cm" viewBox="-1 -1 10 5"', (20, 30), (100, 50), False),
        (
            'width="9mm" height="4mm" viewBox="0 0 1 1" preserveAspectRatio="none"',
            (9, 8),
            (9, 4),
            False,
        ),
        ('width="100%" viewBox="0 0 96 96"', (25.4 / 96, 25.4 / 48), (25.4, 25.4), True),
        ("", (25.4 / 96, 25.4 / 48), None, True),
    ],
)
def test_units(root, start_mm, size_mm, is_assumed):
    document = decode(svg(LINE, root), Frame())
    assert_allclose(document.sheets[0].ink[0].samples[0, :2], start_mm)
    assert document.sheets[0].size_mm == size_mm
    assert ["96 pixels" in remark for remark in document.remarks] == [True] * is_assumed


def test_styles_cascade():
    body = """<style>#a {stroke: blue} .r {stroke: red}
        path {stroke-width: 3} g > a {fill: red}</style>
        <path id="a" class="r" d="M0 0 1 1"/>
        <path class="r" stroke="lime" opacity=".2" d="M0 0 1 1"/>
        <g color="#0f0" transform="scale(2)">
        <path class="r" style="stroke: currentColor" d="M0 0 1 1"/></g>"""
    document = decode(svg(body), Frame())
    looks = [(look.color, round(look.widths_mm[0], 6)) for look in document.sheets[0].looks]
    assert looks == [("#0000ffff", 3), ("#ff000033", 3), ("#00ff00ff", 6)]
    assert document.remarks == ["left out: CSS rules (1)"]


def test_what_is_not_ink_is_counted_and_no_other_file_is_opened(tmp_path):
    (other := tmp_path / "other.svg").write_bytes(svg(f'<g id="a">{LINE}</g>'))
    body = f"""<g style="display:none">{LINE}</g><g opacity="0">{LINE}</g><mask>{LINE}</mask>
        <text>a</text><image href="{other}"/><use href="{other}#a"/>
        <rect width="9" height="9" stroke="none"/>"""
    document = decode(svg(body), Frame())
    assert not document.sheets[0].ink
    assert document.remarks == [
        "left out: hidden elements (2), texts (1), images (1), "
        "links to other files or to nothing (1), filled rectangles (1)"
    ]


@pytest.mark.parametrize("centre_lines", [True, False])
def test_own_files_read_back(tmp_path, centre_lines):
    corner = np.array([(10, 10, 0, 0.5, 0, 0), (20, 10, 0.1, 0.5, 0, 0), (20, 30, 0.2, 0.5, 0, 0)])
    sheet = Sheet([Stroke(corner), Stroke(corner[:1])], [Look("#11223380"), Look()], (50.0, 40.0))
    path = tmp_path / "page.svg"
    write_document(Document([sheet]), path, WriteOptions(centre_lines=centre_lines))
    document = read_document(path)
    (back,) = document.sheets
    assert back.size_mm == (50, 40)
    assert [look.color for look in back.looks] == ["#11223380", "#000000ff"]
    assert [look.is_writing for look in back.looks] == [centre_lines] * 2
    if centre_lines:
        assert_allclose(back.ink[0].samples[:, :2], corner[:, :2], atol=1e-3)
        assert not document.remarks
    else:
        assert "filled shapes (2) have no centre line" in document.remarks[0]


_DOUBLINGS = "".join(
    f'<g id="n{n + 1}"><use href="#n{n}"/><use href="#n{n}"/></g>' for n in range(40)
)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (svg(f'<g id="n0">{LINE}</g>{_DOUBLINGS}'), "copied by <use>"),
        (
            svg(f'<path id="a" d="M{"1 " * 100_000}"/>' + '<use href="#a"/>' * 200),
            "copied by <use>",
        ),
        (svg('<g id="a"><use href="#a"/></g>'), "refers to itself"),
        (b'<!DOCTYPE svg [<!ENTITY a "b">]>' + svg("&a;"), "entities"),
        (svg(LINE)[:-3], "unfinished"),
        (svg('<path d="M1 2L3"/>'), "damaged path"),
        (svg('<path d="M1 2L3 x4"/>'), "'x' is no part of a path"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(data, cause):
    with pytest.raises(InkError, match=cause):
        decode(data, Frame())
