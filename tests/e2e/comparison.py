"""Runs a program with and without recording, and compares what it did."""

import contextlib
import os
import random
import select
import signal
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

from harness import HEAPCENSUS, heapcensus

MIB = 1 << 20


@dataclass
class Commands:
    plain: list
    # The line that attaches the adapter, where that is another. HEAPCENSUS is
    # set for it.
    recorded: list | None = None
    env: dict = field(default_factory=dict)
    # Start `plain` with `heapcensus run`, whose findings follow its output.
    through_run: bool = False


@dataclass
class Trial:
    """A program whose output and exit status are the same in every plain run."""

    name: str
    # Builds or writes the program in the given folder, or skips.
    prepare: Callable[[Path], Commands]
    options: str = ""
    timeout: float = 120
    # The recorded run's peak may be this multiple of the plain one's, plus the
    # allowance. A forced collection copies the heap once more.
    memory_ratio: float = 2
    memory_allowance: int = 24 * MIB
    # Kill the program's child processes at random. It must have none of its own,
    # and not be started through `heapcensus run`.
    kill_children: bool = False


@dataclass
class Outcome:
    status: int
    output: bytes
    errors: list
    peak_bytes: int


def _children(pid):
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").glob("*/children"):
            yield from map(int, task.read_text().split())


def _kill_some_children(timer_pid, chance):
    for program in _children(timer_pid):
        for child in _children(program):
            if chance.random() < 0.3:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(child, signal.SIGKILL)


def _wait(pid, timeout, kill_children):
    """Gives whether the process ended in time."""
    deadline = time.monotonic() + timeout
    chance = random.Random(pid)
    ended = os.pidfd_open(pid)
    try:
        while not select.select([ended], [], [], 0.003 if kill_children else 1)[0]:
            if time.monotonic() > deadline:
                return False
            if kill_children:
                _kill_some_children(pid, chance)
        return True
    finally:
        os.close(ended)


def _observe(command, folder, env, timeout, kill_children=False):
    environment = {k: v for k, v in os.environ.items() if k != "HEAPCENSUS"}
    environment.update({k: str(v) for k, v in env.items()})
    # A child's peak starts at its parent's size, so a small one must start it.
    peak = folder / "peak"
    line = ["/usr/bin/time", "--quiet", "--format=%M", f"--output={peak}", *command]
    with open(folder / "stdout", "w+b") as out, open(folder / "stderr", "w+b") as err:
        process = subprocess.Popen(
            [str(word) for word in line],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        in_time = _wait(process.pid, timeout, kill_children)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        status = process.wait()
    errors = (folder / "stderr").read_bytes().splitlines()
    assert in_time, f"{command} did not end in {timeout} s: {errors[-5:]}"
    return Outcome(
        status,
        (folder / "stdout").read_bytes(),
        [line for line in errors if not line.startswith(b"heapcensus: ")],
        int(peak.read_text()) * 1024,
    )


def compare(trial, folder):
    """Asserts that recording changed nothing, and that its profiles open."""
    commands = trial.prepare(folder)
    plain = _observe(commands.plain, folder, commands.env, trial.timeout)

    profile = folder / "trial.census"
    line, options = commands.recorded or commands.plain, trial.options
    if commands.through_run:
        line = [HEAPCENSUS, "run", "-o", profile, "--", *commands.plain]
    else:
        options = f"out={profile},{options}"
    env = {**commands.env, "HEAPCENSUS": options}
    if trial.kill_children:
        env["LSAN_OPTIONS"] = "detect_leaks=0"  # It would wait for its own child.
    recorded = _observe(line, folder, env, trial.timeout, trial.kill_children)

    assert recorded.status == plain.status, (recorded, plain)
    if commands.through_run:
        assert recorded.output.startswith(plain.output), (recorded, plain)
        assert recorded.errors[: len(plain.errors)] == plain.errors, (recorded, plain)
    else:
        assert recorded.output == plain.output, (recorded, plain)
        assert recorded.errors == plain.errors, (recorded, plain)
    most = trial.memory_ratio * plain.peak_bytes + trial.memory_allowance
    assert recorded.peak_bytes <= most, (recorded.peak_bytes, plain.peak_bytes)
    assert profile.exists(), "nothing was recorded"
    for written in folder.glob("*.census"):
        heapcensus("info", written)
