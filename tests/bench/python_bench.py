"""CPython's census beside Pympler's summary, and a whole run beside tracemalloc.

The heap is 200,000 sessions of eight objects each (python/heap.py); our time
includes writing the frames. The whole run is python/orders.py with holders=on,
which samples lines: with the default budget, whose allowance for short runs buys the
frames for a verdict, and with a given one. tracemalloc keeps one frame. The least CPU
time of five interleaved runs counts."""

import json
import subprocess
from pathlib import Path

from measure import HEAPCENSUS, PREFIX, ROOT, cost, report, scratch

SOURCES = ROOT / "tests/bench/python"
PACKAGE = PREFIX / "lib/heapcensus/python"
OUT = scratch("python") / "run.census"


def fresh_out():
    for profile in OUT.parent.glob("*.census"):
        profile.unlink()
    return OUT


def objects_in_first_frame():
    export = [HEAPCENSUS, "export", OUT, "--format", "jsonl"]
    rows = map(json.loads, subprocess.check_output(export).splitlines())
    heap = [row for row in rows if row["series"] == "heap"]
    return sum(row["objects"] for row in heap if row["frame"] == heap[0]["frame"])


def census(name, python, pympler):
    line = ["env", f"PYTHONPATH={PACKAGE}:{pympler}", python, SOURCES / "heap.py"]
    printed = subprocess.check_output([*line, "200000", fresh_out()])
    peer, ours = (float(x) * 1e9 / objects_in_first_frame() for x in printed.split())
    what = f"{name}: census with holders, over Pympler's summary"
    report(
        what, peer / ours, at_least=20, detail=f"{ours:.0f} and {peer:.0f} ns/object"
    )


def whole_run(name, python):
    line = [python, SOURCES / "orders.py", "150000"]
    recorded = {"PYTHONPATH": str(PACKAGE / "heapcensus/startup")}
    plain, ours = [], {"holders=on": [], "holders=on,budget=10%": []}
    for _ in range(5):
        plain.append(cost(*line).cpu)
        for options, times in ours.items():
            recorded["HEAPCENSUS"] = f"out={fresh_out()},{options}"
            times.append(cost(*line, env=recorded).cpu)
    peer = cost(*line, env={"PYTHONTRACEMALLOC": "1"}).cpu / min(plain)
    for options, times in ours.items():
        what = f"{name}: whole run with {options}, over a plain one"
        detail = f"{min(plain):.1f} s; tracemalloc {peer:.1f}x"
        report(what, min(times) / min(plain), at_most=1.1, detail=detail)


def main():
    newest = subprocess.check_output([ROOT / "tools/other-python", "newest"], text=True)
    home = Path(newest.strip()).parents[1]
    (installed,) = {p.resolve() for p in home.glob("lib/*/*/pympler")}
    # Pympler is pure Python, and Debian has no package of it.
    pympler = scratch("python/peer")
    (pympler / "pympler").unlink(missing_ok=True)
    (pympler / "pympler").symlink_to(installed)
    for name, python in [("Debian's", "/usr/bin/python3"), ("Newest", newest.strip())]:
        census(name, python, pympler)
        whole_run(name, python)


main()
