"""One program, programs/table, in every runtime that has a census."""

import contextlib
import os
import subprocess
from pathlib import Path

from example_scheme import SCHEME
from ghc_harness import build
from harness import PREFIX, ROOT, need_program

TABLE = Path(__file__).parent / "programs/table"
OURS = PREFIX / "lib/heapcensus"


def lua():
    modules = f"LUA_CPATH={PREFIX}/lib/lua/5.4/?.so"
    return [modules, need_program("lua5.4"), "-lheapcensus", TABLE / "table.lua"]


def guile():
    return [
        f"GUILE_LOAD_PATH={OURS}/guile/preload",
        f"XDG_CACHE_HOME={ROOT}/.build/guile-cache",
        need_program("guile"),
        TABLE / "table.scm",
    ]


def python():
    startup = f"PYTHONPATH={OURS}/python/heapcensus/startup"
    return [startup, need_program("/usr/bin/python3"), TABLE / "table.py"]


def scheme():
    return [SCHEME, TABLE / "table.scm"]


def ghc():
    return [build(TABLE / "Table.hs", "-threaded").path]


RUNTIMES = [lua, guile, python, scheme, ghc]


def table_command(runtime, *arguments):
    return ["env", *map(str, runtime()), *arguments]


@contextlib.contextmanager
def ready_table(command, folder, options, entries, rounds):
    """Gives the program's Popen once its work is done. It then waits, until the
    block ends. With `options` it records to run.census."""
    environment = {k: v for k, v in os.environ.items() if k != "HEAPCENSUS"}
    if options is not None:
        environment["HEAPCENSUS"] = f"out=run.census,{options}"
    with open(folder / "stderr", "w") as errors, subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
    ) as program:
        try:
            print(entries, rounds, file=program.stdin, flush=True)
            assert program.stdout.readline() == "ready\n"
            yield program
            if program.poll() is None:
                assert program.communicate(timeout=300)[0] == f"{entries}\n"
                assert program.returncode == 0
        finally:
            program.kill()
