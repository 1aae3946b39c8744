"""What is written and photographed: real if ../shared is there, and otherwise our own."""

import csv
import gzip
import json
from pathlib import Path

import numpy as np
from PIL import Image

import inkd
from inkd.pipeline.synthetic import write_text
from inkd_protocols.ink import Stroke
from tests.characters import strokes_of
from tests.hands import ENROLLED, brushed
from tests.ink_makers import transformed
from tests.shared_data import SHARED, imadoc_page

IS_REAL = SHARED.is_dir()
CHARACTER = "水" if IS_REAL else "田"
_OTHERS = "三始安神使化女北集" if IS_REAL else ENROLLED


def sentence():
    ink = imadoc_page("imadoc23", 1) if IS_REAL else write_text("the mill stands near the water")
    corner = np.vstack([stroke.samples[:, :2] for stroke in ink]).min(axis=0)
    return transformed(ink, shift=20 + 20j - complex(*corner))


def recorded(ink):
    inkd.write(ink, path := Path("tablet.csv"))
    return f"replay:{path}"


def three_strokes():
    """As a source. The real one is a Wacom Intuos Pro's own reports."""
    if not IS_REAL:
        return recorded([Stroke(rows) for rows in strokes_of("川")])
    tablet = SHARED / "data/devices/hid/wacom-intuos-pro-m-pth660"
    return f"replay:{tablet / 'pen-three-vertical-strokes.hid.gz'}"


def character_strokes(left_mm, top_mm, size_mm):
    if not IS_REAL:
        return strokes_of(CHARACTER, left_mm, top_mm, size_mm)
    with gzip.open(SHARED / "data/ink/tegaki/japanese-native1.jsonl.gz", "rt") as file:
        record = next(each for each in map(json.loads, file) if each["label"] == CHARACTER)
    strokes = []
    for points in record["strokes"]:
        rows = np.tile([left_mm, top_mm, 0, 0.6, 0, 0], (len(points), 1))
        rows[:, :2] += np.array([point[:2] for point in points]) * size_mm / 1000
        rows[:, 2] = 0.02 * np.arange(len(rows))
        strokes.append(rows)
    return strokes


def _pictures():
    """By calligrapher and character."""
    if not IS_REAL:
        hands = {"颜真卿": "bold", "欧阳询": "rising", "柳公权": "leaning"}
        return {(n, c): 255 - brushed(hands[n], c) for n in hands for c in CHARACTER + _OTHERS}
    folder = SHARED / "data/calligraphy/regular_masters"
    images = np.load(folder / "images-00.npz")["images"]
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["character"] in CHARACTER + _OTHERS]
    return {(row["calligrapher"], row["character"]): images[int(row["index"])] for row in rows}


def lay_out_pictures():
    """The guides' masters/ and photo.png. Gives how many are in masters/."""
    pictures = _pictures()
    Image.fromarray(pictures.pop(("欧阳询", CHARACTER))).save("photo.png")
    for (name, character), picture in pictures.items():
        path = Path("masters", name, "楷书", f"{character}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(path)
    return len(pictures)
