import pytest

from inkd.pipeline.kept_pages import document_of, legible, named
from inkd.pipeline.live_pen import published_points
from inkd.pipeline.settings import PALETTE
from inkd.store.kept import KeptStroke, ListedPage
from inkd_protocols.errors import InkError
from tests.listening import line

PAGES = [ListedPage(f"run-p{number}", 297, 210, 1, 0, 0) for number in range(1, 6)]


def kept(stroke_id, started, t_s, erased=False):
    samples = line(t_s=t_s)
    heading = (stroke_id, "page", "pen", started, "pen", PALETTE[0])
    return KeptStroke(*heading, 0, 0, samples.tobytes(), published_points(samples), erased=erased)


@pytest.mark.parametrize(
    ("names", "numbers"),
    [(["2-3"], "23"), (["4-"], "45"), (["run-p2..run-p4"], "234"), (["5,1", "run-p1"], "51")],
)
def test_pages_are_named_by_id_number_or_range(names, numbers):
    assert "".join(page.id[-1] for page in named(PAGES, names)) == numbers


@pytest.mark.parametrize("name", ["0", "6", "2-9", "", "run-p", "-3"])
def test_an_unknown_page_is_refused(name):
    with pytest.raises(InkError, match="no page"):
        named(PAGES, [name])


@pytest.mark.parametrize("raw", [True, False])
def test_time_follows_the_pen_and_the_wall_clock_joins_runs(raw):
    first = [kept("a-1", 1000.0, 50.0), kept("a-2", 1002.3, 52.0)]
    erased, later = [kept("a-3", 1003, 53, erased=True)], [kept("b-1", 1062.3, 7.0)]
    pages = [(strokes, (297, 210)) for strokes in (first, erased, [], later)]
    times = [[s.samples[0, 2] for s in sheet.ink] for sheet in document_of(pages, raw).sheets]
    assert times == [[50, 52], [pytest.approx(112)]]


def test_light_colours_are_darkened_and_keep_their_hue():
    assert [legible(color) for color in PALETTE] == list(PALETTE)
    assert legible("#ffffffff") == "#000000ff"
    red, green, blue, _ = bytes.fromhex(legible("#ffff66ff")[1:])
    assert blue < red == green < 130
