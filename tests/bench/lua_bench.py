"""The Lua census beside the same census written in Lua.

One process plants 800,000 objects (lua/heap.lua) and times both, in turn, five
times; the least CPU time of each counts. The peer (lua/walker.lua) is iterative
and counts objects and bytes by the same names and paths. The adapter's time
includes writing its frames. The targets compare the walks, with the collector
stopped for both; a second line adds to each the full collection that a census
ordinarily begins with. Whole runs are of a program that does little but allocate
(lua/churn.lua), the least CPU time of seven.

The pause is the longest frame of a game loop (lua/pause.lua) in wall time, beside
what one census takes that collects and then counts in place. The answers are those
of `heapcensus run` on the programs of tests/data/lua, in each Lua."""

import itertools
import json
import subprocess
import sys

from measure import HEAPCENSUS, PREFIX, ROOT, built, cost, report, scratch

sys.path.append(str(ROOT / "tests/e2e"))
import lua_programs  # noqa: E402

SOURCES = ROOT / "tests/bench/lua"
LUAS = ["lua5.1", "lua5.2", "lua5.3", "lua5.4", "luajit"]
ROUNDS = 7
OUT = scratch("lua") / "run.census"
SESSIONS = 100_000


def environment(lua):
    version = "5.1" if lua == "luajit" else lua[3:]
    return {
        "LUA_PATH": f"{SOURCES}/?.lua",
        "LUA_CPATH": f"{PREFIX}/lib/lua/{version}/?.so",
    }


def rows():
    export = [HEAPCENSUS, "export", OUT, "--format", "jsonl"]
    return map(json.loads, subprocess.check_output(export).splitlines())


def objects_in_first_frame():
    return sum(r["objects"] for r in rows() if (r["series"], r["frame"]) == ("heap", 0))


def compare(what, holders, target):
    command = ["lua5.4", SOURCES / "compare.lua", str(SESSIONS), holders, OUT]
    OUT.unlink(missing_ok=True)
    printed = subprocess.check_output(command, env=environment("lua5.4"))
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


def whole_runs(lua):
    command = [lua, "-l", "heapcensus", SOURCES / "churn.lua"]
    ways = {
        "unprofiled": (None, None),
        "default options": ("", None),
        "samples of time alone": ("periodic=off,sample=1ms", None),
        "samples of allocation alone": ("periodic=off,allocations=on", 1.1),
    }
    times = {way: [] for way in ways}
    for _ in range(ROUNDS):
        for way, (options, _) in ways.items():
            OUT.unlink(missing_ok=True)
            asked = {} if options is None else {"HEAPCENSUS": f"out={OUT},{options}"}
            times[way].append(cost(*command, env=environment(lua) | asked).cpu)
    unprofiled = min(times.pop("unprofiled"))
    for way, taken in times.items():
        what = f"{lua} run with {way}, over unprofiled"
        report(what, min(taken) / unprofiled, at_most=ways[way][1])


def pauses():
    OUT.unlink(missing_ok=True)
    variables = environment("lua5.4")
    variables["LUA_CPATH"] += f";{built('//tests/bench/lua:clock.so').parent}/?.so"
    command = ["lua5.4", SOURCES / "pause.lua", "5000000", "8"]
    command.append(f"out={OUT},holders=on,interval=1s")
    ours, before = map(float, subprocess.check_output(command, env=variables).split())
    info = json.loads(subprocess.check_output([HEAPCENSUS, "info", OUT, "--json"]))
    start, end = (marker["time"] for marker in info["markers"])
    traced = {r["time"] for r in rows() if r["series"] == "holders"}
    assert any(start < time < end for time in traced)
    report(
        "Lua's longest pause at 5 million objects, over a collecting census",
        ours / before,
        at_most=0.1,
        detail=f"{ours * 1e3:.0f} and {before * 1e3:.0f} ms",
    )


def answers():
    scores = []
    for lua, program in itertools.product(LUAS, lua_programs.PROGRAMS):
        OUT.unlink(missing_ok=True)
        run = [HEAPCENSUS, "run", "--json", "-o", OUT, "--", lua, program, "1"]
        found = subprocess.run(run, capture_output=True, check=True).stdout
        scores.append(vars(lua_programs.score(program, json.loads(found))))
        if False in scores[-1].values():
            print(f"  {lua} {program.name}: {scores[-1]}")
    for key, target in ("verdict", 100), ("holder", 85), ("line", 75):
        marks = [score[key] for score in scores if score[key] is not None]
        report(
            f"Lua programs with the right {key}",
            100 * sum(marks) / len(marks),
            at_least=target,
            unit="%",
            detail=f"{sum(marks)} of {len(marks)}",
        )


if __name__ == "__main__":
    compare("Lua census", "off", target=4)
    compare("Lua census with holder paths", "on", target=10)
    whole_runs("lua5.4")
    whole_runs("luajit")
    pauses()
    answers()
