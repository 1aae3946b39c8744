"""What Tab offers for each kind of value. Nothing here makes state or opens a device."""

import glob
import os
from collections.abc import Callable, Iterable

import click
from click.shell_completion import CompletionItem

from inkd_protocols.errors import InkError

Offer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]

TABLETS = ("evdev:", "hid:", "isdv4:", "wacom4:")
_SERIAL = ("isdv4", "wacom4", "grbl", "ebb", "dobot")


def files(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, "file")]


def _offer(names: Callable[[str], Iterable[str]]) -> Offer:
    """`names` is given what has been typed of the word."""

    def complete(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
        try:
            found = list(names(typed))
        except InkError:  # the command will say what is wrong
            return []
        return [CompletionItem(n) for n in found if n.startswith(typed) and n.isprintable()]

    return complete


def one_of(*names: str) -> Offer:
    return _offer(lambda _: names)


def specs(*kinds: str) -> Offer:
    """A kind that ends with a colon goes on with a device or a path."""
    with_paths = tuple(kind for kind in kinds if kind.endswith(":") and kind != "ros:")
    return _offer(lambda typed: _after_colon(typed) if typed.startswith(with_paths) else kinds)


def _after_colon(typed: str) -> list[str]:
    kind, _, path = typed.partition(":")
    if kind in _SERIAL:
        from serial.tools.list_ports import comports

        plugged = [f"{kind}:{port.device}" for port in sorted(comports())]
    elif kind == "replay":
        plugged = []
    else:
        from inkd_drivers.tablets.discovery import find_tablets

        plugged = [node.spec for each in find_tablets() for node in (*each.pens, *each.hidraws)]
    if found := [spec for spec in dict.fromkeys(plugged) if spec.startswith(typed)]:
        return found
    return [f"{kind}:{each}" for each in paths(path or ("" if kind == "replay" else "/dev/"))]


def paths(typed: str) -> list[str]:
    """For the part of a word that a shell does not complete by itself."""
    found = sorted(glob.glob(f"{glob.escape(typed)}*"))  # noqa: PTH207  (it keeps a typed ./)
    return [each + "/" * os.path.isdir(each) for each in found if each.isprintable()]  # noqa: PTH112


@_offer
def formats(_: str) -> Iterable[str]:
    from inkd.formats.registry import ENCODERS

    return [extension[1:] for extension in ENCODERS]


@_offer
def pictures(_: str) -> Iterable[str]:
    from inkd.pipeline.render import FILMS, PICTURES

    return [extension[1:] for extension in PICTURES + FILMS]


@_offer
def brushes(_: str) -> Iterable[str]:
    from inkd.formats.brush_file import read_brushes

    return read_brushes()


@_offer
def methods(_: str) -> Iterable[str]:
    from inkd.glyphs.skeleton import METHODS

    return METHODS


@_offer
def papers(_: str) -> Iterable[str]:
    from inkd.motion.layout import PAPERS_MM

    return [name + turn for name in PAPERS_MM for turn in ("", "-portrait")]


@_offer
def alignments(_: str) -> Iterable[str]:
    from inkd.motion.layout import ALIGNMENTS

    return ALIGNMENTS


def styles(context: click.Context, option: click.Parameter, typed: str) -> list[CompletionItem]:
    from inkd.pipeline.restyling import restyler_of

    return _offer(lambda _: restyler_of(context.params.get("model")).styles)(context, option, typed)


@_offer
def writers(_: str) -> Iterable[str]:
    from inkd.store.writers import Writers

    return [writer.name for writer in Writers().all()]


@_offer
def own_hands(_: str) -> Iterable[str]:
    from inkd.store.enrolments import Enrolments

    return [hand.name for hand in Enrolments().all()]


@_offer
def hands(_: str) -> Iterable[str]:
    from inkd.pipeline.authorship import Hands

    return [hand.pinyin or hand.name for hand in Hands().listed()]


def _page_ids(_: str = "") -> list[str]:
    from inkd.store.journal import journal_path, open_journal

    if not journal_path().exists():
        return []
    with open_journal() as journal:
        return list(journal.numbers())


pages = _offer(_page_ids)


def works(context: click.Context, argument: click.Parameter, typed: str) -> list[CompletionItem]:
    """For `inkd plot`."""
    kept = _offer(lambda _: [f"page:{page}" for page in _page_ids()])
    return (kept if typed.startswith("page:") else files)(context, argument, typed)
