"""What the budget and the series `process` cost, in every runtime.

The program fills a table and keeps replacing its entries. Its CPU time, with that
of its clones, is read when its work is done, which is before the last census."""

import os
import sys
from pathlib import Path

from measure import ROOT, built, report, scratch

sys.path.append(str(ROOT / "tests/e2e"))

import runtimes  # noqa: E402
from harness import heapcensus_json, rows  # noqa: E402

FOLDER = scratch("monitor")
PROFILE = FOLDER / "run.census"
ENTRIES = 300000
# For a few seconds of work.
ROUNDS = {"lua": 30, "guile": 60, "python": 30, "scheme": 30, "ghc": 30}
# For a heap of 400 MB.
MANY_ENTRIES = {"lua": 4000000, "guile": 5500000, "ghc": 4500000}


def cpu_seconds(process):
    folder = Path(f"/proc/{process}")
    try:
        times = (folder / "stat").read_text().rpartition(")")[2].split()[11:15]
        children = " ".join(f.read_text() for f in folder.glob("task/*/children"))
    except (FileNotFoundError, ProcessLookupError):
        return 0
    own = sum(map(int, times)) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(cpu_seconds, children.split()))


def cpu_of(runtime, options, entries, rounds):
    PROFILE.unlink(missing_ok=True)
    command = runtimes.table_command(runtime)
    with runtimes.ready_table(command, FOLDER, options, entries, rounds) as program:
        return cpu_seconds(program.pid)


def report_budget(runtime):
    name = runtime.__name__
    options = [None, "holders=on,budget=100%"]
    runs = [
        [cpu_of(runtime, o, ENTRIES, ROUNDS[name]) for o in options] for _ in range(2)
    ]
    plain, recorded = map(min, zip(*runs))
    frames = len({row["frame"] for row in rows(PROFILE, "heap")})
    report(
        f"{name}: CPU with holders=on,budget=100%, against unrecorded",
        recorded / plain,
        at_most=2,
        detail=f"{recorded:.2f} s, {plain:.2f} s; {frames} censuses",
    )


def report_process_series(runtime):
    """Each frame holds the CPU time that taking it cost."""
    name = runtime.__name__
    cpu = cpu_of(runtime, "", MANY_ENTRIES[name], 6)
    all_series = heapcensus_json("info", PROFILE)["series"]
    [series] = [each for each in all_series if each["name"] == "process"]
    live = max(row["live_bytes"] for row in rows(PROFILE, "process"))
    report(
        f"{name}: the series process, of the run's CPU time",
        100 * series["cost"] / cpu,
        at_most=0.2,
        unit="%",
        detail=f"{series['frames']} frames in {cpu:.1f} s; {live / 1e6:.0f} MB live",
    )


if __name__ == "__main__":
    built("//examples/scheme:scheme")
    chosen = [
        r for r in runtimes.RUNTIMES if r.__name__ in sys.argv or not sys.argv[1:]
    ]
    for each in chosen:
        report_budget(each)
    for each in chosen:
        if each.__name__ in MANY_ENTRIES:
            report_process_series(each)
