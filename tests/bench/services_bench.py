"""How often one run of a Haskell program gives the right verdict, holder and line.

  services_bench.py [SET|PROGRAM...]   by default, all sets but "classics"

HEAPCENSUS_BENCH_GHC picks the version (default 9.10), and HEAPCENSUS_BENCH_RUNS
the runs of each program (default 1). The programs mostly sleep, so two run at a
time. Each answer that is wrong is printed.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from measure import HEAPCENSUS, ROOT, report, scratch, with_ghc

sys.path.append(str(ROOT / "tests/e2e"))
import ghc_truth  # noqa: E402

VERSION = os.environ.get("HEAPCENSUS_BENCH_GHC", "9.10")
RUNS = int(os.environ.get("HEAPCENSUS_BENCH_RUNS", "1"))
FOLDER = scratch(f"services-{VERSION}")
GHC = [] if VERSION == "9.0" else with_ghc(VERSION)

SETS = {
    "given": ghc_truth.services() + ghc_truth.programs(),
    "styles": ghc_truth.marked("styles", "-threaded"),
    "reports": ghc_truth.marked("reports", "-threaded"),
    "classics": ghc_truth.marked("verdicts"),
}
# Percentages of holders and of lines.
TARGETS = {
    "given": (100, 80),
    "styles": (85, 75),
    "reports": (85, 75),
    "classics": (None, None),
}


def executable(truth):
    return FOLDER / f"{truth.main.parent.name}-{truth.main.stem}" / "program"


def build(truth):
    program = executable(truth)
    program.parent.mkdir(exist_ok=True)
    program.unlink(missing_ok=True)
    places = ["-outputdir", program.parent, "-o", program]
    line = [*GHC, HEAPCENSUS, "ghc", "-v0", "-O", *truth.flags, *places, truth.main]
    subprocess.run(line, check=True)


def score(truth, run):
    profile = FOLDER / f"{truth.name}-{run}.census"
    profile.unlink(missing_ok=True)
    line = [HEAPCENSUS, "run", "--json", "-o", profile, "--", executable(truth)]
    output = subprocess.run([*line, *truth.arguments], capture_output=True, check=True)
    findings = json.loads(output.stdout)
    right = {"verdicts": ghc_truth.has_right_verdict(truth, findings)}
    suspect = (findings["suspects"] or [{"name": "", "sites": []}])[0]
    if truth.verdict == "leak":
        right["holders"] = ghc_truth.names_holder(truth, suspect)
        right["lines"] = ghc_truth.blames_guilty_line(truth, suspect)
    if wrong := [what for what in right if not right[what]]:
        lines = [ghc_truth.first_line(suspect, holds) for holds in (True, False)]
        answer = f"{findings['verdict']} {suspect['name']!r} {lines}"
        print(f"  {truth.name}, run {run}: {answer} misses {wrong}", flush=True)
    return right


def score_set(name, truths):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(build, {executable(t): t for t in truths}.values()))
        jobs = [pool.submit(score, t, run) for run in range(RUNS) for t in truths]
    asked, right = Counter(), Counter()
    for job in jobs:
        asked.update(list(job.result()))
        right.update(what for what, is_right in job.result().items() if is_right)
    for what, target in zip(["verdicts", "holders", "lines"], [100, *TARGETS[name]]):
        if asked[what]:
            report(
                f"right {what} for the {name} Haskell programs",
                100 * right[what] / asked[what],
                at_least=target,
                unit="%",
                detail=f"{right[what]} of {asked[what]}, GHC {VERSION}",
            )


def main(wanted):
    os.environ.pop("HEAPCENSUS", None)
    for name, truths in SETS.items():
        chosen = [
            truth
            for truth in truths
            if truth.verdict in ("leak", "healthy", "unsure")
            and (name in wanted or truth.name in wanted)
        ]
        score_set(name, chosen)


if __name__ == "__main__":
    main(sys.argv[1:] or ["given", "styles", "reports"])
