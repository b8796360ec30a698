"""A holder trace of a GHC heap, beside a major collection and GHC's own -hr.

The heaps are those of the census benchmark, each of which is collected several
times once it is built. Every figure is the mean wall time over those. The
collection is timed by +RTS -S with recording off, because the runtime books our
pause as its own. -hr needs a -prof build, whose closures are larger.
HEAPCENSUS_BENCH_GHC picks the version (default 9.10).
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from statistics import mean

from measure import HEAPCENSUS, report, scratch, with_ghc

VERSION = os.environ.get("HEAPCENSUS_BENCH_GHC", "9.10")
FOLDER = scratch(f"holders-{VERSION}")
ONLY_WHEN_ASKED = "--no-automatic-heap-samples"


def output(*command):
    line = [*with_ghc(VERSION), *command]
    return subprocess.check_output(line, cwd=FOLDER, text=True)


def build(name, *flags, compiler=(HEAPCENSUS, "ghc")):
    program = name + ("-prof" if "-prof" in flags else "")
    (FOLDER / program).unlink(missing_ok=True)
    shutil.copy2(Path(__file__).with_name("census") / f"{name}.hs", FOLDER)
    places = ["-outputdir", f"{program}.out", "-o", program]
    output(*compiler, "-O", "-rtsopts", *flags, *places, f"{name}.hs")
    return f"./{program}"


def traces(*program):
    """Gives their number, their mean seconds and the closures reached."""
    options = "HEAPCENSUS=out=run.census,interval=1h,holders=on"
    output("env", options, *program, "+RTS", "-hT", ONLY_WHEN_ASKED)
    summary = json.loads(output(HEAPCENSUS, "info", "run.census", "--json"))
    [series] = [each for each in summary["series"] if each["name"] == "holders"]
    assert series["flagged_frames"] == 0, series
    count = series["frames"]
    return count, series["cost"] / count, series["values"][1]["peak"]


def collection_seconds(count, *program):
    output(*program, "+RTS", "-Scollections")
    lines = (FOLDER / "collections").read_text().splitlines()
    majors = [float(line.split()[4]) for line in lines if "(Gen:  1)" in line]
    # The very last is the one at exit.
    return mean(majors[-count - 1 : -1])


def retainer_profile_seconds(count, program):
    output(program, "+RTS", "-hr", ONLY_WHEN_ASKED, "-ssummary")
    elapsed = re.search(r"RP +time.*\( *([\d.]+)s", (FOLDER / "summary").read_text())
    return float(elapsed[1]) / count


def compare(what, *program):
    count, trace, closures = traces(*program)
    collection = collection_seconds(count, *program)
    report(
        f"holder trace of {what}, time against a major collection",
        trace / collection,
        at_most=2,
        detail=f"{trace / closures * 1e9:.1f} and {collection / closures * 1e9:.1f} "
        f"ns a closure; {closures / 1e6:.1f} million, GHC {VERSION}",
    )
    return count, trace, collection


def main():
    os.environ.pop("HEAPCENSUS", None)
    count, trace, collection = compare("maps, lists and thunks", build("Heap"))
    profiled = build("Heap", "-prof", compiler=["ghc"])
    retainers = retainer_profile_seconds(count, profiled)
    report(
        "GHC's -hr of the same, time against that collection",
        retainers / collection,
        detail=f"{retainers / trace:.1f} times as long as our trace",
    )
    libdir = output("ghc", "--print-libdir").strip()
    compiling = ["-O", "-v0", "-package=ghc", "-fforce-recomp", "-no-link"]
    session = [build("Session", "-package=ghc"), libdir, *compiling]
    compare("a GHC API session", *session, "-outputdir=loaded", "Session.hs")


if __name__ == "__main__":
    main()
