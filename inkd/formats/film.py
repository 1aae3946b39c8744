"""Frames as a GIF or an MP4. Each is encoded as it comes, so memory does not grow with length."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator

import av
import numpy as np
from PIL import Image

from inkd.brush.raster import Pixels

FRAMES_PER_S = {".gif": 20, ".mp4": 30}  # a GIF counts in hundredths of a second
_MOST_INKS, _MOST_SHADES = 31, 24
# In frames that hardly change, looking ahead and waking threads cost more than they save.
_H264 = {"crf": "18", "preset": "veryfast", "tune": "zerolatency", "threads": "1"}
# BT.601. FFmpeg's own converter would be set up afresh for each height of band.
_TO_YUV = (0.2568, 0.5041, 0.0979, 16, -0.1482, -0.291, 0.4392, 128, 0.4392, -0.3678, -0.0714, 128)

Change = tuple[int, Pixels]  # a first row, and an even number of rows from there down


def encode_film(
    frames: Iterable[Pixels], size: tuple[int, int], extension: str, colors: list[str]
) -> bytes:
    """`frames` are RGB, with even sides. `colors` are their inks, for a GIF's palette."""
    file, is_gif = io.BytesIO(), extension == ".gif"
    changes = _changes(frames)
    with av.open(file, "w", format=extension[1:]) as film:
        stream = film.add_stream("gif" if is_gif else "libx264", rate=FRAMES_PER_S[extension])
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.width, codec.height = size
        codec.pix_fmt = "pal8" if is_gif else "yuv420p"
        codec.options = {} if is_gif else {**_H264}
        for frame in _indexed(changes, size, colors) if is_gif else _yuv(changes, size):
            film.mux(stream.encode(frame))
        film.mux(stream.encode())
    return file.getvalue()


def _changes(frames: Iterable[Pixels]) -> Iterator[Change]:
    """A pen alters few rows, and converting the others' colours again would take half the time."""
    last = None
    for frame in frames:
        pairs, top, bottom = frame.reshape(len(frame) // 2, -1), 0, len(frame)
        if last is not None:
            changed = 2 * np.flatnonzero((pairs != last).any(axis=1))
            top, bottom = (int(changed[0]), int(changed[-1]) + 2) if len(changed) else (0, 2)
        last = pairs
        yield top, frame[top:bottom]


def _indexed(
    changes: Iterable[Change], size: tuple[int, int], colors: list[str]
) -> Iterator[av.VideoFrame]:
    palette, swatch = _palette(colors), Image.new("P", (1, 1))
    swatch.putpalette(palette.tobytes())
    # FFmpeg keeps only what changed in each frame if the palette has a transparent entry.
    argb = np.zeros((256, 4), np.uint8)
    argb[: len(palette), 0], argb[: len(palette), 1:] = 255, palette
    shades = np.empty(size[::-1], np.uint8)
    for top, rows in changes:
        band = Image.fromarray(rows).quantize(palette=swatch, dither=Image.Dither.NONE)
        shades[top : top + len(rows)] = np.asarray(band)
        yield av.VideoFrame.from_ndarray((shades.copy(), argb), "pal8")


def _yuv(changes: Iterable[Change], size: tuple[int, int]) -> Iterator[av.VideoFrame]:
    width, height = size
    whole = np.empty((height * 3 // 2, width), np.uint8)
    # Beneath the brightness lie two planes of colour, at half the size each way.
    hues = whole[height:].reshape(2, height // 2, width // 2)
    for top, rows in changes:
        band, bottom = Image.fromarray(rows).convert("RGB", _TO_YUV), top + len(rows)
        whole[top:bottom] = np.asarray(band.getchannel(0))
        hues[:, top // 2 : bottom // 2] = np.asarray(band.reduce(2)).transpose(2, 0, 1)[1:]
        yield av.VideoFrame.from_ndarray(whole.copy(), "yuv420p")


def _palette(colors: list[str]) -> Pixels:
    """White, and the shades from it to each of the commonest inks."""
    inks = [ink for ink, _ in Counter(color[1:7] for color in colors).most_common(_MOST_INKS)]
    shares = np.linspace(1, 0, min(254 // len(inks), _MOST_SHADES), endpoint=False)[:, None]
    ramps = [255 - shares * (255 - np.array([*bytes.fromhex(ink)])) for ink in inks]
    return np.vstack([[255, 255, 255], *ramps]).round().astype(np.uint8)
