"""Width, presets, and the same widths wherever a stroke goes."""

import numpy as np
import pytest

from inkd.brush.fit import LiveFit, fitted
from inkd.brush.presets import BUILT_IN, PEN, parse_brushes
from inkd.brush.trail import brushed_mm
from inkd.daemon.journal_file import as_kept
from inkd.pipeline.kept_pages import document_of
from inkd.pipeline.live_pen import published_points
from inkd.pipeline.synthetic.brushwork import write_yong
from inkd.pipeline.synthetic.page import write_text
from inkd_protocols.encoding import unpack_rows
from inkd_protocols.ink import PRESSURE, TILT_X, WIDTH, InkError, T, X
from tests.stations import Bench

WET = BUILT_IN["wet"]


def line(mm_s=60.0, pressure=0.5, tilt=0.0, degrees=0.0, is_mouse=False):
    along, rows = np.linspace(0, 60, 201), np.zeros((201, 6))
    rows[:, :2] = along[:, None] * [np.cos(np.radians(degrees)), -np.sin(np.radians(degrees))]
    rows[:, T], rows[:, PRESSURE], rows[:, TILT_X] = along / mm_s, pressure, tilt
    rows[0, PRESSURE] *= 1 if is_mouse else 0.9
    return rows


def middle_mm(brush, **motion):
    return brushed_mm(brush, line(**motion))[100]


@pytest.mark.parametrize("name", ["fountain", "wet", "dry"])
def test_width_follows_pressure_speed_and_tilt(name):
    brush = BUILT_IN[name]
    usual_mm = middle_mm(brush)

    assert middle_mm(brush, pressure=0.8) > 1.3 * usual_mm
    assert middle_mm(brush, mm_s=400) < 0.96 * usual_mm
    assert middle_mm(brush, tilt=55) > 1.05 * usual_mm


@pytest.mark.parametrize("brush", BUILT_IN.values(), ids=BUILT_IN)
def test_a_mouse_has_width_from_speed_alone(brush):
    def thinning(**pen):
        return middle_mm(brush, mm_s=20, **pen) / middle_mm(brush, mm_s=300, **pen)

    assert thinning(is_mouse=True) > 1.08 * thinning()


def test_a_chisel_is_thin_along_its_edge():
    chisel = BUILT_IN["chisel"]

    assert middle_mm(chisel, degrees=chisel.nib_angle) == pytest.approx(chisel.thinnest_mm)
    assert middle_mm(chisel, degrees=chisel.nib_angle - 90) > 1.5


def test_the_brush_tapers_on_the_move_and_pools_at_rest():
    moving = line()
    rest = moving[-1] + np.outer(np.linspace(0, 1, 100), np.eye(6)[T])

    widths_mm = brushed_mm(WET, moving)

    assert widths_mm[[0, -1]] == pytest.approx(WET.thinnest_mm)
    assert (np.diff(widths_mm[:10]) > 0).all() and (np.diff(widths_mm[-10:]) < 0).all()
    rested = np.vstack([moving, rest])
    assert brushed_mm(WET, rested)[-1] > 1.25 * brushed_mm(WET._replace(pooling=0.0), rested)[-1]
    assert brushed_mm(WET, rested)[-1] > widths_mm[100]


@pytest.mark.parametrize("brush", BUILT_IN.values(), ids=BUILT_IN)
@pytest.mark.parametrize("rows", [[100], [0, -1]], ids=["a tap", "a ruled line"])
def test_a_stroke_of_few_rows_is_not_lost_in_its_tapers(brush, rows):
    assert brushed_mm(brush, line()[rows]).min() > 0.2 * brush.widest_mm


@pytest.mark.parametrize("is_mouse", [False, True])
@pytest.mark.parametrize("brush", BUILT_IN.values(), ids=BUILT_IN)
def test_the_report_rate_does_not_matter(brush, is_mouse):
    t = np.linspace(0, 1, 961)
    pressure = 0.5 + (0 if is_mouse else 0.3) * np.sin(5 * t)
    rows = np.c_[30 * t + 8 * np.sin(6 * t), 12 * np.cos(7 * t), t, pressure, 20 * t, 0 * t]

    at_960_mm, at_60_mm = brushed_mm(brush, rows)[::16], brushed_mm(brush, rows[::16])

    assert np.abs(at_60_mm - at_960_mm).mean() < 0.03 * at_960_mm.mean()


