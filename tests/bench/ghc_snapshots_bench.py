"""Censuses of a large GHC heap in snapshots, with holders, beside +RTS -hT.

The program loads a map, and then serves from it and leaks slowly. A pause is the
longest wall time between two of its requests, with a census every two seconds.
Memory is the greatest sum of the proportional set sizes of the program and its
children, read 20 times a second in a run of its own. For the budget, a recorded
and an unrecorded run do the same work at the same time, and the CPU time of
snapshots counts. For 1% to pay for several censuses that takes minutes, so it is
run only for the sizes in HEAPCENSUS_BENCH_LONG, such as "400 MB,1.5 GB".
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import HEAPCENSUS, cost, report, scratch, with_ghc

FOLDER = scratch("ghc_snapshots")
PROFILE = FOLDER / "run.census"
ENTRIES = {"400 MB": 5_000_000, "1.5 GB": 18_750_000}
SHORT_RUN = 150_000
PERIODIC = "holders=on,interval=2s"


def build():
    shutil.copy2(Path(__file__).with_name("ghc_snapshots") / "Steady.hs", FOLDER)
    (FOLDER / "Steady").unlink(missing_ok=True)
    line = [*with_ghc("9.10"), HEAPCENSUS, "ghc", "-O", "-rtsopts", "Steady.hs"]
    subprocess.run(line, cwd=FOLDER, check=True, stdout=subprocess.DEVNULL)


def recording(options):
    PROFILE.unlink(missing_ok=True)
    return {"HEAPCENSUS": f"out={PROFILE},{options}"} if options else {}


def start(entries, options, *arguments):
    line = [FOLDER / "Steady", str(entries), str(SHORT_RUN), *arguments]
    env = {**os.environ, **recording(options)}
    return subprocess.Popen(line, cwd=FOLDER, env=env, stdout=subprocess.PIPE)


def longest_pause(entries, options, *arguments):
    return int(start(entries, options, *arguments).communicate()[0].split()[0]) / 1e6


def proportional_bytes(pid):
    total = 0
    with contextlib.suppress(OSError, TypeError):
        text = Path(f"/proc/{pid}/smaps_rollup").read_text()
        total = 1024 * int(re.search(r"^Pss: +(\d+)", text, re.M)[1])
        for task in Path(f"/proc/{pid}/task").glob("*/children"):
            total += sum(map(proportional_bytes, task.read_text().split()))
    return total


def peak_bytes(entries, options):
    process, peak = start(entries, options), 0
    while process.poll() is None:
        peak = max(peak, proportional_bytes(process.pid))
        time.sleep(0.05)
    return peak


def answer(command):
    return json.loads(subprocess.check_output([HEAPCENSUS, command, "--json", PROFILE]))


def censuses():
    return next(s["frames"] for s in answer("info")["series"] if s["name"] == "heap")


def report_pauses(size, entries):
    theirs = longest_pause(entries, "", "+RTS", "-hT", "-i2")
    for title, more, target in [("", "", 15), (", huge pages", ",hugepages=on", 100)]:
        ours = longest_pause(entries, PERIODIC + more)
        report(
            f"Longest pause at {size}, +RTS -hT / ours{title}",
            theirs / ours,
            at_least=target,
            detail=f"{theirs:.0f} ms / {ours:.1f} ms; {censuses()} censuses",
        )


def report_memory(size, entries):
    plain, ours = peak_bytes(entries, ""), peak_bytes(entries, PERIODIC)
    report(
        f"Peak memory at {size}, with snapshots / unrecorded",
        ours / plain,
        at_most=1.1,
        detail=f"{ours / 1e6:.0f} MB / {plain / 1e6:.0f} MB",
    )


def report_budget(size, entries):
    line = [FOLDER / "Steady", entries, entries]
    env = recording("holders=on,budget=1%")
    with ThreadPoolExecutor(2) as pool:
        plain, ours = pool.map(lambda env: cost(*line, env=env).cpu, [{}, env])
    report(
        f"CPU time at {size}, budget=1% / unrecorded",
        ours / plain,
        at_most=1.015,
        detail=f"{ours:.1f} s / {plain:.1f} s; {censuses()} censuses",
    )
    findings = answer("leaks")
    first = (findings["suspects"] or [{"name": "none"}])[0]["name"]
    report(
        f"The planted leak at {size} is named, with budget=1%",
        findings["verdict"] == "leak" and "audits" in first,
        at_least=1,
        unit="",
        detail=f"{findings['verdict']}: {first}",
    )


def main():
    os.environ.pop("HEAPCENSUS", None)
    build()
    for size, entries in ENTRIES.items():
        report_pauses(size, entries)
        report_memory(size, entries)
        if size in os.environ.get("HEAPCENSUS_BENCH_LONG", ""):
            report_budget(size, entries)


if __name__ == "__main__":
    main()
