"""What profiles of allocation and of time cost an ordinary GHC build, beside
-prof -fprof-late with +RTS -p.

The program serves requests from a map of 24 MB. No census is taken. The runs take
turns, and each figure is the least CPU time of five. The profiled build is
-dynamic, as GHC 9.12 comes with no other profiling libraries, so it is compared
with an unprofiled -dynamic one.
"""

import os
import shutil
import subprocess
from pathlib import Path

from measure import HEAPCENSUS, cost, report, scratch, with_ghc

FOLDER = scratch("ghc_sampling")
ARGUMENTS = ["200000", "700000"]
ROUNDS = 5


def build(name, *compiler):
    shutil.copy2(Path(__file__).with_name("ghc_overhead") / "Server.hs", FOLDER)
    (FOLDER / name).unlink(missing_ok=True)
    line = [*with_ghc("9.12"), *compiler, "-O", "-rtsopts", "Server.hs"]
    line += ["-outputdir", f"{name}.out", "-o", name]
    subprocess.run(line, cwd=FOLDER, check=True, stdout=subprocess.DEVNULL)
    return [FOLDER / name, *ARGUMENTS]


def recording(option):
    return {"HEAPCENSUS": f"out={FOLDER}/run.census,periodic=off,{option}"}


def main():
    os.environ.pop("HEAPCENSUS", None)
    adapted = build("adapted", HEAPCENSUS, "ghc")
    profiled = build("profiled", "ghc", "-dynamic", "-prof", "-fprof-late")
    runs = {
        "plain": (build("plain", "ghc"), {}),
        "off": (adapted, {}),
        "allocations": (adapted, recording("allocations=on")),
        "time": (adapted, recording("sample=10ms")),
        "fast": (adapted, recording("sample=1ms")),
        "dynamic": (build("dynamic", "ghc", "-dynamic"), {}),
        "profiled": ([*profiled, "+RTS", "-p"], {}),
    }
    least = dict.fromkeys(runs, float("inf"))
    for _ in range(ROUNDS):
        for name, (line, env) in runs.items():
            least[name] = min(least[name], cost(*line, cwd=FOLDER, env=env).cpu)
        for profile in FOLDER.glob("*.census"):
            profile.unlink()
    for title, name, base, most in [
        ("Built for recording, not recorded / built by ghc", "off", "plain", 1.01),
        ("allocations=on / not recorded", "allocations", "off", 1.02),
        ("sample=10ms / not recorded", "time", "off", 1.02),
        ("sample=1ms / not recorded", "fast", "off", 1.02),
        ("-prof -fprof-late, +RTS -p / unprofiled", "profiled", "dynamic", None),
    ]:
        detail = f"{least[name]:.2f} s / {least[base]:.2f} s"
        report(title, least[name] / least[base], at_most=most, detail=detail)


if __name__ == "__main__":
    main()
