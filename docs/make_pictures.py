"""python docs/make_pictures.py [NAME...]: draws the docs' pictures, from our synthetic writers."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import inkd
from inkd.brush.presets import BUILT_IN, Brush
from inkd.formats.document import Document, Look, Sheet
from inkd.formats.drawing import draw
from inkd.formats.png import rasterise
from inkd.pipeline.render import Rendering, render
from inkd.pipeline.settings import PALETTE
from inkd.pipeline.synthetic import DEMO_TEXT, write_text
from inkd.pipeline.synthetic.brushwork import write_yong
from inkd_protocols.ink import Ink, Stroke

SOOT = "#141210ff"


def before_after(path: Path) -> None:
    width_mm, height_mm, heading_mm, zoom = 297, 146, 4, 3
    raw = write_text(DEMO_TEXT, page_width_mm=width_mm)
    picture = Image.new("L", (2 * width_mm * zoom, (heading_mm + height_mm) * zoom), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(8 * zoom)
    for side, (title, ink) in enumerate({"As written": raw, "inkd": inkd.neaten(raw)}.items()):
        left = side * width_mm * zoom
        page = rasterise(draw(Sheet(ink, size_mm=(width_mm, height_mm))), zoom)
        picture.paste(page, (left, heading_mm * zoom))
        pen.text((left + 18 * zoom, 3 * zoom), title, fill=120, font=font)
    picture.save(path, optimize=True)


def yong(path: Path) -> None:
    """The wet brush and the dry one."""
    looks = [Look(SOOT, brush=BUILT_IN[name]) for name in ("wet", "dry") for _ in write_yong()]
    sheet = Sheet(write_yong(60, 3, 3) + write_yong(60, 69, 3), looks, (134, 64))
    rasterise(draw(sheet), 12).convert("L").save(path, optimize=True)


def gallery(path: Path) -> None:
    """A column for each brush: 永 with a pen, the same motion with a mouse, and its name."""
    ink, looks = [], []
    for column, (name, brush) in enumerate(BUILT_IN.items()):
        left_mm = 4 + 66 * column
        mouse = [
            Stroke(s.samples * (1, 1, 1, 0, 0, 0) + (0, 0, 0, 0.5, 0, 0)) for s in write_yong()
        ]
        word = write_text(name, sloppiness=0.3, x_height_mm=6.5)
        for strokes, top_mm, size in ((write_yong(), 4, 1), (mouse, 66, 1), (word, 130, 0.35)):
            ink += placed(strokes, left_mm, top_mm, slowed=1 if size == 1 else 1.6)
            sized = brush.scaled(size) if brush.is_textured else brush
            looks += [Look(SOOT, brush=sized)] * len(strokes)
    rasterise(draw(Sheet(ink, looks)), 5).convert("L").save(path, optimize=True)


def demo(path: Path) -> None:
    """A hurried hand being neatened, and then the brush."""
    text = "the more the hand writes the same word, the neater the same hand writes the word"
    words = placed(write_text(text, sloppiness=1.3, page_width_mm=165), 0, 2)
    sign = [Stroke(np.add(s.samples, (0, 0, 100, 0, 0, 0))) for s in write_yong(46, 140, 0)]
    looks = [Look(PALETTE[0], brush=Brush(0.2, 0.9))] * len(words)
    looks += [Look(SOOT, is_writing=False, brush=BUILT_IN["dry"].scaled(0.77))] * len(sign)
    how = Rendering(neaten=True, speed=3, size=900)
    render(Document([Sheet(words + sign, looks)]), path, how)


def flow(path: Path) -> None:
    looks = [Look(PALETTE[0], brush=BUILT_IN["wet"])] * len(write_yong())
    sheet = Sheet(write_yong(60, 12, 10), looks, (84, 84))
    render(Document([sheet]), path, Rendering(size=300, particles=True))


def placed(ink: Ink, left_mm: float, top_mm: float, slowed: float = 1) -> Ink:
    x_mm, y_mm = np.vstack([stroke.samples[:, :2] for stroke in ink]).min(axis=0)
    step = (left_mm - x_mm, top_mm - y_mm, 0, 0, 0, 0)
    return [Stroke(stroke.samples * (1, 1, slowed, 1, 1, 1) + step) for stroke in ink]


PICTURES = {
    "before-after.png": before_after,
    "yong.png": yong,
    "brushes.png": gallery,
    "yong.gif": flow,
    "demo.gif": demo,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        PICTURES[name](Path(__file__).with_name(name))
