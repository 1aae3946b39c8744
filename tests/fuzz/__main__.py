"""python -m tests.fuzz AREA [NAME...]: fuzzes parsers with atheris, from the `fuzz` extra."""

import hashlib
import importlib
import os
import subprocess
import sys
from pathlib import Path

import atheris
import click

from tests.fuzz.target import AREAS


@click.command()
@click.argument("area", type=click.Choice(AREAS))
@click.argument("names", nargs=-1)
@click.option("--seconds", default=180, show_default=True, help="For each parser.")
@click.option("--folder", type=Path, default=".fuzz", help="Gets the corpora and the findings.")
def main(area, names, seconds, folder):
    # As plain Python, kernels are covered too, and an index out of bounds is an error.
    os.environ["NUMBA_DISABLE_JIT"] = "1"
    with atheris.instrument_imports(include=["inkd", "inkd_drivers", "inkd_protocols"]):
        targets = importlib.import_module(f"tests.fuzz.{area}").TARGETS
        if len(names) == 1:
            fuzz(targets[names[0]], folder / f"{area}-{names[0]}", seconds)
    # libFuzzer never returns, so each parser takes a process.
    command = [sys.executable, "-m", "tests.fuzz", f"--seconds={seconds}", f"--folder={folder}"]
    failed = [name for name in names or targets if subprocess.call([*command, area, name])]
    sys.exit(f"findings in {', '.join(failed)}" if failed else 0)


def fuzz(target, corpus, seconds):
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in target.seeds():
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    limits = [f"-max_total_time={seconds}", f"-max_len={target.max_bytes}", "-timeout=10"]
    reports = [f"-artifact_prefix={corpus}-", "-print_final_stats=1", "-verbosity=0"]
    atheris.Setup([sys.argv[0], *limits, *reports, str(corpus)], target.run)
    atheris.Fuzz()


main()
