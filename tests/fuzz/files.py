"""Every reader of users' files. Ink that is read must be sound, and must write and read back."""

import gzip
import io
import re
import tempfile
import warnings
import zipfile
from functools import partial
from pathlib import Path, PurePath

import numpy as np
from PIL import Image
from rmscene.scene_items import Pen

import inkd.formats.inkml.read
import inkd.formats.remarkable
import inkd.formats.rnote
import inkd.formats.svc
import inkd.formats.svg_reader.tree
import inkd.formats.unipen
import inkd.formats.xournal.read  # noqa: F401
from inkd.brush.presets import BUILT_IN, parse_brushes
from inkd.brush.trail import brushed_mm
from inkd.formats.document import Frame, WriteOptions
from inkd.formats.labels_csv import LabelTable
from inkd.formats.mail_merge import merged
from inkd.formats.photograph import read_photograph
from inkd.formats.registry import decoder_of, encode_document
from inkd.formats.unpack import gunzip
from inkd.glyphs.stroke_data import StrokeData
from inkd_protocols.ink import MAX_COORDINATE_MM, InkError
from tests.formats import foreign_files as files
from tests.fuzz.target import Target
from tests.ink_makers import circle, stroke_of

# In text, each control character stands for a value that changing bytes would take long to spell.
AWKWARD = b"""nan inf -inf 1e308 -1e308 1e-320 1e999 1e30 99999 -99999 283464 377952 0 -0 1e-9
    1e11 99999999999999999999999 1,234 1_0 null 50% 1e5mm \xd9\xa3 \xc2\xb2 \xef\xbb\xbf""".split()
WORDS = dict(zip(set(range(1, 32)) - set(b"\t\n\r"), AWKWARD, strict=False))
MOST_SAMPLES_PER_BYTE = 128  # a curve's steps
MOST_SAMPLES_DRAWN = 60  # as plain Python, the kernels are slow


def spelled_out(data):
    return re.sub(rb"[\x01-\x1f]", lambda match: WORDS.get(match[0][0], match[0]), data)


def of_text(run, *seeds):
    return Target(lambda data: run(spelled_out(data)), lambda: seeds)


def refusing(read, *arguments):
    """None for a refusal, which is one short line. A warning would reach the user's terminal."""
    try:
        with warnings.catch_warnings(action="error"):
            return read(*arguments)
    except InkError as error:
        assert len(str(error)) < 1000 and "\n" not in str(error), str(error)
        return None


def ink_file(extension, data):
    frame = Frame(unit_mm=0.1 if len(data) % 7 == 0 else None)
    if (document := refusing(decoder_of(extension), data, frame)) is None:
        return
    for sheet in document.sheets:
        assert all(0 < side_mm <= MAX_COORDINATE_MM for side_mm in sheet.size_mm or ())
        for stroke, look in zip(sheet.ink, sheet.each_look(), strict=True):
            assert np.isfinite(stroke.samples).all() and re.fullmatch("#[0-9a-f]{8}", look.color)
            if look.widths_mm is not None:
                assert len(look.widths_mm) == len(stroke.samples)
                assert 0 <= look.widths_mm.min() <= look.widths_mm.max() <= MAX_COORDINATE_MM
    counts = pen_counts(document)
    assert extension == ".svg" or sum(counts) <= MOST_SAMPLES_PER_BYTE * len(data)
    for written in (".csv", ".inkml", ".xopp"):
        try:
            output = gunzip(encode_document(document, written))
        except InkError as error:
            assert "too far apart" in str(error), str(error)
            return
        again = pen_counts(decoder_of(written)(output, Frame()))
        assert again == counts or (written == ".xopp" and len(again) == len(counts))
    if sum(counts) <= MOST_SAMPLES_DRAWN:
        with np.errstate(all="ignore"):
            svg = encode_document(document, ".svg", WriteOptions(centre_lines=len(data) % 4 > 0))
        assert svg.count(b"<path") == len(counts) and not re.search(rb"null|nan|inf", svg)


def pen_counts(document):
    return [len(s.samples) for sheet in document.sheets for s in sheet.ink if s.tool == "pen"]


def wrapped_xournal(data):
    if (content := refusing(gunzip, data)) is not None:
        ink_file(".xopp", content)


def xournal_wrappers():
    yield gzip.compress(files.XOURNAL, mtime=0)
    yield gzip.compress(files.XOURNAL[:99], 0, mtime=0) + gzip.compress(files.XOURNAL[99:], mtime=0)
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            archive.writestr(zipfile.ZipInfo("content.xml"), b"<xournal/>", method)
            with archive.open(zipfile.ZipInfo("attachments/é.pdf"), "w", force_zip64=True) as file:
                file.write(b"slides")
        yield data.getvalue()


