import numpy as np
from PIL import Image

from tests.cli.calling import facts, run
from tests.hands import ENROLLED, UNSEEN, saved


def test_from_enrolling_to_forgetting(tmp_path):
    own, broken = saved(tmp_path, "rising", ENROLLED), tmp_path / "broken.png"
    broken.write_text("not a picture")
    genuine, false = (saved(tmp_path, hand, UNSEEN, 1) for hand in ("rising", "bold"))

    first = run("enroll", "Ada", *own[:10], broken, status=1)
    assert first.stdout == "Ada: 10 images\n"
    assert "broken.png" in first.stderr
    again = facts("enroll", "ADA", *own[9:])
    assert [each["new"] for each in again] == [0] + [1] * 11

    named = facts("identify", genuine[1], false[1])
    assert [each["name"] for each in named] == ["Ada", None]

    picture = tmp_path / "verdict.png"
    (verdict,) = facts("verify", "ada", *false, "--together", "-o", picture)
    assert (verdict["genuine"], verdict["count"]) == (False, 3)
    assert verdict["files"] == list(map(str, false))
    assert any("thicker strokes" in reason for reason in verdict["reasons"])
    with Image.open(picture) as drawn:
        assert (np.array(drawn) == (0xB3, 0x26, 0x1E)).all(axis=2).sum() > 5000

    assert run("hands", "forget", "Ada").stdout == "Forgot Ada: 21 images\n"
    listed = facts("hands", "list")
    assert all(each["master"] for each in listed)
    assert ("米芾", "Mi Fu") in [(each["name"], each["pinyin"]) for each in listed]


def test_a_misspelt_name_gets_a_suggestion(tmp_path):
    result = run("verify", "Wang Xizi", tmp_path / "unread.png", status=1)

    assert "did you mean '王羲之 Wang Xizhi'" in result.stderr
