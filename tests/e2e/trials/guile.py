"""Hard Guile programs, with and without the JIT, under the most eager options."""

from comparison import Commands, Trial
from harness import PREFIX, data, run
from schemes import GUILE_MODULES, guile_environment

MARKS = ["guile"]

EAGER = "interval=1ms,budget=100%,holders=on,allocations=on,sample=100us,clock=wall"
OPTIONS = ["", EAGER, "holders=on,force=off", "holders=on,allocations=on,memory=64K"]
MODES = """threads waits continuations overflow signals blocked uncollected guardians
    types children busy-exit""".split()
SETTINGS = [
    {},
    {"GUILE_JIT_THRESHOLD": -1},
    {"GUILE_JIT_THRESHOLD": 0},
    {"GC_MARKERS": 1},
]


def _trial(name, script, argument, options, settings=None):
    def prepare(_):
        env = {**guile_environment(), **(settings or {})}
        paths = ["-L", GUILE_MODULES, "-C", GUILE_MODULES]
        # The first run to compile a file says so on standard error.
        compiling = f'((@ (system base compile) compile-file) "{script}")'
        cached = env["XDG_CACHE_HOME"].glob(f"guile/ccache/*{script}.go")
        if all(each.stat().st_mtime <= script.stat().st_mtime for each in cached):
            run("guile", *paths, "-c", compiling, env=env)
        line = ["guile", *paths, script, argument]
        preload = f"GUILE_LOAD_PATH={PREFIX}/lib/heapcensus/guile/preload"
        return Commands(line, ["env", preload, *line], env)

    return Trial(name, prepare, options, timeout=60)


def hard(mode, options, settings=None):
    return _trial(mode, data("guile/hard/modes.scm"), mode, options, settings)


def stack_limit(words, options):
    script = data("cases/stack-limit.scm")
    return _trial(f"stack-limit-{words}", script, words, options)


def quick():
    return [
        stack_limit(150, ""),
        stack_limit(300, EAGER),
        *(hard(mode, EAGER) for mode in MODES),
    ]


def draw(chance):
    options = chance.choice(OPTIONS)
    if chance.random() < 0.1:
        return stack_limit(chance.randrange(150, 400), options)
    return hard(chance.choice(MODES), options, chance.choice(SETTINGS))