def labels(data):
    if table := refusing(LabelTable, data):
        for name in ("scans/007.png", "a.png", "7"):
            assert all(map(str.strip, (table.row_of(PurePath(name)) or {}).values()))


def mail_merge(data):
    template, _, table = data.partition(b"\0")
    for row in refusing(merged, template.decode(errors="replace"), table, 200) or ():
        assert row.title and len(row.text) <= 200 and row.line > 1


def brushes(data):
    samples = stroke_of(circle(0, 9, 6)).samples
    for brush in (refusing(parse_brushes, data.decode(errors="replace"), BUILT_IN) or {}).values():
        if brush not in BUILT_IN.values():
            assert all(0 <= width_mm < 1000 for width_mm in brushed_mm(brush, samples))


def on_disk(run, data):
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(data)
        run(Path(file.name))


def photograph(path):
    if found := refusing(read_photograph, path):
        (height, width, *channels), (full_width, full_height) = found.pixels.shape, found.size
        assert found.pixels.dtype == np.uint8 and channels in ([], [3])
        assert 0 < width <= full_width and 0 < height <= full_height


def photographs():
    turned = Image.Exif()
    turned[0x112] = 6
    kinds = {"PNG": "1 P LA I;16", "JPEG": "L CMYK", "TIFF": "F LAB RGBA", "WEBP": "RGBA"}
    for kind, modes in (kinds | {"BMP": "P RGB", "GIF": "P"}).items():
        for mode in modes.split():
            Image.new(mode, (5, 3), 1).save(data := io.BytesIO(), kind, exif=turned)
            yield data.getvalue()


def stroke_data(path):
    if data := refusing(StrokeData, path):
        for character in data.characters:
            if drawn := refusing(data.picture, character, 16):
                assert all(np.isfinite(median).all() for median in drawn[1])


CSVS = (
    b"stroke,x,y,t,pressure,tilt_x,tilt_y,tool\n0,1,2,0,.5,1,-2,pen\n0,3,4,.1,1,0,0,\n"
    b"1,5,6,.2,0,0,0,eraser\n",
    b'Title\r\n\r\nStroke ID;X (mm);Y (mm);note\r\n0;1,5;2;"a;b"\r\n# c\r\n;;\r\n1;3;4,25;;\r\n',
    b"idx\tSPLINE_X\tSPLINE_Y\tSENSOR_TIMESTAMP\tSENSOR_PRESSURE\n0\t1\t2\t1000\t1\n0\t2\t3\t1008\t0",
    b"stroke x y t pressure\n0 20 16 1.25e-8 0.6\n0 21 17 0.008 1\n",
    b'stroke,x,y\n0,"1,234","2,5"\n',
)
INKMLS = (
    b"<ink><trace>1 2, '2'-1,\"1\"0,* ?,!#A 3,T F,1 1</trace><trace>5 6, 7 8</trace></ink>",
    b'<ink><traceFormat><channel name="X" units="mm"/><channel name="Y" units="cm"/>'
    b'<channel name="T"/><channel name="F"/><channel name="OTx" units="rad"/>'
    b'<channel name="W" units="mm"/></traceFormat><trace>1 2 0 9 1 1, 2 3 8 700 0 2</trace></ink>',
    b'<ink><definitions><trace id="a">1 1</trace></definitions><traceView traceDataRef="#a"/>'
    b'<trace id="b" continuation="begin" timeOffset="5">2 2</trace><trace priorRef="#b">\'1\'1,1 1'
    b'</trace><trace type="penUp">8 8</trace><mapping type="affine"/></ink>',
    b'<i:ink xmlns:i="u"><inkSource xml:id="s"><traceFormat><channel name="F" max="200"/>'
    b'<channel name="X"/><channel name="Y" orientation="-ve"/></traceFormat>'
    b'<channelProperty channel="X" name="resolution" value="100" units="1/in"/>'
    b'<channelProperty channel="Y" name="resolution" value="50" units="1/cm"/></inkSource>'
    b'<context id="c" inkSourceRef="#s" rotatedBoundingBox=""/>'
    b'<traceGroup contextRef="#c"><trace>50 100 100</trace></traceGroup></i:ink>',
    b'<ink><brush id="r"><brushProperty name="color" value="#FF0000"/>'
    b'<brushProperty name="transparency" value="9"/>'
    b'<brushProperty name="height" value="2" units="mm"/></brush><brush id="m" brushRef="#r">'
    b'<brushProperty name="rasterOp" value="maskPen"/></brush>'
    b'<trace brushRef="#m">0 0</trace></ink>',
)
SVGS = (
    files.SVG,
    b'<svg><path d="M1 1h2v3S4 5 6 7T8 1m1 1z"/><polygon fill="red" points="1 2 3 4 5 1"/></svg>',
    b'<svg width="9in" height="50%" stroke="#123" stroke-width="2%"><line x2="1em" y1="3pt" '
    b'vector-effect="non-scaling-stroke" transform="matrix(1 0 0 1 2 3) skewX(5)"/></svg>',
    b'<svg viewBox="0 0 9 9" preserveAspectRatio="xMinYMax slice" color="hsl(9,50%,50%)">'
    b'<symbol id="s" viewBox="0 0 2 2"><path stroke="currentColor" stroke-opacity="50%" '
    b'd="M0 0 1 1"/></symbol><switch><use href="#s" width="4"/><text/></switch></svg>',
    b"<svg><style>@media x{} path#a, g > b, * { stroke: rgba(1,2,3,.5); transform: scale(2) }"
    b'</style><path id="a" style="opacity:.5;mask:url(#m)" d="M0 0 1 1"/><ellipse rx="1"/></svg>',
)
UNIPENS = (
    files.UNIPEN,
    b".COORD X Y T P THETA PHI\n.INCLUDE a\n.START_SET\n.START_BOX\n.PEN_DOWN\n1 2 0 9 10 80\n"
    b".DT 50\n.START_BOX\n.PEN_DOWN\n3 4 8 700 0 45\n",
)
RNOTES = (
    files.RNOTE,
    files.rnote(files.rnote_brush([1, 2], [3, 400], "cubbezto", cp1=[9, 9], cp2=[1, 1])),
    files.rnote(files.rnote_brush([1, 2], [3, 4]), layer="highlighter", version="0.13.0"),
    files.rnote(files.rnote_shape(polygon={"start": [1, 1], "path": [[2, 3]]}), layout="infinite"),
    files.rnote(files.rnote_shape(quadbez={"start": [1, 1], "cp": [2, 1], "end": [2, 3]})),
    files.rnote(files.rnote_shape(line={"start": [1, 1], "end": [2, 3]}), {"textstroke": {}}),
    files.rnote(
        files.rnote_shape(rect={"cuboid": {"half_extents": [1, 2]}, "affine": [1, 0, 0, 1, 5, 5]})
    ),
)
REMARKABLES = (
    files.REMARKABLE,
    files.remarkable(Pen.SHADER, anchor_x=5.0, software="3.0"),
    files.remarkable(Pen.PENCIL_1, visible=False),
)

