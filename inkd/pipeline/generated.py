"""Pictures and ink that a model made, marked as such."""

import io
from pathlib import Path

from PIL import Image, PngImagePlugin

from inkd.formats.document import Document, WriteOptions
from inkd.formats.registry import write_document, write_output
from inkd.glyphs.form import Coverage


def generated_picture(coverage: Coverage, description: str) -> Image.Image:
    """Black on white, with the mark in its `info`."""
    picture = Image.fromarray(255 - coverage)
    picture.info.update(Software="inkd", generated="true", Description=f"Generated: {description}")
    return picture


def generated_png(coverage: Coverage, description: str, dpi: float = 0) -> bytes:
    """With a `dpi`, it has a true size."""
    picture = generated_picture(coverage, description)
    text, png = PngImagePlugin.PngInfo(), io.BytesIO()
    for key, value in picture.info.items():
        text.add_text(str(key), value)
    picture.save(png, "PNG", pnginfo=text, dpi=dpi and (dpi, dpi), compress_level=3)
    return png.getvalue()


def write_generated_png(coverage: Coverage, path: Path, description: str) -> None:
    write_output(generated_png(coverage, description), path)


def write_generated_ink(document: Document, path: Path) -> list[str]:
    return write_document(document, path, WriteOptions(is_generated=True))
