"""What sampling, `heapcensus run` and recording that is off cost the example Scheme.

A virtual machine's speed drifts by far more than 2%, so whole runs cannot be
compared. Instead one interpreter for each variant stays alive, and they take
turns, in shuffled order, at the same slice of work of about 20 ms. All but the
running one are stopped, timer threads included. A trial adds up the wall time
of twelve slices each. Every trial has fresh processes, so that no layout of
memory is favoured. A figure is the median ratio over 31 trials, with the 97%
interval that their order gives.

The noise is measured in the same way, between two runs of one build: it is the
end of that interval that is furthest from no difference. The build without
heapcensus has the same interpreter, with its sites and safe points, which its
errors and its collector need. The sampled runs take no heap census.

"calls" is the Takeuchi function. "trees" allocates, 200 frames deep, and few of
its stacks repeat.

`heapcensus run` is timed whole, on the demo: the least CPU time of three runs.
"""

import json
import os
import random
import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measure import HEAPCENSUS, ROOT, built, cost, report, scratch

PROGRAM = ROOT / "tests/bench/scheme/slices.scm"
PROFILE = scratch("scheme") / "run.census"
TRIALS = 31
SLICES = 12
OUTSIDE_INTERVAL = 9  # Trials on each side of it.


class Interpreter:
    def __init__(self, program: Path, work: str, mode: str, options: str = ""):
        environment = {k: v for k, v in os.environ.items() if k != "HEAPCENSUS"}
        if options:
            environment["HEAPCENSUS"] = options
        self.process = subprocess.Popen(
            [program, PROGRAM, work, mode],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.warm_up = self.run_slice()
        self.seconds = 0.0

    def run_slice(self) -> float:
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        print(file=self.process.stdin, flush=True)
        microseconds = int(self.process.stdout.readline())
        self.process.send_signal(signal.SIGSTOP)
        return microseconds / 1e6

    def finish(self) -> str:
        self.process.send_signal(signal.SIGCONT)
        return self.process.communicate()[0]


@dataclass
class Trial:
    seconds: dict[str, float]
    hertz: dict[str, float]


def recorded_samples() -> int:
    command = [str(HEAPCENSUS), "top", str(PROFILE), "--series", "stacks", "--json"]
    return json.loads(subprocess.check_output(command))["total"]["samples"]


def run_trial(scheme: Path, unprofiled: Path, work: str) -> Trial:
    for earlier in PROFILE.parent.glob("*.census"):
        earlier.unlink()
    recording = f"out={PROFILE},sample=1ms,periodic=off"
    by_bytes = f"out={PROFILE.with_stem('bytes')},sample=1h,periodic=off,allocations=on"
    variants = {
        "without": Interpreter(unprofiled, work, "plain"),
        "off": Interpreter(scheme, work, "plain"),
        "off again": Interpreter(scheme, work, "plain"),
        "histogram": Interpreter(scheme, work, "histogram"),
        "recording": Interpreter(scheme, work, "plain", recording),
        "allocations": Interpreter(scheme, work, "plain", by_bytes),
    }
    try:
        for _ in range(SLICES):
            for variant in random.sample(list(variants.values()), len(variants)):
                variant.seconds += variant.run_slice()
    finally:
        output = {name: variant.finish() for name, variant in variants.items()}
    samples = {
        "histogram": int(re.findall(r"(\d+) samples in all", output["histogram"])[0]),
        "recording": recorded_samples(),
    }
    return Trial(
        {name: variant.seconds for name, variant in variants.items()},
        {
            name: count / (variants[name].warm_up + variants[name].seconds)
            for name, count in samples.items()
        },
    )


def slowdown(trials: list[Trial], name: str, base: str) -> tuple[float, float, float]:
    """In percent: the median, and the two ends of its interval."""
    percents = sorted(100 * (t.seconds[name] / t.seconds[base] - 1) for t in trials)
    return median(percents), percents[OUTSIDE_INTERVAL], percents[-1 - OUTSIDE_INTERVAL]


def report_work(work: str, trials: list[Trial]) -> None:
    for name, title in (("histogram", "with-stack-sampling"), ("recording", "to file")):
        middle, low, high = slowdown(trials, name, "off")
        hertz = median(trial.hertz[name] for trial in trials)
        report(
            f"Scheme, {work}: slowdown from 1 kHz, {title}",
            middle,
            at_most=2,
            unit="%",
            detail=f"{low:+.2f} to {high:+.2f}; {hertz:.0f} Hz taken",
        )
    middle, low, high = slowdown(trials, "allocations", "off")
    report(
        f"Scheme, {work}: slowdown from allocations=on",
        middle,
        unit="%",
        detail=f"{low:+.2f} to {high:+.2f}",
    )
    noise = max(map(abs, slowdown(trials, "off again", "off")))
    middle, low, high = slowdown(trials, "off", "without")
    report(
        f"Scheme, {work}: slowdown from recording that is off",
        middle,
        at_most=round(noise, 2),
        unit="%",
        detail=f"{low:+.2f} to {high:+.2f}; the limit is the noise",
    )


def report_run(scheme: Path) -> None:
    plain = [scheme, ROOT / "examples/scheme/demo.scm"]
    recorded = [HEAPCENSUS, "run", "-o", PROFILE, "--", *plain]
    pairs = [
        [cost(*command, stderr=subprocess.DEVNULL).cpu for command in (plain, recorded)]
        for _ in range(3)
    ]
    alone, under_run = map(min, zip(*pairs))
    report(
        "Scheme, the demo: CPU time under `heapcensus run`",
        under_run / alone,
        at_most=2,
        detail=f"{under_run:.2f} and {alone:.2f} s",
    )


def main() -> None:
    random.seed(1)
    scheme = built("//examples/scheme:scheme")
    unprofiled = built("//examples/scheme:unprofiled")
    report_run(scheme)
    for work in ("calls", "trees"):
        report_work(work, [run_trial(scheme, unprofiled, work) for _ in range(TRIALS)])


if __name__ == "__main__":
    main()
