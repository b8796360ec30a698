"""Builds and runs Haskell programs with the GHC that HEAPCENSUS_TEST_GHC names.

Unset, that is the GHC on PATH. Otherwise it is a version that tools/other-ghc
provides.
"""

import contextlib
import fcntl
import functools
import hashlib
import os
import shutil
import signal
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

from harness import HEAPCENSUS, ROOT, need_program, run

CHOSEN_GHC = os.environ.get("HEAPCENSUS_TEST_GHC", "")
PROGRAMS = Path(__file__).parent / "haskell"

BUILDS = ROOT / ".build/haskell"
# The workers of one run share their builds.
RUN_ID = os.environ.get("PYTEST_XDIST_TESTRUNUID") or uuid.uuid4().hex


@functools.cache
def ghc_search_path():
    """PATH, with the chosen GHC first."""
    if not CHOSEN_GHC:
        need_program("ghc")
        return os.environ["PATH"]
    folder = run(ROOT / "tools/other-ghc", CHOSEN_GHC).stdout.strip()
    return folder + os.pathsep + os.environ["PATH"]


def ghc_environment():
    return {"XDG_CACHE_HOME": BUILDS / "cache", "PATH": ghc_search_path()}


def _line_for(command, cwd, env):
    assignments = [f"{k}={v}" for k, v in {**ghc_environment(), **(env or {})}.items()]
    return ["env", f"--chdir={cwd}", *assignments, *map(str, command)]


def run_beside_ghc(*command, cwd, env=None, timeout=300, **options):
    """Like harness.run, in the folder `cwd`, with the chosen GHC on PATH."""
    # `timeout` ends the command's children too.
    line = _line_for(["timeout", "--signal=KILL", timeout, *command], cwd, env)
    return run(*line, timeout=timeout + 30, **options)


@contextlib.contextmanager
def started_beside_ghc(*command, cwd, env, **options):
    """Gives a Popen with piped output, and the id of the command's process and
    group. The Popen's status is 128 plus the signal's number if one ends it."""
    script = 'setsid sh -c \'echo $$; exec "$@"\' sh "$@"; exit $?'
    line = _line_for(["sh", "-c", script, "sh", *command], cwd, env)
    options.update(cwd=ROOT, text=True, stdout=subprocess.PIPE)
    with subprocess.Popen(line, **options) as process:
        pid = int(process.stdout.readline())
        try:
            yield process, pid
        finally:
            if process.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(pid, signal.SIGKILL)


@functools.cache
def ghc_version():
    """Such as (9, 6); (0, 0) with no GHC. It may be asked while collecting."""
    text = CHOSEN_GHC
    if not text and shutil.which("ghc"):
        text = run("ghc", "--numeric-version").stdout
    return tuple(int(part) for part in (text or "0.0").split(".")[:2])


def has_info_table_map():
    return ghc_version() >= (9, 2)


@dataclass
class Program:
    path: Path

    @property
    def folder(self):
        """Where it was built, which holds a copy of its source."""
        return self.path.parent

    def record(self, cwd, *arguments, options="", **run_options):
        """Runs it with recording on; gives the profile and the process."""
        profile = Path(cwd) / "run.census"
        result = run_beside_ghc(
            self.path,
            *arguments,
            cwd=cwd,
            env={"HEAPCENSUS": f"out={profile},{options}"},
            **run_options,
        )
        return profile, result

    def run_command(self, cwd, *arguments, flags=(), **run_options):
        """Runs it under `heapcensus run`; gives the profile and the process."""
        profile = Path(cwd) / "run.census"
        line = [HEAPCENSUS, "run", "-o", profile, *flags, "--", self.path]
        return profile, run_beside_ghc(*line, *arguments, cwd=cwd, **run_options)


def build(source, *flags, adapter=True, beside=()):
    """Builds a program with -O -rtsopts, at most once in a test run. `beside` are
    its other sources, in Haskell or C.

    Builds that differ only in -threaded share their object files.
    """
    source = Path(source)
    compiling = [flag for flag in flags if flag != "-threaded"]
    recipe = repr((CHOSEN_GHC, str(source), compiling, adapter)).encode()
    folder = BUILDS / f"{source.stem}-{hashlib.sha256(recipe).hexdigest()[:12]}"
    name = source.stem + ("-threaded" if "-threaded" in flags else "")
    BUILDS.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _empty_if_from_another_run(folder, lock)
        if not (folder / name).exists():
            files = [Path(shutil.copy2(f, folder)).name for f in [source, *beside]]
            compiler = [HEAPCENSUS, "ghc"] if adapter else ["ghc"]
            arguments = ["-O", "-rtsopts", *flags, *files, "-o", name]
            run_beside_ghc(*compiler, *arguments, cwd=folder)
    return Program(folder / name)


def _empty_if_from_another_run(folder, lock):
    lock.seek(0)
    if lock.read() != RUN_ID:
        shutil.rmtree(folder, ignore_errors=True)
        lock.truncate(0)
        lock.write(RUN_ID)
        lock.flush()
    folder.mkdir(exist_ok=True)