TARGETS = {
    "csv": of_text(partial(ink_file, ".csv"), *CSVS),
    "inkml": of_text(partial(ink_file, ".inkml"), *INKMLS),
    "xournal": of_text(partial(ink_file, ".xopp"), files.XOURNAL),
    "xournal-wrapper": Target(wrapped_xournal, xournal_wrappers),
    "svg": of_text(partial(ink_file, ".svg"), *SVGS),
    "unipen": of_text(partial(ink_file, ".unp"), *UNIPENS),
    "svc": of_text(partial(ink_file, ".svc"), files.SVC, b"3\n1.5 2 .1 1\n2 3 .2 0\n4 5 .3 1\n"),
    "rnote": of_text(partial(ink_file, ".rnote"), *RNOTES),
    "remarkable": Target(partial(ink_file, ".rm"), lambda: REMARKABLES),
    "labels": of_text(
        labels,
        'file,character,calligrapher\nscans/007.png,永,王羲之\na.png,"b",\n'.encode(),
        b"Title\r\nindex;source_path;Style\r\n7;C:\\a.png;seal\r\n",
    ),
    "mail-merge": of_text(
        mail_merge,
        b"Dear {name},\n {{{Post code}}} {town}\0"
        b'T\nname;post_code;town;\nAda;="007";\n"B\nb";1;c\n',
    ),
    "brushes": of_text(
        brushes,
        b'[wet]\nbleed = 1\nexit_mm = 0\n[fine]\nlike = "chisel"\nwidest_mm = 2\nnib_angle = -9\n',
        b"a = {thinnest_mm = 0, widest_mm = 0, pooling = 1, entry_mm = 1, stiffness = -1}",
    ),
    "photograph": Target(partial(on_disk, photograph), photographs),
    "stroke-data": of_text(
        partial(on_disk, stroke_data),
        b'{"character":"a","strokes":["M 1 2 L 3,4 Q 5 6 7 8 C 1 2 3 4 5 6Z"],"medians":[[[1,2]]]}',
    ),
}
