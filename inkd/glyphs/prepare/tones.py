"""Telling ink from its ground by tone and colour, whichever is the darker, in any light."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from inkd.glyphs.masks import Mask, grown, outline_px, rim_of, shrunk, stroke_px

Bytes = NDArray[np.uint8]
Tones = NDArray[np.float32]

INK_LEVEL = 0.47  # of `strength`: a little under half, for the sake of faint strokes

_SURVEY_PX = 640
_GROUND_STROKES = 7  # whatever is wider than this many strokes is ground: a shadow, or a margin
_LEAST_OTHER_INK = 0.12  # with less than this beside the red, the red is the writing


class Survey(NamedTuple):
    is_light: bool  # as on a rubbing
    is_red: bool
    stroke_px: float


class Separation(NamedTuple):
    strength: Tones  # 0 for the ground, 1 for full ink
    contrast: float  # of full ink, up to 1
    margin: Mask  # where the ground itself has the ink's tone


def surveyed(image: Image.Image) -> Survey:
    factor = math.ceil(max(image.size) / _SURVEY_PX)
    small = image.reduce(factor)
    grey = np.asarray(small.convert("L").filter(ImageFilter.GaussianBlur(0.6)))
    window_px = 0.6 * max(small.size)
    depths, grounds = zip(*(_depth(grey, light, window_px) for light in (False, True)), strict=True)
    dark, light = (depth > _otsu(depth) for depth in depths)
    # Dark ink is the commoner, and wins where the two are close.
    is_light = _likeness(light, grey, grounds[1]) > _likeness(dark, grey, grounds[0]) + 0.35
    marks, depth = light if is_light else dark, depths[is_light]
    is_red = False
    if small.mode == "RGB" and marks.any():
        other = _depth(_without_red(small, is_light), is_light, window_px)[0]
        is_red = (other[marks] > 0.5 * np.median(depth[marks])).mean() < _LEAST_OTHER_INK
        if not is_red:
            marks = other > _otsu(other)
    return Survey(bool(is_light), bool(is_red), stroke_px(marks) * factor)


def separated(image: Image.Image, survey: Survey) -> Separation:
    if image.mode == "L":
        tone = np.asarray(image)
    elif survey.is_red:
        tone = np.asarray(image.getchannel("R" if survey.is_light else "G"))
    else:
        tone = _without_red(image, survey.is_light)
    found = _separated(tone, survey)
    # Grain is smoothed away, but a clean picture keeps its hairlines and its narrow gaps.
    grain = float(np.quantile(np.abs(np.diff(found.strength[::4], axis=1)), 0.55))
    blur_px = min(survey.stroke_px / 9, 25 * grain, 2)
    if blur_px < 0.55:
        return found
    smooth = Image.fromarray(tone).filter(ImageFilter.GaussianBlur(blur_px))
    return _separated(np.asarray(smooth), survey)


def _separated(tone: Bytes, survey: Survey) -> Separation:
    window_px = max(_GROUND_STROKES * survey.stroke_px, 15)
    depth, ground = _depth(tone, survey.is_light, window_px)
    step = math.ceil(math.sqrt(depth.size / 200_000))
    sample = depth[::step, ::step]
    is_ink = sample > _otsu(sample)
    if is_ink.all() or not is_ink.any():
        return Separation(np.zeros_like(depth), 0.0, np.zeros(depth.shape, bool))
    paper, ink = float(np.median(sample[~is_ink])), float(np.quantile(sample[is_ink], 0.7))
    margin = _margin(ground, tone[::step, ::step][is_ink], ground[::step, ::step][is_ink])
    return Separation((depth - paper) / (ink - paper), ink - paper, margin)


def _margin(ground: Bytes, inks: Bytes, grounds_of_inks: Bytes) -> Mask:
    """Where the ground has nearly the tone of the ink."""
    ink, paper = float(np.median(inks)), float(np.median(grounds_of_inks))
    limit = round(ink + 0.3 * (paper - ink))
    return ground > limit if ink > paper else ground < limit


def _without_red(image: Image.Image, is_light: bool) -> Bytes:
    """Grey in which whatever is redder than the ground has the ground's tone."""
    red, green = (np.asarray(image.getchannel(name), np.int16) for name in "RG")
    redness = red - green
    excess = (redness - max(int(np.median(redness[::5, ::5])), 0) - 20).clip(0)
    if is_light:
        tone = np.maximum(green - excess, np.minimum(green, int(np.median(green[::5, ::5]))))
    else:
        tone = np.minimum(red + excess, np.maximum(red, int(np.median(red[::5, ::5]))))
        # No brighter than paper, or the paper beside a seal would pass for ink.
        tone = np.minimum(tone, green + max(int(np.median(redness[::5, ::5])), 0) + 20 + 2 * excess)
    return np.asarray(tone.clip(0, 255), np.uint8)


