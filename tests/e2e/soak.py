"""Compares recorded with unrecorded runs of programs drawn from seeds."""

import argparse
import collections
import random
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import trials
from comparison import compare


def attempt(name, runtime, seed):
    trial = runtime.draw(random.Random(seed))
    folder = Path(tempfile.mkdtemp(prefix=f"soak-{name}-{seed}-"))
    try:
        compare(trial, folder)
    except AssertionError as difference:
        print(
            f"{name} {trial.name} with {trial.options}: {str(difference)[:2000]}\n"
            f"  kept in {folder}; replay: tools/soak --runs 1 --seed {seed} {name}",
            flush=True,
        )
        return False
    shutil.rmtree(folder)
    return True


def main():
    known = trials.runtimes()
    parser = argparse.ArgumentParser(prog="tools/soak", description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    parser.add_argument("--jobs", type=int, default=3)
    parser.add_argument("runtimes", nargs="*", help=", ".join(known))
    arguments = parser.parse_args()
    names = arguments.runtimes or list(known)
    if not set(names) <= set(known):
        parser.error(f"the runtimes are {', '.join(known)}")

    plan = [names[run % len(names)] for run in range(arguments.runs)]
    seeds = range(arguments.seed, arguments.seed + arguments.runs)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        passed = sum(pool.map(attempt, plan, map(known.get, plan), seeds))
    print(", ".join(f"{n} of {name}" for name, n in collections.Counter(plan).items()))
    print(f"{passed} passed, {len(plan) - passed} failed")
    return passed < len(plan)


if __name__ == "__main__":
    sys.exit(main())
