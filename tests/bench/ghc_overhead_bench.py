"""A whole run of a Haskell program with a 400 MB live heap, with and without a
profiler.

The program builds a large map and then serves requests from it, long enough for
the budget to pay for forced collections. One -O binary runs unprofiled, with
HEAPCENSUS at its default options, and under GHC's own `+RTS -hi` at its default
interval (-hT if the only GHC is 9.0). The first two take turns, and each figure
is the best wall time of three. GHC's profiler is so slow that it gets one run,
which is stopped at five times the unprofiled time.
"""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

from measure import HEAPCENSUS, ROOT, cost, report, scratch, with_ghc

ARGUMENTS = ["3350000", "7000000"]
ROUNDS = 3
LONGEST_RATIO = 5
TIMED_OUT = 124
BESIDE_GHC = with_ghc("9.6")


def output(*command, **options):
    return subprocess.check_output(
        [str(word) for word in command], text=True, **options
    )


def build(folder):
    shutil.copy2(Path(__file__).with_name("ghc_overhead") / "Server.hs", folder)
    output(*BESIDE_GHC, HEAPCENSUS, "ghc", "-O", "-rtsopts", "Server.hs", cwd=folder)
    return [folder / "Server", *ARGUMENTS]


def describe(profile):
    summary = json.loads(output(HEAPCENSUS, "info", profile, "--json"))
    heap = next(series for series in summary["series"] if series["name"] == "heap")
    peak = heap["values"][0]["peak"]
    return f"{summary['runtime']}, {heap['frames']} frames, peak {peak / 1e6:.0f} MB"


def time_ghc_profiler(program, folder, limit):
    """Gives the flag, the seconds taken and whether the run was stopped."""
    version = output(*BESIDE_GHC, "ghc", "--numeric-version", cwd=ROOT)
    flag = "-hT" if version.startswith("9.0.") else "-hi"
    start = time.perf_counter()
    # The limit is set beside the program, where it can end it.
    line = [*BESIDE_GHC, "timeout", f"{limit:.1f}", *program, "+RTS", flag]
    try:
        output(*line, cwd=folder)
    except subprocess.CalledProcessError as failure:
        if failure.returncode != TIMED_OUT:
            raise
        return flag, limit, True
    return flag, time.perf_counter() - start, False


def main():
    os.environ.pop("HEAPCENSUS", None)
    folder = scratch("ghc_overhead")
    program = build(folder)
    profile = folder / "run.census"
    plain, recorded = [], []
    for _ in range(ROUNDS):
        plain.append(cost(*BESIDE_GHC, *program, cwd=folder).wall)
        recording = {"HEAPCENSUS": f"out={profile}"}
        recorded.append(cost(*BESIDE_GHC, *program, cwd=folder, env=recording).wall)
    report(
        "Whole run, 400 MB live, default options / unprofiled",
        min(recorded) / min(plain),
        at_most=1.10,
        detail=f"{min(recorded):.2f} s / {min(plain):.2f} s; {describe(profile)}",
    )
    limit = LONGEST_RATIO * min(plain)
    flag, seconds, stopped = time_ghc_profiler(program, folder, limit)
    report(
        f"Whole run, 400 MB live, +RTS {flag} / unprofiled",
        seconds / min(plain),
        detail=f"{'stopped at ' if stopped else ''}{seconds:.2f} s",
    )


if __name__ == "__main__":
    main()
