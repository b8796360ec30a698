"""One census of a GHC heap, beside GHC's own -hi census at the same collection.

Wall time inside the pause; the median over 7 collections, or 15 for the session.
Ours is the walk and hcen_end, finding the blocks included.
GHC's writes its .hp sample; ours is written after the pause. The floor reads one
word from each cache line of the same blocks, in address order.
HEAPCENSUS_BENCH_GHC picks the version (default 9.10).
"""

import json
import os
import shutil
import subprocess
from collections import namedtuple
from pathlib import Path
from statistics import median

from measure import HEAPCENSUS, ROOT, report, scratch, with_ghc

VERSION = os.environ.get("HEAPCENSUS_BENCH_GHC", "9.10")
SOURCES = Path(__file__).parent / "census"
FOLDER = scratch(f"census-{VERSION}")
WRAPPED = [
    "scheduleFinalizers",
    "hcen_monitor_settled",
    "hcen_ghc_walk_heap",
    "hcen_end",
]
Times = namedtuple("Times", "ghc ours floor closures bands")


def beside_ghc(*command):
    line = [*with_ghc(VERSION), *command]
    return subprocess.check_output(line, cwd=FOLDER, text=True)


def build(name, *flags):
    beside_ghc(
        *[HEAPCENSUS, "ghc", "-O", "-rtsopts", *flags, f"{name}.hs", "stopwatch.c"],
        *["-optc-O2", f"-I{ROOT}", f"-I{ROOT}/include", "-outputdir", f"{name}.out"],
        "-optl-Wl," + ",".join(f"--wrap={function}" for function in WRAPPED),
    )


def censuses(name, *arguments, threads=1):
    output = beside_ghc(
        *["env", f"HEAPCENSUS=out=run.census,interval=1h,threads={threads}"],
        *[f"./{name}", *arguments, "+RTS", "-hi", "--no-automatic-heap-samples"],
    )
    columns = zip(*(map(int, line.split()) for line in output.splitlines()))
    top = [HEAPCENSUS, "top", FOLDER / "run.census", "--by", "id", "--json"]
    peak = json.loads(subprocess.check_output(top))
    closures = peak["total"]["objects"]
    each = (median(column) / closures for column in columns)
    return Times(*each, closures, len(peak["rows"]))


def against_ghc(what, times, target):
    report(
        f"census of {what}, speed against -hi",
        times.ghc / times.ours,
        at_least=target,
        detail=f"{times.ours:.2f} and {times.ghc:.2f} ns a closure; "
        f"{times.closures / 1e6:.1f} million in {times.bands} bands, GHC {VERSION}",
    )


shutil.copytree(SOURCES, FOLDER, dirs_exist_ok=True)
for program in FOLDER.glob("*.hs"):
    program.with_suffix("").unlink(missing_ok=True)

build("Heap")
alone = censuses("Heap")
against_ghc("maps, lists and thunks", alone, 4)
report(
    "the same, time against reading each cache line",
    alone.ours / alone.floor,
    at_most=1.75,
    detail=f"floor {alone.floor:.2f} ns a closure",
)
together = censuses("Heap", threads=2)
report("the same, two threads against one", alone.ours / together.ours, at_least=1.6)

build("Session", "-package", "ghc")
libdir = beside_ghc("ghc", "--print-libdir").strip()
compiling = ["-O", "-v0", "-package", "ghc", "-fforce-recomp", "-no-link"]
session = censuses("Session", libdir, *compiling, "-outputdir=loaded", "Session.hs")
against_ghc("a GHC API session", session, 3)
