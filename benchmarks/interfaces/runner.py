"""Times what each line of its input asks for: a program's arguments, or Python source.

It is a small process of its own, because a child's peak memory starts from that of its parent.
"""

import json
import os
import sys
import time


def program(arguments: list[str]) -> dict[str, float]:
    began_s = time.perf_counter()
    quiet = [(os.POSIX_SPAWN_OPEN, 1, "log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)]
    quiet += [(os.POSIX_SPAWN_DUP2, 1, 2)]
    _, status, usage = os.wait4(
        os.posix_spawn(arguments[0], arguments, os.environ, file_actions=quiet), 0
    )
    if status:
        with open("log") as log:  # noqa: PTH123
            sys.exit(f"{' '.join(arguments)[:200]} failed: {log.read()[-2000:]}")
    return {
        "wall_s": time.perf_counter() - began_s,
        "cpu_s": usage.ru_utime + usage.ru_stime,
        "memory_mb": usage.ru_maxrss / 1024,
    }


def python(source: str) -> dict[str, float]:
    names: dict[str, object] = {}
    exec("from glob import glob; from pathlib import Path; from inkd import *", names)
    began_s, began_cpu_s = time.perf_counter(), time.process_time()
    exec(source, names)
    return {"wall_s": time.perf_counter() - began_s, "cpu_s": time.process_time() - began_cpu_s}


for line in sys.stdin:
    folder, os.environ["INKD_STATE_DIR"], job = json.loads(line)
    os.chdir(folder)
    print(json.dumps(python(job) if isinstance(job, str) else program(job)), flush=True)
