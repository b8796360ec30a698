"""A holder trace of a GHC heap, beside a major collection and GHC's own -hr.

The heaps are those of the census benchmark, each of which is collected several
times once it is built. Every figure is the mean wall time over those. A trace
includes its second pass, which measures what is shared. The collection is timed
by +RTS -S with recording off, because the runtime books our pause as its own.
-hr needs a -prof build, whose closures are larger.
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
WITH_PROFILING_LIBRARIES = "9.2"
ONLY_WHEN_ASKED = "--no-automatic-heap-samples"


class Bench:
    def __init__(self, version):
        self.version = version
        self.folder = scratch(f"holders-{version}")

    def output(self, *command):
        line = [*with_ghc(self.version), *command]
        return subprocess.check_output(line, cwd=self.folder, text=True)

    def build(self, name, *flags, compiler=(HEAPCENSUS, "ghc")):
        program = name + ("-prof" if "-prof" in flags else "")
        (self.folder / program).unlink(missing_ok=True)
        shutil.copy2(Path(__file__).with_name("census") / f"{name}.hs", self.folder)
        places = ["-outputdir", f"{program}.out", "-o", program]
        self.output(*compiler, "-O", "-rtsopts", *flags, *places, f"{name}.hs")
        return f"./{program}"

    def traces(self, *program):
        """Gives their number, their mean seconds and the closures reached."""
        (self.folder / "run.census").unlink(missing_ok=True)
        options = "HEAPCENSUS=out=run.census,periodic=off,snapshots=off,holders=on"
        self.output("env", options, *program, "+RTS", "-hT", ONLY_WHEN_ASKED)
        summary = json.loads(self.output(HEAPCENSUS, "info", "run.census", "--json"))
        [series] = [each for each in summary["series"] if each["name"] == "holders"]
        assert series["flagged_frames"] == 0, series
        count = series["frames"]
        return count, series["cost"] / count, series["values"][1]["peak"]

    def collection_seconds(self, count, *program):
        self.output(*program, "+RTS", "-Scollections")
        lines = (self.folder / "collections").read_text().splitlines()
        majors = [float(line.split()[4]) for line in lines if "(Gen:  1)" in line]
        # The very last is the one at exit.
        return mean(majors[-count - 1 : -1])

    def compare(self, what, *program):
        count, trace, closures = self.traces(*program)
        collection = self.collection_seconds(count, *program)
        each = [seconds / closures * 1e9 for seconds in (trace, collection)]
        report(
            f"holder trace of {what}, time against a major collection",
            trace / collection,
            at_most=2,
            detail=f"{each[0]:.1f} and {each[1]:.1f} ns a closure; "
            f"{closures / 1e6:.1f} million, GHC {self.version}",
        )

    def compare_with_retainer_profile(self):
        count, trace, _ = self.traces(self.build("Heap"))
        profiled = self.build("Heap", "-prof", compiler=["ghc"])
        self.output(profiled, "+RTS", "-hr", ONLY_WHEN_ASKED, "-ssummary")
        summary = (self.folder / "summary").read_text()
        elapsed = float(re.search(r"RP +time.*\( *([\d.]+)s", summary)[1])
        report(
            "GHC's -hr of the first heap, time against our trace",
            elapsed / count / trace,
            detail=f"GHC {self.version}",
        )


def main():
    os.environ.pop("HEAPCENSUS", None)
    bench = Bench(VERSION)
    bench.compare("maps, lists and thunks", bench.build("Heap"))
    libdir = bench.output("ghc", "--print-libdir").strip()
    compiling = ["-O", "-v0", "-package=ghc", "-fforce-recomp", "-no-link"]
    session = [bench.build("Session", "-package=ghc"), libdir, *compiling]
    bench.compare("a GHC API session", *session, "-outputdir=loaded", "Session.hs")
    Bench(WITH_PROFILING_LIBRARIES).compare_with_retainer_profile()


if __name__ == "__main__":
    main()
