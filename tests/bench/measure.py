"""What every benchmark needs: the installed product, timing, and one way to
print a ratio."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PREFIX = ROOT / ".build/prefix"
HEAPCENSUS = PREFIX / "bin/heapcensus"
DATA = ROOT / "tests/data"


@dataclass
class Cost:
    wall: float
    cpu: float
    peak_bytes: int


def scratch(name):
    """A folder that keeps a benchmark's programs and inputs between runs."""
    folder = ROOT / ".build/bench" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def with_ghc(version):
    """The start of a command line that has this version of GHC on PATH."""
    folder = subprocess.check_output([ROOT / "tools/other-ghc", version], text=True)
    return ["env", f"PATH={folder.strip()}:{os.environ['PATH']}"]


def built(target):
    """Builds a Bazel target such as //tests/bench/core:batch; gives its file."""
    command = ["bazel", "build", "--noshow_progress", "--show_result=0", target]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    return ROOT / "bazel-bin" / target[2:].replace(":", "/")


def cost(*command, env=None, stdout=subprocess.DEVNULL, **options):
    """Runs a command once, which must succeed."""
    start = time.perf_counter()
    child = subprocess.Popen(
        [str(word) for word in command],
        env={**os.environ, **(env or {})},
        stdout=stdout,
        **options,
    )
    _, status, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def report(what, value, *, at_least=None, at_most=None, unit="x", detail=""):
    """Prints one figure, with its target if it has one."""
    verdict = ""
    if at_least is not None:
        verdict = f">= {at_least:g}{unit} " + ("ok" if value >= at_least else "MISSED")
    if at_most is not None:
        verdict = f"<= {at_most:g}{unit} " + ("ok" if value <= at_most else "MISSED")
    print(f"{what:<66} {value:8.2f}{unit:<3} {verdict:<18} {detail}", flush=True)
