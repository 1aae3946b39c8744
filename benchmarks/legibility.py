"""Whether any character comes to read as another, and whether this check would notice."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import inkd
from benchmarks.extenders import CLEAR, find_landmarks, reaches
from benchmarks.labelled import Page, at_own_times, characters, glyph_of, word_page, writer_of
from benchmarks.reader import Reader, Reading
from benchmarks.scores import held_out
from benchmarks.typesetting import X_HEIGHT_MM, ZONES, Paragraph, make_font, set_paragraph
from inkd_protocols.ink import Ink, Stroke, Y

Treatment = Callable[[Page], Ink]

GALLERY_INSTANCES = 2  # of five; these never appear on the page
# A reading is clear when it beats its rival by this much; closer ones flip at a touch.
CLEAR_MARGIN = 0.03
# In x-heights: half the way from one height class to the next.
CLASS_CHANGE = 0.375
REALLY_MOVED = 0.5
WORST_NAMED = 10
# Characters that carry a formula's meaning, and the letters that they are taken for.
MATHS = {label for label in ZONES if not label.isalpha()} | set("xzl")


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    printed = held_out(shared, "digilets")[: 2 if quick else 20]
    joined = held_out(shared, "imadoc")[: 2 if quick else None]
    return check(printed, joined) | {"harmful_controls": harmful_controls(printed[:4], joined[:4])}


def harmful_controls(digilets: list[Path], imadoc: list[Path]) -> dict[str, object]:
    controls = {
        "tops_forced_to_x_line": partial(_misplaced, labels="bdfhkl", bottom=0, top=1),
        "digits_sunk": partial(_misplaced, labels="0123456789", bottom=-0.75, top=1),
        "digits_shrunk": partial(_misplaced, labels="0123456789", bottom=0, top=1),
        "capitals_shrunk": partial(_misplaced, labels="COSVWZ", bottom=0, top=1),
        "times_as_x": partial(_misplaced, labels="×", bottom=0, top=1),
        "minus_dropped": partial(_misplaced, labels="-", bottom=0, top=0.05),
        "points_raised": partial(_misplaced, labels=".", bottom=0.7, top=0.78),
        "exponents_dropped": partial(
            _misplaced, labels=[label for label in ZONES if "^" in label], bottom=0, top=1
        ),
    }
    figures = {name: read_characters(digilets, harm) for name, harm in controls.items()}
    return figures | {"extenders_clipped": measure_extenders(imadoc, _clipped)}


def check(digilets: list[Path], imadoc: list[Path], **settings: float) -> dict[str, object]:
    """Runs `inkd.neaten` with these settings on these writers."""

    def neatened(page: Page) -> Ink:
        return inkd.neaten(page.ink, **settings)

    return {
        "characters": read_characters(digilets, neatened) if digilets else None,
        "words": measure_extenders(imadoc, neatened) if imadoc else None,
    }


def paragraph_of(file: Path) -> tuple[Paragraph, Reader]:
    rng = np.random.default_rng(list(file.name.encode()))
    font = make_font(characters(file), rng)
    gallery = {label: own[:GALLERY_INSTANCES] for label, own in font.items()}
    written = {label: own[GALLERY_INSTANCES:] for label, own in font.items()}
    return set_paragraph(writer_of(file), written, rng), Reader(gallery)


def read_characters(files: list[Path], treat: Treatment) -> dict[str, object]:
    rows: list[tuple[str, str, Reading, Reading]] = []
    moves: list[float] = []
    for file in files:
        paragraph, reader = paragraph_of(file)
        page = paragraph.page
        neat = treat(page)
        labels = [item.label for item in page.items]
        before, after = reader.read(paragraph, page.ink), reader.read(paragraph, neat)
        for number, row in enumerate(zip(labels, before, after, strict=True)):
            context = "".join(labels[max(number - 3, 0) : number + 4])
            rows.append((f"{page.writer} #{number} in {context}", *row))
        moves += _moves(page.ink, neat, X_HEIGHT_MM)

    misread = [row for row in rows if row[2].margin > 0 >= row[3].margin]
    cured = [row for row in rows if row[2].margin <= 0 < row[3].margin]
    reclassed = [row for row in rows if _further_from_its_zone(*row[1:]) > CLASS_CHANGE]
    misread.sort(key=lambda row: -_clearness(*row[2:]))
    reclassed.sort(key=lambda row: -_further_from_its_zone(*row[1:]))
    confusions = Counter(f"{label} as {new.label}" for _, label, _, new in misread)
    return {
        "characters": len(rows),
        "right_before": round(float(np.mean([old.margin > 0 for _, _, old, _ in rows])), 4),
        "right_after": round(float(np.mean([new.margin > 0 for *_, new in rows])), 4),
        "newly_misread": len(misread),
        "newly_right": len(cured),
        "clearly_misread": sum(_clearness(*row[2:]) > CLEAR_MARGIN for row in misread),
        "clearly_right": sum(_clearness(*row[2:]) > CLEAR_MARGIN for row in cured),
        "height_class_changed": len(reclassed),
        "maths": {
            "characters": sum(row[1] in MATHS for row in rows),
            "clearly_misread": sum(
                row[1] in MATHS and _clearness(*row[2:]) > CLEAR_MARGIN for row in misread
            ),
            "height_class_changed": sum(row[1] in MATHS for row in reclassed),
        },
        "strokes_really_moved": _share_really_moved(moves),
        "confusions": dict(confusions.most_common(WORST_NAMED)),
        "worst_misread": [
            f"{label} as {new.label}: {place}" for place, label, _, new in misread[:WORST_NAMED]
        ],
        "worst_heights": [
            f"{label} from {_span(old)} to {_span(new)}: {place}"
            for place, label, old, new in reclassed[:WORST_NAMED]
        ],
    }


def measure_extenders(files: list[Path], treat: Treatment) -> dict[str, object]:
    """An extender is lost when it keeps under half of its reach and is no longer clear."""
    rows: dict[str, list[tuple[float, float, str]]] = {"ascenders": [], "descenders": []}
    moves: list[float] = []
    for page in map(word_page, files):
        neat, x_heights_mm = at_own_times(page.ink, treat(page)), []
        for number, item in enumerate(page.items):
            raw = glyph_of(item, page.ink)
            if (marks := find_landmarks(item.label, raw)) is None:
                continue
            *before, x_height_mm = reaches(marks, raw)
            *after, _ = reaches(marks, glyph_of(item, neat))
            x_heights_mm.append(x_height_mm)
            name = f"{page.writer} #{number} {item.label}"
            for own, olds, news in zip(rows.values(), before, after, strict=True):
                own += [(a, b, name) for a, b in zip(olds, news, strict=True) if a >= CLEAR]
        moves += _moves(page.ink, neat, float(np.median(x_heights_mm)))
    figures = {name: _extender_figures(own) for name, own in rows.items()}
    return {**figures, "strokes_really_moved": _share_really_moved(moves)}


def _extender_figures(rows: list[tuple[float, float, str]]) -> dict[str, object]:
    lost = [(old, new, name) for old, new, name in rows if new < min(old / 2, CLEAR)]
    lost.sort(key=lambda row: row[1] / row[0])
    p1, p50 = np.percentile([new / old for old, new, _ in rows], [1, 50]).round(2)
    return {
        "count": len(rows),
        "lost": len(lost),
        "reach_kept": {"p1": p1, "p50": p50},
        "worst": [f"{name}: {old:.2f} to {new:.2f}" for old, new, name in lost[:WORST_NAMED]],
    }


def _clearness(old: Reading, new: Reading) -> float:
    return float(min(abs(old.margin), abs(new.margin)))


def _further_from_its_zone(label: str, old: Reading, new: Reading) -> float:
    errors = np.abs(np.array([old.zone, new.zone]) - ZONES[label])
    return float((errors[1] - errors[0]).max())


def _span(reading: Reading) -> str:
    return f"{reading.zone.bottom:.2f}..{reading.zone.top:.2f}"


def _moves(raw: Ink, neat: Ink, x_height_mm: float) -> list[float]:
    return [
        float(np.hypot(*(new.samples - old.samples)[:, :2].mean(0))) / x_height_mm
        for old, new in zip(raw, at_own_times(raw, neat), strict=True)
    ]


def _share_really_moved(moves: list[float]) -> float:
    return round(float(np.mean(np.array(moves) > REALLY_MOVED)), 3)


def _misplaced(page: Page, labels: Sequence[str], bottom: float, top: float) -> Ink:
    """A harmful control: these characters are put in another zone."""
    ink = [Stroke(stroke.samples.copy()) for stroke in page.ink]
    for item in page.items:
        if item.label in list(labels):
            zone = ZONES[item.label]
            foot_mm = np.concatenate(glyph_of(item, ink)).imag.max()
            squeeze = (top - bottom) / (zone.top - zone.bottom)
            for number in item.strokes:
                y = ink[number].samples[:, Y]
                y[:] = foot_mm + (zone.bottom - bottom) * X_HEIGHT_MM + squeeze * (y - foot_mm)
    return ink


def _clipped(page: Page) -> Ink:
    """A harmful control: each word's highest and lowest ink is pressed toward its middle."""
    ink = [Stroke(stroke.samples.copy()) for stroke in page.ink]
    for item in page.items:
        limits_mm = np.percentile(np.concatenate(glyph_of(item, ink)).imag, [20, 85])
        for number in item.strokes:
            y = ink[number].samples[:, Y]
            y[:] = 0.2 * y + 0.8 * y.clip(*limits_mm)
    return ink
