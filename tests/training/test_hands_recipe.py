from inkd.pipeline.authorship import Hands
from inkd.pipeline.authorship_samples import Work
from inkd.training.job import Job
from tests.hands import BRUSHES, ENROLLED, UNSEEN, brushed
from tests.programs import require_module
from tests.training.sets import save_set


def test_the_hands_of_a_set_come_enrolled(tmp_path):
    require_module("torch")
    from inkd.training.hands.recipe import train

    rows = [
        (brushed(h, c, seed), c, h, "running")
        for h in BRUSHES
        for c in ENROLLED
        for seed in range(3)
    ]
    save_set(tmp_path / "data/running_masters", rows)
    (tmp_path / "data/regular_masters").mkdir()  # unreadable, so it must not be read

    train(Job(tmp_path / "data", tmp_path / "hands.onnx"))

    hands = Hands(model=tmp_path / "hands.onnx")
    assert sorted(hands.masters()) == sorted(BRUSHES)
    for writer in BRUSHES:
        work = Work.of([brushed(writer, each) for each in UNSEEN], hands.space)
        assert max(BRUSHES, key=lambda name: hands.verify(name, work).score) == writer
