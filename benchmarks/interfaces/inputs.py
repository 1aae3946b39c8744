"""The same files at each size, from recordings and scans."""

import csv
import gzip
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from inkd_protocols.ink import Rows

WRITER = "imadoc13"  # on whom the neatener was not tuned


def make_inputs(shared: Path, folder: Path, times: int) -> None:
    ink, scans = shared / "data/ink", shared / "data/calligraphy"
    for name in ("masters", "hand", "signatures", "questioned"):
        (folder / name).mkdir(parents=True)

    sentences = _records(ink / f"imadoc/{WRITER}.jsonl.gz")[: 4 * times]
    _write_ink(folder / "page.csv", sentences)
    _write_ink(folder / "line.csv", sentences[:times])
    (folder / "latin.txt").write_text(" ".join(record["label"] for record in sentences[:times]))
    kanji = _records(ink / "tegaki/japanese-learner1.jsonl.gz")[30:33]
    for number, record in enumerate(kanji):
        _write_ink(folder / f"kanji{number}.csv", [record], unit_mm=0.03)
    signatures = _records(ink / "svc2004/svc02.jsonl.gz")
    for number, record in enumerate(signatures[: 5 + times]):
        name = "signatures" if number < 5 else "questioned"
        _write_ink(folder / name / f"{number}.csv", [record], unit_mm=0.01)

    photo = Image.open(scans / "originals/char-cursive-03.webp").convert("RGB")
    zoom = (times * 1e6 / photo.width / photo.height) ** 0.5
    photo.resize([round(zoom * side) for side in photo.size]).save(folder / "photo.jpg")

    labels, images = _scans(scans / "regular_masters")
    own = [number for number, row in enumerate(labels) if row["calligrapher"] == "柳公权"]
    for number in own[: 30 * times]:
        Image.fromarray(images[number]).save(folder / f"hand/{number}.png")
    tiles = np.pad(images[own[-12 * times :]], ((0, 0), (12, 12), (12, 12)), constant_values=255)
    columns = np.split(tiles, 3 if times == 1 else times)
    Image.fromarray(np.hstack(list(map(np.vstack, columns)))).save(folder / "sheet.png")
    text = list(dict.fromkeys(labels[number]["character_key"] for number in own))
    (folder / "chinese.txt").write_text("".join(text[: 10 * times]))

    labels, images = _scans(scans / "running_masters")
    with (folder / "masters/labels.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "character", "calligrapher"])
        for number in np.random.default_rng(0).permutation(len(labels))[: 100 * times]:
            Image.fromarray(images[number]).save(folder / f"masters/{number}.png")
            row = labels[number]
            table.writerow([f"{number}.png", row["character"], row["calligrapher"]])


def strokes_in(path: Path) -> list[Rows]:
    """As a pen's samples."""
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    rows = np.pad(table[:, 1:], ((0, 0), (0, 2)))
    return np.split(rows, np.flatnonzero(np.diff(table[:, 0])) + 1)


def _records(path: Path) -> list[dict]:
    with gzip.open(path, "rt") as lines:
        return [json.loads(line) for line in lines]


def _scans(folder: Path) -> tuple[list[dict[str, str]], np.ndarray]:
    with (folder / "labels.csv").open() as file:
        labels = list(csv.DictReader(file))
    arrays = np.load(folder / "images-00.npz")
    return [labels[index] for index in arrays["index"]], arrays["images"]


def _write_ink(path: Path, records: Iterable[dict], unit_mm: float = 1) -> None:
    strokes = [np.insert(rows, 0, n, axis=1) for n, rows in enumerate(_stacked(records, unit_mm))]
    header = "stroke,x,y,t,pressure"
    np.savetxt(path, np.vstack(strokes), "%.7g", ",", header=header, comments="")


def _stacked(records: Iterable[dict], unit_mm: float) -> Iterator[Rows]:
    """One beneath the other, at 10 ms a sample."""
    top_mm, t_s = 10.0, 0.0
    for record in records:
        strokes = [np.array(each, float) * [unit_mm, unit_mm, 1, 1] for each in record["strokes"]]
        points = np.vstack(strokes)[:, :2]
        for rows in strokes:
            rows[:, :2] += [10, top_mm] - points.min(axis=0)
            rows[:, 2] = t_s + 0.01 * np.arange(len(rows))
            t_s = rows[-1, 2] + 0.15
            yield np.nan_to_num(rows, nan=0.5)
        top_mm, t_s = top_mm + np.ptp(points[:, 1]) + 4, t_s + 1