def _depth(tone: Bytes, is_light: bool, window_px: float) -> tuple[Tones, Bytes]:
    """How far each pixel stands out from the ground round it, from 0 to 1; and that ground."""
    dark = 255 - tone if is_light else tone
    # Carried on past the edge, so that even a narrow margin is wider than the window.
    reach = min(int(window_px) // 2 + 1, 2 * min(tone.shape))
    ground = shrunk(grown(np.pad(dark, reach, "edge"), window_px), window_px)
    ground = ground[reach:-reach, reach:-reach]
    depth = (ground - dark).astype(np.float32)
    if is_light:
        return depth / 255, 255 - ground
    # Light multiplies paper and ink alike. Near black, the ratio is only noise.
    return depth / np.maximum(ground, 48), ground


def _likeness(marks: Mask, grey: Bytes, ground: Bytes) -> float:
    """How like writing they are. The gaps between strokes are wider, or lie open to the paper."""
    edges = grown(grey, 3) - shrunk(grey, 3)
    seen = edges[marks & ~shrunk(marks, 3)]
    if not seen.size:
        return -math.inf
    # The share of their outline that is an edge in the picture.
    real = (seen > 0.35 * np.quantile(seen, 0.8)).sum() / (seen.size + rim_of(marks).sum())
    width_px = marks.sum() / max(outline_px(marks), 1)
    # A margin lies round a sheet. Round a bold character, paper reaches into the corners.
    sheet = ~_margin(ground, grey[marks], ground[marks])
    paper, ink = np.median(ground[marks]), np.median(grey[marks])
    is_paper = np.abs(grey - paper) < 0.25 * abs(ink - paper)
    unexplained = max(1 - sheet.sum() / _box_area(is_paper), 0)
    return float(12 * real + 2 * math.log((seen.mean() + 1) / width_px) - 18 * unexplained)


def _box_area(mask: Mask) -> float:
    """Of the least rectangle round it, which may be a little askew."""
    ys = np.flatnonzero(mask.any(axis=1))
    if not ys.size:
        return 1.0
    lefts, rights = mask[ys].argmax(axis=1), mask.shape[1] - 1 - mask[ys, ::-1].argmax(axis=1)
    turns = np.exp(1j * np.radians(np.arange(-15, 16)))
    points = np.outer(turns, np.r_[lefts + 1j * ys, rights + 1j * ys])
    return float(((np.ptp(points.real, axis=1) + 1) * (np.ptp(points.imag, axis=1) + 1)).min())


def _otsu(depth: Tones) -> float:
    counts = np.bincount((depth * 255).astype(np.uint8).ravel(), minlength=256) / depth.size
    share, moment = counts.cumsum(), (counts * np.arange(256)).cumsum()
    between = (moment[-1] * share - moment) ** 2 / (share * (1 - share) + 1e-9)
    return (float(np.flatnonzero(between >= between.max() * 0.999).mean()) + 1) / 255
