import numpy as np
import pytest

import inkd
from inkd.formats import read_document, write_document
from inkd.formats.document import Document, Frame, Look, Sheet
from inkd.formats.inkml.read import decode
from inkd_protocols.ink import InkError, Stroke
from tests.shared_data import SHARED, needs_shared

IN_MM = '<traceFormat><channel name="X" units="mm"/><channel name="Y" units="mm"/></traceFormat>'


def read(body):
    return decode(f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'.encode(), Frame())


def paths(body):
    return [stroke.samples[:, :2].tolist() for stroke in read(body).sheets[0].ink]


@pytest.mark.parametrize(
    "trace",
    [
        "10 20, 12 19, 15 18, 19 17",
        "\n10 20 7,\t12 19 7,15 18 7,1.9e1 17 7,\n",
        "10 20 1, 12 19, 15 18 1 1, 19 17",
        "10 20,'2'-1,3-1,4-1",
        "10 20,12'-1,15-1,19-1",
        "10 20,'2'-1,\"1\"0,1 0",
        "10 20,'2'-1,\"1*,**",
        "#A 20,'2'-1,!15-1,19!17",
    ],
)
def test_every_spelling_of_a_trace(trace):
    assert paths(f"{IN_MM}<trace>{trace}</trace>") == [[[10, 20], [12, 19], [15, 18], [19, 17]]]


def test_hover_and_unused_definitions_are_not_ink_and_continuations_are_joined():
    body = f"""{IN_MM}<definitions><trace xml:id="a">1 1</trace><trace>9 9</trace></definitions>
    <trace type="penUp">8 8</trace><traceView traceDataRef="#a"/>
    <trace xml:id="b" continuation="begin">2 2</trace><traceView traceDataRef="#b"/>
    <trace continuation="end" priorRef="#b">'1'1</trace>"""

    assert paths(body) == [[[1, 1]], [[2, 2], [3, 3]]]


def test_contexts_and_brushes_are_inherited():
    (sheet,) = read("""<definitions>
    <inkSource xml:id="s"><traceFormat><channel name="F" max="200"/><channel name="X"/>
      <channel name="Y" orientation="-ve"/><channel name="T" units="s"/></traceFormat>
      <channelProperties>
        <channelProperty channel="X" name="resolution" value="100" units="1/in"/>
        <channelProperty channel="Y" name="resolution" value="50" units="1/cm"/>
      </channelProperties></inkSource>
    <brush xml:id="red"><brushProperty name="color" value="#FF0000"/></brush>
    <brush xml:id="mark" brushRef="#red"><brushProperty name="rasterOp" value="maskPen"/></brush>
    <context xml:id="c" inkSourceRef="#s"/><context xml:id="d" contextRef="#c" brushRef="#red"/>
    </definitions><traceGroup contextRef="#d"><traceGroup>
    <trace timeOffset="500">50 100 100 2</trace><trace brushRef="#mark">0 0 0 3</trace>
    </traceGroup></traceGroup>""").sheets

    assert sheet.ink[0].samples[0, :4] == pytest.approx([25.4, -20, 2.5, 0.25])
    assert sheet.looks == [Look("#ff0000ff"), Look("#ff00007f", is_writing=False)]


def test_a_guessed_unit_is_stated():
    document = read("<trace>0 0, 600 700</trace>")

    assert document.sheets[0].ink[0].samples[1, :2] == pytest.approx([6, 7])
    assert "0.01mm" in document.remarks[0]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<trace>1 2, 3</trace>", "trace 0: point 1 is '3'"),
        ("<trace>1 2, 3 x</trace>", "'3 x' is not a point"),
        ('<trace contextRef="#gone">1 2</trace>', "'gone' is not in the file"),
        ('<context xml:id="a" contextRef="#a"/>', "refers to itself"),
        ('<traceFormat><channel name="X"/></traceFormat>', "needs X and Y"),
    ],
)
def test_what_makes_no_sense_is_refused(body, cause):
    with pytest.raises(InkError, match=cause):
        read(body)


def test_samples_and_looks_come_back(tmp_path):
    samples = np.random.default_rng(1).random((3, 4, 6)) + np.array([0, -9, 1.7e9, 0, 0, 0])
    looks = [Look(), Look("#12345680", np.full(4, 5.0), False), Look(widths_mm=np.arange(4.0))]
    write_document(Document([Sheet(list(map(Stroke, samples)), looks)]), tmp_path / "a.inkml")

    document = read_document(tmp_path / "a.inkml")

    assert abs([stroke.samples for stroke in document.sheets[0].ink] - samples).max() < 2e-6
    np.testing.assert_equal(document.sheets[0].looks, looks)
    assert not document.remarks


@needs_shared
@pytest.mark.parametrize(
    ("name", "unit", "size_mm"),
    [
        ("inkml-office/ink1.xml", None, (13379 / 3971.76 * 25.4, 7328 / 5295.25 * 25.4)),
        # The box that Office itself saved round the ink.
        ("inkml-office/ink1.xml", "0.01mm", (134.15, 73.23)),
        ("csv/wacom-ink.csv", None, (154.1 / 96 * 25.4, 119.5 / 96 * 25.4)),
    ],
)
def test_real_files_have_their_size(name, unit, size_mm):
    ink = inkd.read(SHARED / "data/ink/formats" / name, unit=unit)

    rows = np.vstack([stroke.samples for stroke in ink])
    assert np.ptp(rows[:, :2], axis=0) == pytest.approx(size_mm, rel=0.01)
