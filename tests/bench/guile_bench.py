"""Guile: the cost of sampling, and the scores of `leaks`.

A stack sample is measured beside statprof's. One process recurses to the depth,
through two procedures in turn, and there calls each profiler's sampling routine in a
loop: `sample-stack`, with a histogram and a recording both on, and statprof's SIGPROF
handler. The figure is the ratio of median CPU times over seven alternating rounds.
Neither side pays for its timer, for resolving addresses or for its report.

Allocation sampling is measured on a program that does nothing else, as the ratio of
the least CPU times in seven alternating rounds, with no census and no timer.
"""

import json
import os
import shutil
import subprocess
import sys
from statistics import median

from measure import HEAPCENSUS, PREFIX, ROOT, cost, report, scratch

sys.path.append(str(ROOT / "tests/e2e"))
from guile_programs import HEALTHY, LEAKING, score_leak  # noqa: E402

MODULES = PREFIX / "lib/heapcensus/guile"
PROGRAM = ROOT / "tests/bench/guile/sample_cost.scm"


def sample_costs(depth: int) -> tuple[float, float]:
    """Microseconds for a sample of ours, and for one of statprof's."""
    folder = scratch("guile")
    variables = {
        **os.environ,
        "XDG_CACHE_HOME": str(folder),
        "HEAPCENSUS": "out=run.census,depth=2000,sample=1000s,interval=1000s",
    }
    command = ["guile", "-L", str(MODULES), "-C", str(MODULES), str(PROGRAM)]
    output = subprocess.run(
        [*command, str(depth)],
        env=variables,
        cwd=folder,
        check=True,
        capture_output=True,
    ).stdout
    costs = [float(word) / 1000 for word in output.split()]
    return median(costs[0::2]), median(costs[1::2])


def environment(options: str | None = None) -> dict[str, str]:
    variables = {"XDG_CACHE_HOME": str(scratch("guile"))}
    if options is not None:
        profile = scratch("guile") / "run.census"
        profile.unlink(missing_ok=True)
        variables["GUILE_LOAD_PATH"] = str(MODULES / "preload")
        variables["HEAPCENSUS"] = f"out={profile},{options}"
    return variables


def report_allocation_cost(depth: int) -> None:
    def cpu(options: str | None) -> float:
        program = ROOT / "tests/bench/guile/allocate.scm"
        env = environment(options)
        return cost("guile", program, depth, env=env, stderr=subprocess.DEVNULL).cpu

    quiet = "periodic=off,sample=1000s"
    rounds = [(cpu(None), cpu(f"{quiet},allocations=on")) for _ in range(7)]
    plain, sampled = map(min, zip(*rounds))
    report(
        f"Guile: allocations=on over unrecorded, at depth {depth}",
        sampled / plain,
        at_most=1.1,
        detail=f"{sampled:.2f} s, {plain:.2f} s",
    )


def answer_for(program: os.PathLike) -> dict:
    line = [HEAPCENSUS, "run", "-o", scratch("guile") / "scored.census"]
    subprocess.run(
        [*line, "--", "guile", program],
        env={**os.environ, **environment()},
        check=True,
        capture_output=True,
    )
    leaks = [HEAPCENSUS, "leaks", "--json", line[-1]]
    return json.loads(subprocess.check_output(leaks))


def report_scores() -> None:
    scores = [score_leak(program, answer_for(program)) for program in LEAKING]
    passed = [answer_for(program)["verdict"] == "no-leak" for program in HEALTHY]
    for what, right, target in (
        ("verdicts", [score.verdict for score in scores] + passed, 100),
        ("holders", [score.holder for score in scores], 85),
        ("first lines", [score.line for score in scores], 75),
    ):
        report(
            f"Guile: right {what}",
            100 * sum(right) / len(right),
            at_least=target,
            unit="%",
            detail=f"{sum(right)} of {len(right)}",
        )


def main() -> None:
    if not shutil.which("guile") or not MODULES.is_dir():
        print("Guile: skipped, as its adapter is not installed")
        return
    for depth, target in ((10, 3), (1000, 20)):
        ours, theirs = sample_costs(depth)
        report(
            f"Guile: statprof's sample over ours, at depth {depth}",
            theirs / ours,
            at_least=target,
            detail=f"{theirs:.1f} us, {ours:.2f} us",
        )
    for depth in (10, 1000):
        report_allocation_cost(depth)
    report_scores()


if __name__ == "__main__":
    main()
