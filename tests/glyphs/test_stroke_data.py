import json

import pytest

from inkd.glyphs.stroke_data import StrokeData
from inkd_protocols.errors import InkError

# A bar near the top of the box, whose y points up from -124 to 900.
BAR = {
    "strokes": ["M 128 804 L 896 804 Q 928 772 896 740 C 600 740 400 740 128 740 Z"],
    "medians": [[[160, 772], [880, 772]]],
}


@pytest.mark.parametrize("layout", ["folder", "file", "folder with the file"])
def test_each_layout_gives_the_ink_with_its_median_inside(tmp_path, layout):
    if layout == "folder":
        (tmp_path / "一.json").write_text(json.dumps(BAR))
        (tmp_path / "package.json").write_text("{}")
    else:
        (tmp_path / "graphics.txt").write_text(json.dumps({"character": "一", **BAR}) + "\n\n")
    data = StrokeData(tmp_path / "graphics.txt" if layout == "file" else tmp_path)

    coverage, [median] = data.picture("一", 128)

    assert data.characters == ["一"]
    assert median.tolist() == [[20, 16], [110, 16]]
    assert (coverage[:, 64] > 127).nonzero()[0].tolist() == list(range(12, 20))
    assert coverage[16, 113] == 255  # inside the curve alone


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "broken entry"),
        (json.dumps(BAR | {"medians": [[[1, "2"]]]}), "broken entry"),
        (json.dumps(BAR | {"medians": []}), "lacks strokes or medians"),
        (json.dumps(BAR | {"strokes": ["M 0 0 A 1 2"]}), "broken outline"),
        (json.dumps(BAR | {"strokes": ["M 0 0 Q 1e999 2 3 4"]}), "broken outline"),
        (json.dumps(BAR | {"strokes": ["M 1 2"]}), "broken outline"),
        (json.dumps(BAR | {"medians": [[[1, 1e300]]]}), "broken median"),
    ],
)
def test_a_broken_character_is_named(tmp_path, text, message):
    (tmp_path / "一.json").write_text(text)

    with pytest.raises(InkError, match=f"{message} for 一"):
        StrokeData(tmp_path).picture("一")


def test_other_files_and_absent_characters_are_refused(tmp_path):
    with pytest.raises(InkError, match="holds no Make Me a Hanzi data"):
        StrokeData(tmp_path)
    (tmp_path / "一.json").write_bytes(b"\x89PNG")
    with pytest.raises(InkError, match="cannot be read as"):
        StrokeData(tmp_path / "一.json")
    with pytest.raises(InkError, match="does not have the character"):
        StrokeData(tmp_path).medians("../一")
