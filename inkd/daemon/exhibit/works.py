"""The folder of works that an idle exhibit replays: page by page, in the order of their names."""

import asyncio
import glob
import logging
from pathlib import Path

import numpy as np

from inkd.daemon.children import conversation
from inkd.formats.registry import DECODERS
from inkd_protocols.ink import SAMPLE_COLUMNS, Ink, InkError, Stroke

LOOK_AGAIN_S = 1.0

log = logging.getLogger(__name__)

_Version = tuple[int, int]  # a file's time of change, and its size


class Works:
    def __init__(self, folder: Path, page_mm: tuple[float, float]) -> None:
        self._folder = folder
        self._page_mm = page_mm
        self._name, self._page = "", 0  # what was shown last
        self._has_more_pages = False
        self._bad: dict[str, _Version] = {}
        self._was_empty = False

    async def next_page(self) -> Ink:
        """Waits for as long as there is nothing to show."""
        while True:
            files = await asyncio.to_thread(_ink_files, self._folder)
            self._bad = dict(self._bad.items() & files.items())
            names = sorted(files.keys() - self._bad.keys())
            if not names:
                if not self._was_empty:
                    log.warning("There is no work to show in %s", self._folder)
                self._was_empty = True
                await asyncio.sleep(LOOK_AGAIN_S)
                continue
            self._was_empty = False
            if self._has_more_pages and self._name in names:
                name, page = self._name, self._page + 1
            else:
                name, page = next((name for name in names if name > self._name), names[0]), 0
            try:
                ink, self._has_more_pages = await self._read(self._folder / name, page)
            except InkError as error:
                log.warning("Skipping a work: %s", error)
                self._bad[name] = files[name]
            else:
                self._name, self._page = name, page
                return ink

    async def _read(self, path: Path, page: int) -> tuple[Ink, bool]:
        """In a process: a thread would hold the GIL, and could not be stopped for a visitor."""
        async with conversation("inkd.daemon.exhibit.child") as child:
            try:
                answer = await child.ask((bytes(path), page, self._page_mm))
            except EOFError:
                raise InkError(f"{path}: its reader ended") from None
        if "refusal" in answer:
            raise InkError(answer["refusal"].decode())
        ink = [Stroke(np.frombuffer(s).reshape(-1, SAMPLE_COLUMNS)) for s in answer["strokes"]]
        return ink, answer["has_more"]


def _ink_files(folder: Path) -> dict[str, _Version]:
    files = {}
    # Not Path.glob, which raises if a drive is pulled out.
    for name in glob.glob("*", root_dir=folder):  # noqa: PTH207
        path = folder / name
        try:
            if Path(name.lower().removesuffix(".gz")).suffix in DECODERS and path.is_file():
                about = path.stat()
                files[name] = about.st_mtime_ns, about.st_size
        except OSError:
            continue  # it went as we looked
    return files
