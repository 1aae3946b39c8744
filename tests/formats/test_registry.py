import resource
import stat
import subprocess

import numpy as np
import pytest

from inkd import read, write
from inkd.formats.unpack import MAX_FILE_BYTES
from inkd_protocols.ink import InkError, Stroke
from tests.programs import INKD

SAMPLES = [[1.0, 2.0, 1713172205.6692107, 0.5, 0.0, 0.0]]
INK = [Stroke(np.array(SAMPLES))]


@pytest.mark.parametrize("name", ["a.csv", "a.CSV", "a.b.Tsv"])
def test_ink_comes_back_from_the_only_file_made(tmp_path, name):
    write(INK, str(tmp_path / name))

    assert read(str(tmp_path / name))[0].samples.tolist() == SAMPLES
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_an_output_has_the_permissions_of_any_new_file(tmp_path):
    (tmp_path / "plain").touch()

    write(INK, tmp_path / "a.svg")

    assert len({stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()}) == 1


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing.csv", "No such file"),
        ("folder.csv", "Is a directory"),
        ("empty.csv", "is empty"),
        ("huge.csv", "limit of 256 MB"),
        ("a.docx", "cannot read .docx files; inkd can read .csv"),
        ("plain", "no extension"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(tmp_path, name, cause):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "empty.csv").touch()
    with (tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(MAX_FILE_BYTES + 1)

    with pytest.raises(InkError, match=f"{name}: .*{cause}"):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("ink", "name", "cause"),
    [
        (INK, "a.docx", "cannot write .docx files"),
        (INK, "missing/a.csv", "No such file"),
        ([*INK, Stroke(np.full((1, 6), np.nan))], "a.svg", "stroke 1: x is nan"),
        ([Stroke(np.zeros((0, 6)))], "a.csv", "stroke 0 needs one or more rows"),
        ([Stroke(np.zeros((3, 2)))], "a.csv", "stroke 0 needs one or more rows"),
    ],
)
def test_what_cannot_be_written_leaves_nothing(tmp_path, ink, name, cause):
    with pytest.raises(InkError, match=f"{name}: .*{cause}"):
        write(ink, tmp_path / name)

    assert not list(tmp_path.iterdir())


def test_running_out_of_room_keeps_the_old_file(tmp_path):
    write(INK * 1000, tmp_path / "in.csv")
    (tmp_path / "out.csv").write_text("old")

    result = subprocess.run(
        [INKD, "convert", tmp_path / "in.csv", "-o", tmp_path / "out.csv"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )

    assert "out.csv: cannot be written: File too large" in result.stderr
    assert (tmp_path / "out.csv").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]
