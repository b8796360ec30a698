"""What naming cells and watching their writers costs a Haskell service.

Each figure compares the plugin's build with that of `--no-plugin`, in the same
setting. They are instructions, counted by Valgrind, since a difference of 1% is
below the noise of a clock. While recording, holders are on and no census is
taken, so that only the probes differ. HEAPCENSUS_BENCH_GHC picks the version
(default 9.10).
"""

import os
import re
import subprocess
from pathlib import Path

from measure import HEAPCENSUS, report, scratch, with_ghc

VERSION = os.environ.get("HEAPCENSUS_BENCH_GHC", "9.10")
FOLDER = scratch(f"names-{VERSION}")
SOURCE = Path(__file__).with_name("ghc_names") / "Shop.hs"
REQUESTS = 50_000
RECORDING = "out=run.census,holders=on,periodic=off"


def build(name, *options):
    (FOLDER / name).unlink(missing_ok=True)
    places = ["-outputdir", f"{name}.out", "-o", name]
    line = [HEAPCENSUS, "ghc", *options, "-v0", "-O", "-threaded", "-rtsopts"]
    subprocess.run([*with_ghc(VERSION), *line, *places, SOURCE], cwd=FOLDER, check=True)
    return FOLDER / name


def instructions(program, mode, environment):
    (FOLDER / "run.census").unlink(missing_ok=True)
    tool = ["--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
    # With no timer, threads switch at the same points in every run.
    line = ["valgrind", *tool, program, mode, str(REQUESTS), "+RTS", "-C1000", "-I0"]
    result = subprocess.run(
        line,
        cwd=FOLDER,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        check=True,
    )
    return int(re.search(r"I +refs: +([\d,]+)", result.stderr)[1].replace(",", ""))


def main():
    os.environ.pop("HEAPCENSUS", None)
    plain, probed = build("plain", "--no-plugin"), build("probed")
    assert b"hcen_module_" in probed.read_bytes(), "the plugin was not loaded"
    for mode, what in [("serve", "a service"), ("bare", "its writes alone")]:
        for setting, environment, target in [
            ("not recording", {}, 1.01),
            ("recording", {"HEAPCENSUS": RECORDING}, 1.02),
        ]:
            before = instructions(plain, mode, environment)
            after = instructions(probed, mode, environment)
            report(
                f"probes in {what}, {setting}: instructions",
                after / before,
                at_most=target if mode == "serve" else None,
                detail=f"{(after - before) / REQUESTS:+.0f} on "
                f"{before / REQUESTS:.0f} a request, GHC {VERSION}",
            )


if __name__ == "__main__":
    main()
