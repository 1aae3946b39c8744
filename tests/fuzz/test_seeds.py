"""The fuzz targets stay in step with the parsers. A finding's own test is beside its parser's."""

import importlib

import pytest

from tests.fuzz.target import AREAS


@pytest.mark.parametrize("area", AREAS)
def test_each_target_holds_on_its_seeds_and_their_halves(area):
    for name, target in importlib.import_module(f"tests.fuzz.{area}").TARGETS.items():
        seeds = list(target.seeds())
        assert seeds, name
        for seed in seeds:
            target.run(seed)
            target.run(seed[: len(seed) // 2])
