"""What every end-to-end test needs: the installed product and a way to run it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PREFIX = Path(os.environ.get("HEAPCENSUS_TEST_PREFIX", ROOT / ".build/prefix"))
BUILT = Path(os.environ.get("HEAPCENSUS_TEST_BUILT", ROOT / "bazel-bin"))
HEAPCENSUS = PREFIX / "bin/heapcensus"
DATA = ROOT / "tests/data"
SHARED_DATA = ROOT.parent / "shared/data"


def run(*command, status=0, env=None, timeout=300, text=True, **options):
    """Runs a command and checks its exit status, unless `status` is None."""
    environment = {k: v for k, v in os.environ.items() if k != "HEAPCENSUS"}
    environment.update({k: str(v) for k, v in (env or {}).items()})
    if text:
        options.update(encoding="utf-8", errors="surrogateescape")
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(
        [str(word) for word in command],
        env=environment,
        timeout=timeout,
        capture_output=True,
        **options,
    )
    assert status in (None, result.returncode), (
        f"{result.args} exited with {result.returncode}\n"
        f"{result.stdout[-2000:]}\n{result.stderr[-4000:]}"
    )
    return result


def heapcensus(*arguments, **options):
    return run(HEAPCENSUS, *arguments, **options)


def heapcensus_json(*arguments, **options):
    return json.loads(heapcensus(*arguments, "--json", **options).stdout)


def rows(profile, series=None, **options):
    """The rows of `export --format jsonl`, of one series or of all."""
    text = heapcensus("export", profile, "--format", "jsonl", **options).stdout
    parsed = (json.loads(line) for line in text.split("\n") if line)
    return [row for row in parsed if series in (None, row["series"])]


def frames(profile, series="heap", **options):
    """The rows of each frame that has any, in order."""
    grouped = {}
    for row in rows(profile, series, **options):
        grouped.setdefault(row["frame"], []).append(row)
    return list(grouped.values())


def data(relative):
    """A path in the test data that this project made."""
    return DATA / relative


def shared(relative):
    """A file of other people's, beside the checkout; skips if that is absent."""
    if not SHARED_DATA.is_dir():
        pytest.skip(f"other people's test files are not in {SHARED_DATA}")
    return SHARED_DATA / relative


def need_program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")
