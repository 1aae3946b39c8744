"""python docs/make_pictures.py: draws the README's before and after, from the demo's writer."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import inkd
from inkd.brush.outline import outlines
from inkd.pipeline.synthetic import DEMO_TEXT, write_text

PAGE_MM = (297, 150)
PIXELS_PER_MM, SUPERSAMPLING = 3, 4


def main() -> None:
    raw = write_text(DEMO_TEXT, page_width_mm=PAGE_MM[0])
    zoom = PIXELS_PER_MM * SUPERSAMPLING
    picture = Image.new("L", (2 * PAGE_MM[0] * zoom, PAGE_MM[1] * zoom), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(8 * zoom)
    for side, (title, ink) in enumerate({"As written": raw, "inkd": inkd.neaten(raw)}.items()):
        corner = np.array([side * PAGE_MM[0], 4]) * zoom
        pen.text((corner[0] + 18 * zoom, 3 * zoom), title, fill=120, font=font)
        for polygon in outlines([stroke.samples for stroke in ink]):
            pen.line((polygon * zoom + corner).ravel().tolist(), fill=20, width=zoom // 5)
    picture.reduce(SUPERSAMPLING).save(Path(__file__).with_name("before-after.png"), optimize=True)


main()
