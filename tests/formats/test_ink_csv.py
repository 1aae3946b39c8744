import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkd.formats import ink_csv
from inkd.formats.csv_table import MAX_LINES
from inkd.formats.document import Document, Frame, Sheet, WriteOptions
from inkd_protocols.ink import MAX_COORDINATE_MM, MAX_TIME_S, PRESSURE, InkError, Stroke, T

HEADER = "stroke,x,y,t,pressure"
ROWS = ["0,1.5,-2.25,0.0,0.5", "0,2.125,3.0,0.01,1.0", "1,4.0,5.0,0.2,0.25"]
LINES = [HEADER, *ROWS]
CLEAN = "\n".join(LINES) + "\n"
STROKES = [
    [[1.5, -2.25, 0, 0.5, 0, 0], [2.125, 3, 0.01, 1, 0, 0]],
    [[4, 5, 0.2, 0.25, 0, 0]],
]


def decode(text):
    return ink_csv.decode(text.encode() if isinstance(text, str) else text, Frame()).sheets[0].ink


def encode(ink, full):
    return ink_csv.encode(Document([Sheet(ink)]), WriteOptions(full))


def each_line(change):
    return "\n".join(change(line) for line in LINES)


def quoted(line):
    return '"' + line.replace(",", '","') + '"'


AS_PEOPLE_SAVE_IT = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "spaces": CLEAN.replace(",", "  "),
    "padding": CLEAN.replace(",", " , "),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "capitals": CLEAN.upper(),
    "column order": each_line(lambda line: ",".join(reversed(line.split(",")))),
    "index column": "\n".join(f"{n - 1 if n else ''},{line}" for n, line in enumerate(LINES)),
    "notes column": each_line(lambda line: line + ',"one, two"'),
    "title": "Lesson 3, with stroke x and y\n\n" + CLEAN,
    "title in Latin-1": ("Übung;;\n" + CLEAN).encode("latin-1"),
    "numpy's header": "# " + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "comments": CLEAN.replace("\n", "\n# checked, twice\n"),
    "quotes": each_line(quoted),
    "quoted decimal commas": each_line(quoted).replace(".", ","),
    "trailing commas in rows": "\n".join([HEADER, *(row + "," for row in ROWS)]),
    "trailing commas in the header": "\n".join([HEADER + ",,", *ROWS]),
    "units in the header": "\n".join(["Stroke ID,X (mm),Y [mm],Time (s),Pressure", *ROWS]),
}


@pytest.mark.parametrize("variant", AS_PEOPLE_SAVE_IT)
def test_a_file_as_people_save_it_gives_the_clean_result(variant):
    ink = decode(AS_PEOPLE_SAVE_IT[variant])

    assert [stroke.samples.tolist() for stroke in ink] == STROKES


def test_missing_time_and_pressure_take_the_defaults():
    ink = decode("stroke,x,y\n7,0,0\n7,1,0\n7,2,0\n3,0,5\n3,1,5\n")

    assert [stroke.samples[:, T].tolist() for stroke in ink] == [[0, 0.008, 0.016], [0.166, 0.174]]
    assert ink[1].samples[:, PRESSURE].tolist() == [0.5, 0.5]


def test_time_that_stands_still_or_runs_backwards_is_read_as_it_is():
    [stroke] = decode("stroke,x,y,t\n0,0,0,5\n0,1,0,5\n0,2,0,-1\n")

    assert stroke.samples[:, T].tolist() == [5, 5, -1]


def test_a_stroke_ends_where_its_number_or_its_tool_changes():
    ink = decode("stroke,x,y,tool\n0,0,0,\n0,0,0,Pen\n1,0,0,pen\n0,0,0,pen\n0,0,0,ERASER\n")

    shapes = [(len(stroke.samples), stroke.tool) for stroke in ink]
    assert shapes == [(2, "pen"), (1, "pen"), (1, "pen"), (1, "eraser")]


def test_a_header_alone_is_empty_ink_and_back():
    assert decode(HEADER) == []
    assert encode([], full=False).decode() == HEADER + "\n"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,nan,0,0,0.5", "x is nan"),
        ("2,0,-inf,0,0.5", "y is -inf"),
        ("2,1e6,0,0,0.5", "x is 1000000, but must be from -100000 to 100000"),
        ("2,0,0,1713172205669,0.5", "in seconds"),
        ("2,0,0,0,512", "pressure is 512, but must be from 0 to 1"),
        ("2,0,0,0,-0.1", "pressure is -0.1"),
        ("nan,0,0,0,0.5", "stroke is not a number"),
        ("#REF!,0,0,0,0.5", "stroke is '#REF!'"),
        ("2,n/a,0,0,0.5", "x is 'n/a', which is not a number"),
        ("2,0,,0,0.5", "y has no value"),
        ("2,0,0", "t has no value"),
        ("2,1,5,2,5,0,1", "7 values, but the header has 5 columns"),
        ('2,"1,234.5",0,0,0.5', "thousands"),
        ('2,0,0,0,"0.5', "quote"),
    ],
)
def test_a_bad_row_is_named_by_its_line(row, cause):
    with pytest.raises(InkError, match=r"^line 7: ") as error:
        decode(f"A title\n{CLEAN}\n{row}\n{ROWS[0]}\n")

    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("\ufeff\r\n", "is empty"),
        ("0,1,2\n", "no header row"),
        ("x,y\n1,2\n", "stroke, x and y"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("stroke,x,y,X\n", "two columns are x"),
        ("stroke,x,y,Time (ms)\n", "the unit of time_ms is unknown"),
        ("stroke,x,y,tool\n0,0,0,marker\n", "line 2: tool is 'marker'"),
        ("stroke,x,y,tilt_y\n0,0,0,4500\n", "line 2: tilt_y is 4500"),
        ("stroke;x;y\n0;1.234;0\n0;1,5;0\n", "line 2: x is '1.234', but .* one kind of decimal"),
        ("stroke\tx\ty\n0\t1,234\t999\n", "decimals or thousands"),
    ],
)
def test_a_file_that_is_unusable_or_ambiguous_is_told_why(content, cause):
    with pytest.raises(InkError, match=cause):
        decode(content)


def test_too_many_lines_are_refused():
    with pytest.raises(InkError, match="limit"):
        decode(CLEAN + "\n" * MAX_LINES)


def test_only_full_keeps_tilt_and_erasers():
    samples = np.array([[1.0, 2, 3, 0.5, 10, -20]])
    ink = [Stroke(samples, "eraser"), Stroke(samples)]

    assert encode(ink, full=False).decode() == f"{HEADER}\n0,1.0,2.0,3.0,0.5\n"
    assert encode(ink, full=True).decode().splitlines() == [
        f"{HEADER},tilt_x,tilt_y,tool",
        "0,1.0,2.0,3.0,0.5,10.0,-20.0,eraser",
        "1,1.0,2.0,3.0,0.5,10.0,-20.0,pen",
    ]


def within(limit):
    return st.floats(-limit, limit)


position = within(MAX_COORDINATE_MM)
sample = st.tuples(position, position, within(MAX_TIME_S), st.floats(0, 1), within(90), within(90))
stroke = st.builds(
    Stroke,
    st.lists(sample, min_size=1, max_size=4).map(np.array),
    st.sampled_from(["pen", "eraser"]),
)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(stroke, max_size=4))
def test_every_value_survives_to_the_last_digit(ink):
    again = decode(encode(ink, full=True))

    assert [(s.samples.tolist(), s.tool) for s in again] == [
        (s.samples.tolist(), s.tool) for s in ink
    ]
