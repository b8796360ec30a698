"""Hard Haskell programs, across link modes, collectors and options."""

import functools
import random
import tempfile
from dataclasses import dataclass

import ghc_generator
from comparison import MIB, Commands, Trial
from ghc_harness import BUILDS, PROGRAMS, build, ghc_environment, run_beside_ghc
from harness import HEAPCENSUS, data

MARKS = ["ghc"]

EAGER = "interval=1ms,budget=100%,holders=on"
SAMPLED = EAGER + ",allocations=on,sample=1ms"
CLONED = EAGER + ",snapshots=on"
OPTIONS = [
    "",
    EAGER,
    SAMPLED,
    CLONED,
    CLONED + ",allocations=on,hugepages=on",
    "interval=2ms,budget=100%,threads=3",
    "holders=on,force=off",
    "holders=on,closures=thunks,memory=64K",
]

HARD_MODES = """threads async stm weak compact ffi callback caps fork process sums array
    shrink par deadlock cont overflow overflow2 stackoverflow throw immediate cexit
    cexitu exitbusy exec""".split()
LIMITS = {"overflow": ["-M32m"], "overflow2": ["-M32m"], "stackoverflow": ["-K4m"]}
NONMOVING = "--nonmoving-gc"
WITH_CHILDREN = {"fork", "process", "exec"}


@functools.cache
def _compile_preload(program):
    """The first `heapcensus run` does it, which a trial's time must not count."""
    with tempfile.TemporaryDirectory() as folder:
        line = [HEAPCENSUS, "run", "--", program, "+RTS", "--info"]
        run_beside_ghc(*line, cwd=folder, status=None)


@dataclass(frozen=True)
class Way:
    link: str  # static, dynamic or preloaded
    capabilities: int = 0  # Zero stands for the runtime without -threaded.
    collector: str = ""

    def __str__(self):
        threads = f"-N{self.capabilities}" if self.capabilities else ""
        return self.link + threads + self.collector

    def commands(self, sources, arguments, runtime_flags):
        flags = ["-dynamic"] if self.link != "static" else []
        flags += ["-threaded"] if self.capabilities else []
        preloaded = self.link == "preloaded"
        program = build(sources[0], *flags, adapter=not preloaded, beside=sources[1:])
        if preloaded:
            _compile_preload(program.path)
        line = [program.path, *arguments, "+RTS", *runtime_flags]
        line += [f"-N{self.capabilities}"] if self.capabilities else []
        line += [self.collector] if self.collector else []
        return Commands(line, env=ghc_environment(), through_run=preloaded)


def _trial(name, way, options, sources, arguments=(), limits=(), **more):
    return Trial(
        f"{name}-{way}",
        lambda _: way.commands(sources(), arguments, limits),
        options,
        # A forced collection copies the heap, which may never have been copied
        # at that size, and the runtime keeps both copies.
        memory_ratio=3,
        # To preload, `heapcensus run` starts GHC, whose peak counts too.
        memory_allowance=(192 if way.link == "preloaded" else 48) * MIB,
        **more,
    )


def case(name, way, options):
    return _trial(name, way, options, lambda: [data(f"cases/{name}.hs")], timeout=60)


def hard(mode, way, options, **more):
    sources = [data("cases/Hard.hs"), data("cases/hard.c")]
    limits = LIMITS.get(mode, [])
    return _trial(mode, way, options, lambda: sources, [mode], limits, **more)


def _generated_sources(seed):
    path = BUILDS / f"generated/Generated{seed}.hs"
    text = ghc_generator.module(seed)
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{random.SystemRandom().random()}")
        draft.write_text(text)
        draft.rename(path)
    return [path, PROGRAMS / "Pieces.hs"]


def generated(seed, number, way, options, **more):
    name = f"generated-{seed}-{number}"
    return _trial(
        name, way, options, lambda: _generated_sources(seed), [number], **more
    )


def quick():
    ways = [Way("static"), Way("static", 2), Way("static", 0, "-c"), Way("static", 1)]
    return [
        case("Workers", Way("preloaded"), "interval=1ms,budget=100%"),
        case("Pipe", Way("static", 2), ""),
        case("Pipe", Way("preloaded", 2), ""),
        *(
            hard(mode, ways[i % 4], [EAGER, SAMPLED, CLONED][i % 3])
            for i, mode in enumerate(HARD_MODES)
        ),
        *(generated(0, i, Way("dynamic", i % 3), EAGER) for i in range(3)),
        generated(0, 3, Way("dynamic"), CLONED, kill_children=True),
        hard("stm", Way("static", 2, NONMOVING), CLONED, kill_children=True),
    ]


def draw(chance):
    link = chance.choice(["static", "static", "static", "dynamic", "preloaded"])
    collectors = ["", "", "-c", "-G1", "-G3", "-A64k"]
    collectors += [NONMOVING] if link == "static" else []
    way = Way(link, chance.choice([0, 0, 1, 2, 4]), chance.choice(collectors))
    options = chance.choice(OPTIONS)
    if way.collector == NONMOVING:  # It is refused there, with a message.
        options = options.replace("closures=thunks,", "")
    kills = "snapshots=on" in options and link != "preloaded" and chance.random() < 0.5
    # Some hard programs wait for finalizers, which that collector may put off.
    if chance.random() < 0.15 and way.collector != NONMOVING:
        mode = chance.choice(HARD_MODES)
        kills = kills and mode not in WITH_CHILDREN
        return hard(mode, way, options, kill_children=kills)
    number = chance.randrange(ghc_generator.PROGRAMS_IN_A_MODULE)
    return generated(chance.randrange(2), number, way, options, kill_children=kills)
