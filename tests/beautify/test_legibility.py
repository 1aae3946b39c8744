from benchmarks import legibility
from benchmarks.scores import held_out
from tests.shared_data import SHARED, needs_shared

pytestmark = needs_shared

PRINTED, JOINED = held_out(SHARED, "digilets")[:2], held_out(SHARED, "imadoc")[:1]


def test_no_character_comes_to_read_as_another():
    characters, words = legibility.check(PRINTED, JOINED).values()

    assert characters["clearly_misread"] <= 0.005 * characters["characters"]
    assert characters["height_class_changed"] <= 0.005 * characters["characters"]
    assert characters["maths"]["clearly_misread"] == 0
    for extenders in (words["ascenders"], words["descenders"]):
        assert extenders["lost"] <= 0.005 * extenders["count"]


def test_the_check_notices_harm():
    controls = legibility.harmful_controls(PRINTED[:1], JOINED)

    clipped = controls.pop("extenders_clipped")
    for extenders in (clipped["ascenders"], clipped["descenders"]):
        assert extenders["lost"] > extenders["count"] / 2
    for name, harm in controls.items():
        assert harm["newly_misread"] + harm["height_class_changed"] >= 2, name


def test_untouched_ink_is_reported_as_not_moved():
    figures = legibility.check(PRINTED[:1], [], neatness=0, level=0)

    assert figures["characters"]["newly_misread"] == 0
    assert figures["characters"]["strokes_really_moved"] == 0
