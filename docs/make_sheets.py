"""python docs/make_sheets.py STROKE_DATA: draws restyle.png and vary.png, of random characters.

Only what inkd generates is shown, and none of the stroke data itself.
"""

import sys
from pathlib import Path

import numpy as np

from inkd.glyphs.form import drawn
from inkd.glyphs.stroke_data import StrokeData
from inkd.pipeline.generated import write_generated_png
from inkd.pipeline.restyling import restyled, styles
from inkd.pipeline.tracing import ink_of
from inkd.pipeline.varying import DESCRIPTION, varied_glyph, varied_ink
from inkd.pipeline.writing import characters_of
from inkd.training.splits import split_of
from inkd_protocols.ink import Stroke


def write_sheet(rows, name, description):
    write_generated_png(np.block(rows) // 17 * 17, Path(__file__).with_name(name), description)


def variations(glyph, number):
    seeds = [(number, each) for each in range(6)]
    if number < 4:
        return [glyph, *(varied_glyph(glyph, seed=seed) for seed in seeds)]
    ink = ink_of(glyph)
    inks = [ink, *(varied_ink(ink, seed=seed, groups=[range(len(ink))]) for seed in seeds)]
    return [drawn([stroke.samples for stroke in each], 4) for each in inks]


data = StrokeData(Path(sys.argv[1]))
unseen = [character for character in data.characters if split_of(character) == "test"]
picked = np.random.default_rng(0).choice(unseen, 10, replace=False)
print("".join(picked))
penned = [
    characters_of([Stroke(np.pad(path, ((0, 0), (0, 4)))) for path in data.medians(each)])[0]
    for each in picked
]
rows = [[restyled(each, style.name, n) for n, each in enumerate(penned)] for style in styles()]
write_sheet(rows, "restyle.png", "restyled")

rule = np.full((128, 8), 40, np.uint8)
rows = [variations(restyled(each, "ukai"), n) for n, each in enumerate(penned[:8])]
write_sheet([[first, rule, *others] for first, *others in rows], "vary.png", DESCRIPTION)
