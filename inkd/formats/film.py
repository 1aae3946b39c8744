"""Frames as a GIF or an MP4. Each is encoded as it comes, so memory does not grow with length."""

import io
from collections import Counter
from collections.abc import Iterable

import av
import numpy as np
from PIL import Image

from inkd.brush.raster import Pixels

FRAMES_PER_S = {".gif": 20, ".mp4": 30}  # a GIF counts in hundredths of a second
_MOST_INKS, _MOST_SHADES = 31, 24


def encode_film(
    frames: Iterable[Pixels], size: tuple[int, int], extension: str, colors: list[str]
) -> bytes:
    """`frames` are RGB, with even sides. `colors` are their inks, for a GIF's palette."""
    file, is_gif = io.BytesIO(), extension == ".gif"
    palette = _palette(colors)
    swatch = Image.new("P", (1, 1))
    swatch.putpalette(palette.tobytes())
    # FFmpeg keeps only what changed in each frame if the palette has a transparent entry.
    argb = np.zeros((256, 4), np.uint8)
    argb[: len(palette), 0], argb[: len(palette), 1:] = 255, palette
    with av.open(file, "w", format=extension[1:]) as film:
        stream = film.add_stream("gif" if is_gif else "libx264", rate=FRAMES_PER_S[extension])
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = size
        codec.pix_fmt = "pal8" if is_gif else "yuv420p"
        codec.options = {} if is_gif else {"crf": "18", "preset": "veryfast"}
        for pixels in frames:
            if is_gif:
                shades = Image.fromarray(pixels).quantize(palette=swatch, dither=Image.Dither.NONE)
                frame = av.VideoFrame.from_ndarray((np.asarray(shades), argb), "pal8")
            else:
                frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            film.mux(stream.encode(frame))
        film.mux(stream.encode())
    return file.getvalue()


def _palette(colors: list[str]) -> Pixels:
    """White, and the shades from it to each of the commonest inks."""
    inks = [ink for ink, _ in Counter(color[1:7] for color in colors).most_common(_MOST_INKS)]
    shares = np.linspace(1, 0, min(254 // len(inks), _MOST_SHADES), endpoint=False)[:, None]
    ramps = [255 - shares * (255 - np.array([*bytes.fromhex(ink)])) for ink in inks]
    return np.vstack([[255, 255, 255], *ramps]).round().astype(np.uint8)
