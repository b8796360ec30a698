"""The Lua census beside the same census written in Lua.

One process plants 800,000 objects (lua/heap.lua) and times both, in turn, five
times; the least CPU time of each counts. The peer (lua/walker.lua) is iterative
and counts objects and bytes by the same names and paths. The adapter's time
includes writing its frames. The targets compare the walks, with the collector
stopped for both; a second line adds to each the full collection that a census
ordinarily begins with. The last lines are whole runs of a program that does
little but allocate (lua/churn.lua), the least of five."""

import json
import subprocess

from measure import HEAPCENSUS, PREFIX, ROOT, cost, report, scratch

SOURCES = ROOT / "tests/bench/lua"
ENVIRONMENT = {
    "LUA_PATH": f"{SOURCES}/?.lua",
    "LUA_CPATH": f"{PREFIX}/lib/lua/5.4/?.so",
}
OUT = scratch("lua") / "run.census"
SESSIONS = 100_000


def objects_in_first_frame():
    export = [HEAPCENSUS, "export", OUT, "--format", "jsonl"]
    rows = map(json.loads, subprocess.check_output(export).splitlines())
    return sum(r["objects"] for r in rows if (r["series"], r["frame"]) == ("heap", 0))


def compare(what, holders, target):
    command = ["lua5.4", SOURCES / "compare.lua", str(SESSIONS), holders, OUT]
    printed = subprocess.check_output(command, env=ENVIRONMENT)
    objects, collection, peer, ours = map(float, printed.split())
    assert abs(objects_in_first_frame() / objects - 1) < 0.001
    report(
        f"{what}, over a walker in Lua",
        peer / ours,
        at_least=target,
        detail=f"{ours / objects * 1e9:.0f} and {peer / objects * 1e9:.0f} ns/object",
    )
    report(
        "  with a full collection before each",
        (collection + peer) / (collection + ours),
        detail=f"which takes {collection / objects * 1e9:.0f} ns/object",
    )


def whole_runs():
    command = ["lua5.4", "-l", "heapcensus", SOURCES / "churn.lua"]
    ways = {
        "unprofiled": {},
        "default options": {"HEAPCENSUS": f"out={OUT}"},
        "samples alone": {"HEAPCENSUS": f"out={OUT},periodic=off,sample=1ms"},
    }
    times = {way: [] for way in ways}
    for _ in range(5):
        for way, options in ways.items():
            times[way].append(cost(*command, env=ENVIRONMENT | options).wall)
    unprofiled = min(times.pop("unprofiled"))
    for way, taken in times.items():
        report(f"Lua run with {way}, over unprofiled", min(taken) / unprofiled)


if __name__ == "__main__":
    compare("Lua census", "off", target=4)
    compare("Lua census with holder paths", "on", target=10)
    whole_runs()
