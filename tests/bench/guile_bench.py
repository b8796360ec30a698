"""The cost of one stack sample in Guile, beside statprof's.

One process recurses to the depth, through two procedures in turn, and there
calls each profiler's sampling routine in a loop: `sample-stack`, with a
histogram and a recording both on, and statprof's SIGPROF handler. The figure is
the ratio of median CPU times over seven alternating rounds. Neither side pays
for its timer, for resolving addresses or for its report.
"""

import os
import shutil
import subprocess
from statistics import median

from measure import PREFIX, ROOT, report, scratch

MODULES = PREFIX / "lib/heapcensus/guile"
PROGRAM = ROOT / "tests/bench/guile/sample_cost.scm"


def sample_costs(depth: int) -> tuple[float, float]:
    """Microseconds for a sample of ours, and for one of statprof's."""
    folder = scratch("guile")
    environment = {
        **os.environ,
        "XDG_CACHE_HOME": str(folder),
        "HEAPCENSUS": "out=run.census,depth=2000,sample=1000s,interval=1000s",
    }
    command = ["guile", "-L", str(MODULES), "-C", str(MODULES), str(PROGRAM)]
    output = subprocess.run(
        [*command, str(depth)],
        env=environment,
        cwd=folder,
        check=True,
        capture_output=True,
    ).stdout
    costs = [float(word) / 1000 for word in output.split()]
    return median(costs[0::2]), median(costs[1::2])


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


if __name__ == "__main__":
    main()
