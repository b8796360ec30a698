"""The Pythons that the adapter is tested on, and a way to record a script."""

import functools
import textwrap
from pathlib import Path

import pytest
from harness import PREFIX, ROOT, heapcensus, run

PROGRAMS = Path(__file__).parent / "python"
PACKAGE_PATH = PREFIX / "lib/heapcensus/python"
PYTHONS = ["debian", "newest"]
# Compiled modules are kept beside the prefix, and not in the user's cache.
ENVIRONMENT = {"XDG_CACHE_HOME": f"{PREFIX}-cache", "PYTHONDONTWRITEBYTECODE": "1"}


@functools.cache
def interpreter(which):
    """Debian's Python, or one from conda-forge, with the adapter built for it."""
    if not (PACKAGE_PATH / "heapcensus/_native.so").exists():
        pytest.skip("the Python adapter is not installed: it needs python3-dev")
    path = "/usr/bin/python3"
    if which != "debian":
        found = run(ROOT / "tools/other-python", which, status=None)
        path = found.stdout.strip() or pytest.skip(found.stderr)
    env = {**ENVIRONMENT, "PYTHONPATH": PACKAGE_PATH}
    run(path, "-c", "import heapcensus", env=env)
    return path


def write_script(folder, text, name="app.py"):
    (folder / name).write_text(textwrap.dedent(text).lstrip("\n"))
    return folder / name


def record(python, folder, text, options="holders=on,periodic=off", arguments=()):
    """Runs a script that imports heapcensus. Gives its profile and its output."""
    profile = folder / "app.census"
    env = {
        **ENVIRONMENT,
        "PYTHONPATH": PACKAGE_PATH / "heapcensus/startup",
        "HEAPCENSUS": f"out={profile},{options}",
    }
    result = run(python, write_script(folder, text), *arguments, env=env, cwd=folder)
    assert result.stderr == ""
    return profile, result.stdout


def under_run(python, script, profile, *flags, **options):
    line = ["run", "-o", profile, *flags, "--", python, script]
    return heapcensus(*line, env=ENVIRONMENT, cwd=profile.parent, **options)
