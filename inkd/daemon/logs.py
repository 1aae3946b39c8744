"""Log lines: one for each event, with journald's priorities, and never ink or a token."""

import atexit
import logging
import os
import queue
import re
import sys
import threading
import time
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

# From one place in the code; the rest of them are counted.
LINES_PER_SPELL, SPELL_S = 20, 60.0
MAX_LINE = 1000
MAX_WAITING = 256
FRAMES_SHOWN = 8
FLUSH_S = 1.0

_PRIORITIES = {logging.CRITICAL: 2, logging.ERROR: 3, logging.WARNING: 4, logging.INFO: 6}
# By name, to spare the neatening process the import.
_BAD_REQUESTS = "aiohttp.http_exceptions"
_SECRETS = re.compile(r"(token=|bearer |://[^/\s:@]*:(?=\S*@))[^\s&@]+", re.IGNORECASE)


def is_journal(stream: TextIO) -> bool:
    """The variable alone is not enough, since a desktop's terminals inherit it: systemd.exec(5)."""
    if "JOURNAL_STREAM" not in os.environ:
        return False
    about = os.fstat(stream.fileno())
    return os.environ["JOURNAL_STREAM"] == f"{about.st_dev}:{about.st_ino}"


def log_to_stderr() -> None:
    logging.basicConfig(level=logging.INFO, handlers=[_Lines(sys.stderr)])
    logging.captureWarnings(True)
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    sys.excepthook = lambda *failure: logging.critical("Stopped by a fault", exc_info=failure)


def _is_our_fault(record: logging.LogRecord) -> bool:
    """A malformed request has had its answer. Any browser that tries https:// first sends one."""
    return not (record.exc_info and type(record.exc_info[1]).__module__ == _BAD_REQUESTS)


@dataclass(slots=True)
class _Spell:
    began_s: float
    lines: int = 0


class _Lines(logging.Handler):
    """Writes from a thread of its own, so that a stalled reader does not hold up the pen."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self._descriptor = stream.fileno()
        self._is_journal, self._is_terminal = is_journal(stream), stream.isatty()
        self._spells: dict[tuple[str, int], _Spell] = {}
        self._waiting: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()
        atexit.register(self._finish)

    def emit(self, record: logging.LogRecord) -> None:
        place, now_s, note = (record.pathname, record.lineno), time.monotonic(), ""
        spell = self._spells.setdefault(place, _Spell(now_s))
        if now_s - spell.began_s > SPELL_S:
            if spell.lines > LINES_PER_SPELL:
                note = f" ({spell.lines - LINES_PER_SPELL} more like this were left out)"
            spell.began_s, spell.lines = now_s, 0
        spell.lines += 1
        if spell.lines == LINES_PER_SPELL:
            note = " (more like this are left out for a minute)"
        if spell.lines <= LINES_PER_SPELL and self._waiting.qsize() < MAX_WAITING:
            self._waiting.put(f"{self._prefix(record)}{_text(record)}{note}\n")

    def _prefix(self, record: logging.LogRecord) -> str:
        if self._is_journal:
            return f"<{_PRIORITIES.get(record.levelno, 7)}>"
        return "inkd: " if self._is_terminal else time.strftime("%Y-%m-%dT%H:%M:%S%z inkd: ")

    def _write(self) -> None:
        for line in iter(self._waiting.get, ""):
            try:
                os.write(self._descriptor, line.encode())
            except OSError:
                continue  # a full disk, or no reader: there is nowhere to say so

    def _finish(self) -> None:
        self._waiting.put("")
        self._writer.join(FLUSH_S)


def _text(record: logging.LogRecord) -> str:
    text = record.getMessage()
    if record.name == "asyncio":  # which goes on to quote a callback's arguments
        text = re.split(r"[(\n]", text)[0]
    if record.exc_info and record.exc_info[1]:
        text += f": {_fault(record.exc_info[1])}"
    text = _SECRETS.sub(r"\1…", " ".join(text.split()))[:MAX_LINE]
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _fault(error: BaseException) -> str:
    """Its kind and place. Its own words may quote the values at hand, which are ink."""
    if isinstance(error, BaseExceptionGroup):
        return _fault(error.exceptions[0])
    frames = reversed(traceback.extract_tb(error.__traceback__, -FRAMES_SHOWN))
    places = " < ".join(f"{Path(f.filename).name}:{f.lineno} {f.name}" for f in frames)
    cause = f" ({os.strerror(error.errno)})" if isinstance(error, OSError) and error.errno else ""
    return f"{type(error).__name__}{cause}. Traceback: {places}"
