"""The known ways for token means to go wrong, each measured. Levelling is off."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

import inkd
from benchmarks.contacts import Contacts
from benchmarks.labelled import Page, character_page, glyph_of, word_page
from benchmarks.scores import held_out
from inkd_protocols.ink import Ink, Stroke
from tests.ink_makers import dense, shape_error_mm, transformed

# Letters whose capital has the same shape.
TWO_SIZED = "cosuvwxz"
# Words written before this many are not counted: there is little to match them with yet.
WARM_UP_WORDS = 60

Results = list[tuple[Page, Ink]]


def measure(shared: Path, quick: bool = False) -> dict[str, object]:
    words = [word_page(file) for file in held_out(shared, "imadoc")[: 2 if quick else None]]
    letters = [character_page(file) for file in held_out(shared, "digilets")[: 2 if quick else 20]]
    figures: dict[str, object] = {}
    for name, treat in (("token_means", neatened), ("plain_blur", blurred)):
        joined, printed = treated(words, treat), treated(letters, treat)
        figures[name] = {
            "words": contacts(joined),
            "characters": contacts(printed),
            "case_confusion": case_confusion(printed),
            "first_appearance": first_appearance(joined),
        }
    return figures


def neatened(ink: Ink) -> Ink:
    return inkd.neaten(ink, level=0)


def blurred(ink: Ink) -> Ink:
    """A plain Gaussian of one sample, mirrored through the ends so that they stay."""
    result, margin = [], 4
    for stroke in ink:
        samples = stroke.samples.copy()
        padded = np.pad(samples[:, :2], ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
        samples[:, :2] = gaussian_filter1d(padded, 1.0, axis=0)[margin:-margin]
        result.append(Stroke(samples))
    return result


def treated(pages: list[Page], treat: Callable[[Ink], Ink]) -> Results:
    return [(page, treat(page.ink)) for page in pages]


def contacts(results: Results) -> dict[str, object]:
    counts = Contacts()
    for page, neat in results:
        counts.add(page, neat)
    return counts.figures()


def case_confusion(results: Results) -> dict[str, object]:
    """A letter reads as a capital if it is taller than midway between the writer's two sizes."""
    rows = []
    for page, neat in results:
        for letter in TWO_SIZED:
            items = [item for item in page.items if item.label.lower() == letter]
            signs = np.array([1 if item.label.isupper() else -1 for item in items])
            old, new = (
                np.log([np.ptp(np.concatenate(glyph_of(item, ink)).imag) for item in items])
                for ink in (page.ink, neat)
            )
            midway = (np.median(old[signs > 0]) + np.median(old[signs < 0])) / 2
            rows += zip(signs * (old - midway), signs * (new - midway), strict=True)
    before, after = np.transpose(rows)
    return {
        "letters": len(rows),
        "newly_wrong": int(((before > 0) & (after <= 0)).sum()),
        "newly_right": int(((before <= 0) & (after > 0)).sum()),
        "size_contrast_kept": round(float(after.mean() / before.mean()), 3),
    }


def first_appearance(results: Results) -> dict[str, object]:
    """How much nearer a word's first instance comes to its later ones, which are yet unseen."""
    errors_mm = []
    for page, neat in results:
        instances = defaultdict(list)
        for number, item in enumerate(page.items):
            instances[item.label].append((number, item))
        for (number, first), *later in instances.values():
            if later and number >= WARM_UP_WORDS:
                old, new = ([ink[n] for n in first.strokes] for ink in (page.ink, neat))
                others = [[page.ink[n] for n in item.strokes] for _, item in later[:3]]
                errors_mm.append([_error_at_size(own, others, _radius(old)) for own in (old, new)])
    before, after = np.mean(errors_mm, axis=0)
    return {"words": len(errors_mm), "gain": round(float(1 - after / before), 4)}


def _radius(word: Ink) -> float:
    return float(np.hypot(*dense(word).std(axis=0)))


def _error_at_size(word: Ink, others: list[Ink], radius_mm: float) -> float:
    """At the raw word's size, so that shrinking wins nothing."""
    word = transformed(word, scale=radius_mm / _radius(word))
    return float(np.mean([shape_error_mm(word, other) for other in others]))
