import contextlib
import gzip
import io
import json
import zipfile

import numpy as np
import pytest

import inkd
from inkd.formats import unpack
from inkd.formats.safe_xml import MAX_NAMES, MAX_TAGS
from inkd_protocols.errors import InkError
from tests.cli.calling import run

INKML = b"<ink><trace>0 0, 6 7</trace></ink>"
ENTITY = '<!DOCTYPE ink [<!ENTITY a "1 2">]><ink><trace>&a;</trace></ink>'


def zipped(content, method=zipfile.ZIP_DEFLATED, name="content.xml"):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        archive.writestr(name, content)
    return data.getvalue()


BAD = {
    "entity.inkml": (ENTITY.encode(), "declares XML entities"),
    "entity-16.inkml": (ENTITY.encode("utf-16"), "declares XML entities"),
    "cut.inkml": (INKML[:-9], "damaged or unfinished XML"),
    "long-cut.inkml": (b"<ink>" + b"<a/>" * 300_000, "does not end with </ink>"),
    "cut.xopp": (gzip.compress(INKML)[:-9], "unfinished gzip"),
    "cut-zip.xopp": (zipped(INKML)[:-9], "unfinished or encrypted zip"),
    "empty.xopp": (b"", "is empty"),
    "deep.inkml": (b"<ink>" + b"<a>" * 200 + b"</a>" * 200 + b"</ink>", "limit of 100 deep"),
    "tags.inkml": (b"<ink>" + b"<a/>" * MAX_TAGS + b"</ink>", "XML tags"),
    "names.inkml": (b"<ink>%b</ink>" % b"".join(b"<a%d/>" % n for n in range(MAX_NAMES)), "names"),
    "space.inkml": (b'<ink xmlns="%b"/>' % (b"u" * 999), "namespace"),
    "bomb.xopp": (gzip.compress(bytes(11_000_000), 1), "limit of 10 MB"),
    "zip-bomb.xopp": (zipped(bytes(11_000_000)), "limit of 10 MB"),
    "bzip.xopp": (zipped(INKML, zipfile.ZIP_BZIP2), "other than deflate"),
    "ink.xopp": (INKML, "looks like InkML; rename it to .inkml"),
    "ink.csv": (gzip.compress(b"<?xml version='1.0'?>\n<xournal>"), "looks like a Xournal"),
    "table.inkml": (b"stroke,x,y\n0,1,2\n", "looks like Ink CSV"),
    "slides.xopp": (b"%PDF-1.7", "looks like a PDF"),
    "word.xopp": (zipped(b"", name="word/a.xml"), "an Office file"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named_with_the_cause(tmp_path, monkeypatch, name):
    monkeypatch.setattr(unpack, "MAX_FILE_BYTES", 10_000_000)
    data, cause = BAD[name]
    (tmp_path / name).write_bytes(data)

    with pytest.raises(InkError, match=f"{name}: .*{cause}"):
        inkd.read(tmp_path / name)


def convert(folder, *arguments, status=0):
    with contextlib.chdir(folder):
        return run("convert", *arguments, "--json", status=status)


def test_assumptions_are_stated_and_can_be_overruled(tmp_path):
    (tmp_path / "a.csv").write_text(",x,y,stroke_nr\n0,0,-96,0\n1,96,-192,0\n")

    assumed = convert(tmp_path, "a.csv", "-o", "b.csv")
    convert(tmp_path, "a.csv", "-o", "c.csv", "--unit", "px", "--flip-y")

    unit, direction = json.loads(assumed.stdout)["remarks"]
    assert "96 by 96 mm" in unit and "every y is negative" in direction
    assert assumed.stderr == f"inkd: a.csv: {unit}\ninkd: a.csv: {direction}\n"
    steps_mm = np.diff(inkd.read(tmp_path / "c.csv")[0].samples[:, :2], axis=0)
    assert steps_mm[0] == pytest.approx([25.4, 25.4])
    convert(tmp_path, "a.csv", "-o", "d.csv", "--unit", "0mm", status=2)


def test_a_folder_gets_the_nearest_format_that_can_be_written(tmp_path):
    (tmp_path / "ink1.xml").write_bytes(INKML)

    assert json.loads(convert(tmp_path, "ink1.xml", "-o", "o/").stdout)["output"] == "o/ink1.inkml"
