"""What a daemon and its children take of the machine. Linux only."""

import contextlib
import mmap
import re
from pathlib import Path

import numpy as np

from tests.children import children_of

_PRESENT_AND_OF_A_FILE = np.uint64(1 << 63 | 1 << 61)


def family(daemon):
    return [Path(f"/proc/{pid}") for pid in (daemon.process.pid, *children_of(daemon, ""))]


def count(daemon, folder):
    return sum(len(list((process / folder).iterdir())) for process in family(daemon))


def loop_cpu_s(daemon):
    return int(Path(f"/proc/{daemon.process.pid}/schedstat").read_text().split()[0]) / 1e9


def memory_mb(daemon):
    """Summed PSS, as on a machine where no other program bears a share of the libraries."""
    parts, file_pages = {}, set()
    for process in family(daemon):
        with contextlib.suppress(OSError, TypeError):  # it has just been killed
            own_kb = re.search(r"Pss_Anon: +(\d+)", (process / "smaps_rollup").read_text())[1]
            names = re.findall(r"inkd\.daemon\.(\w+)", (process / "cmdline").read_text())
            parts[names[-1] if names else "daemon"] = int(own_kb) * 1024 / 1e6
            file_pages.update(_file_pages(process))
    return parts | {"libraries": len(file_pages) * mmap.PAGESIZE / 1e6}


def _file_pages(process):
    with (process / "pagemap").open("rb", buffering=0) as pagemap:
        for mapping in (process / "maps").read_text().splitlines():
            addresses, _, offset, _, inode, *_ = mapping.split()
            if inode != "0":
                low, high = (int(each, 16) // mmap.PAGESIZE for each in addresses.split("-"))
                pagemap.seek(8 * low)
                flags = np.frombuffer(pagemap.read(8 * (high - low)), np.uint64)
                pages = np.flatnonzero(flags & _PRESENT_AND_OF_A_FILE == _PRESENT_AND_OF_A_FILE)
                first = (int(inode) << 32) + int(offset, 16) // mmap.PAGESIZE
                yield from (first + page for page in pages.tolist())