@pytest.mark.parametrize("name", BUILT_IN)
def test_wet_ink_revisions_and_exports_agree(name):
    bench, samples = Bench(), write_yong()[1].samples
    station, brush = bench.station, BUILT_IN[name]
    station.configure(station.settings.changed({"brush": name}))
    pen, expected_mm = station.add_pen("a"), brushed_mm(brush, samples)
    for sample in samples.tolist():
        pen.touch([sample])
    station.configure(station.settings.changed({"brush": "pen"}))
    wet = unpack_rows(b"".join(m["points"] for m in bench.drain() if m["type"] == "ink"))
    pen.lift()
    [stroke] = bench.drain()
    neat = np.insert(samples, 9, samples[8:10].mean(axis=0), axis=0)
    neat[:, X] += 2
    station.revise(stroke["stroke"], published_points(neat), True)
    [revised] = bench.drain()

    assert stroke["brush"] == revised["brush"] == name
    assert wet[:, WIDTH] == pytest.approx(brushed_mm(brush._replace(exit_mm=0.0), samples))
    for points in (stroke["points"], stroke["raw"]):
        assert unpack_rows(points)[:, WIDTH] == pytest.approx(expected_mm, abs=1e-4)
    revised_mm = unpack_rows(revised["points"])[:, WIDTH]
    assert np.delete(revised_mm, 9) == pytest.approx(expected_mm, abs=1e-3)
    kept = list(map(as_kept, station.notebook.current.snapshot()))
    for raw, widths_mm in ((True, expected_mm), (False, revised_mm)):
        [look] = document_of([(kept, station.page_mm)], raw).sheets[0].looks
        assert look.brush == brush
        assert look.widths_mm == pytest.approx(widths_mm, abs=1e-3)


def test_a_broad_brush_narrows_to_small_writing_and_is_whole_for_large():
    small, large = ([s.samples for s in ink] for ink in (write_text("the cat sat"), write_yong()))
    dots = [line()[:30]] * 3
    fit, widths_mm = LiveFit(), []
    for samples in dots + large + 4 * small + large[1:]:
        widths_mm.append(fit.of(WET).widest_mm)
        fit.note(samples)

    assert fitted(WET, small).widest_mm < 2.5
    assert fitted(WET, large) == fitted(WET, [line()[:1]]) == WET
    assert fitted(fixed := WET._replace(fit=0.0), small) == fixed
    assert min(widths_mm[:8]) > 4  # though this character begins with four dots
    assert max(widths_mm[-10:-2]) < 2.5 and min(widths_mm[-2:]) > 4
    assert fit.of(WET, "the next page") == WET


def test_a_length_too_small_to_divide_by_is_none():
    assert np.isfinite(brushed_mm(parse_brushes("a = {entry_mm = 1e-320}", {})["a"], line())).all()


def test_a_station_lists_its_brushes_and_refuses_others():
    station = Bench().station

    assert next(station.snapshot())["brushes"]["dry"]["dryness"] == BUILT_IN["dry"].dryness
    with pytest.raises(InkError, match="did you mean chisel"):
        station.configure(station.settings.changed({"brush": "chisle"}))
    assert station.settings.brush == "pen"


def test_a_table_changes_its_namesake_or_what_it_is_like():
    brushes = parse_brushes(
        '[wet]\nbleed = 1\n[fine]\nlike = "wet"\nwidest_mm = 2\n[new]', BUILT_IN
    )

    assert brushes["fine"] == WET._replace(bleed=1, widest_mm=2)
    assert brushes["new"] == PEN


@pytest.mark.parametrize(
    ("toml", "complaint"),
    [
        ("[wet]\ndrynes = 1", "did you mean dryness"),
        ("[a]\nlike = 'fountian'", "did you mean fountain"),
        ("[wet]\nbleed = nan", "from 0 to 1"),
        ("[wet]\nbleed = true", "from 0 to 1"),
        ("[pen]\nthinnest_mm = 3", "more than widest_mm"),
        ("a = " + "[" * 9999, "is not TOML"),
        ("bleed = 1", "under a line such as"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_preset_is_explained(toml, complaint):
    with pytest.raises(InkError, match=complaint):
        parse_brushes(toml, BUILT_IN)
