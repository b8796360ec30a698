"""Hard Python programs, on Debian's Python and on the newest."""

from comparison import Commands, Trial
from python_harness import ENVIRONMENT, PACKAGE_PATH, PROGRAMS, PYTHONS, interpreter

MARKS = ["python"]

EAGER = "interval=1ms,budget=100%,holders=on"
OPTIONS = ["", EAGER, f"{EAGER},allocations=on", f"{EAGER},memory=256K,data=on"]
SCRIPTS = ["threads", "coroutines", "processes", "shapes"]


def _trial(script, which, options, seed):
    def prepare(_):
        line = [interpreter(which), PROGRAMS / f"hard/{script}.py", seed]
        startup = PACKAGE_PATH / "heapcensus/startup"
        return Commands(line, ["env", f"PYTHONPATH={startup}", *line], ENVIRONMENT)

    return Trial(f"{script}{seed}-{which}", prepare, options)


def quick():
    return [
        _trial(script, which, f"{EAGER},allocations=on", 1)
        for script in SCRIPTS
        for which in PYTHONS
    ] + [
        # It stops tracemalloc while the monitor's thread waits for the GIL.
        _trial("shapes", "debian", EAGER, 30080)
    ]


def draw(random):
    script = random.choice([*SCRIPTS, "shapes"])
    which, options = random.choice(PYTHONS), random.choice(OPTIONS)
    return _trial(script, which, options, random.randrange(10**6))
