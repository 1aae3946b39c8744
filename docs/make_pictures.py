"""python docs/make_pictures.py: draws the README's before and after, from the demo's writer."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import inkd
from inkd.formats.document import Sheet
from inkd.formats.drawing import draw
from inkd.formats.png import rasterise
from inkd.pipeline.synthetic import DEMO_TEXT, write_text

WIDTH_MM, HEIGHT_MM, HEADING_MM = 297, 146, 4
PIXELS_PER_MM = 3


def main() -> None:
    raw = write_text(DEMO_TEXT, page_width_mm=WIDTH_MM)
    zoom = PIXELS_PER_MM
    picture = Image.new("L", (2 * WIDTH_MM * zoom, (HEADING_MM + HEIGHT_MM) * zoom), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(8 * zoom)
    for side, (title, ink) in enumerate({"As written": raw, "inkd": inkd.neaten(raw)}.items()):
        left = side * WIDTH_MM * zoom
        page = rasterise(draw(Sheet(ink, size_mm=(WIDTH_MM, HEIGHT_MM))), zoom)
        picture.paste(page, (left, HEADING_MM * zoom))
        pen.text((left + 18 * zoom, 3 * zoom), title, fill=120, font=font)
    picture.save(Path(__file__).with_name("before-after.png"), optimize=True)


main()
