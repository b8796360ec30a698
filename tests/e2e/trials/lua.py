"""Hard and generated Lua programs, in every Lua and with eager options."""

import lua_generator
import lua_harness
from comparison import Commands, Trial
from harness import data

MARKS = ["lua"]

EAGER = "interval=50us,budget=100%,holders=on"
OPTIONS = [
    EAGER,
    EAGER + ",sample=50us,allocations=on",
    EAGER + ",snapshots=on",
    "interval=1ms,sample=200us,clock=wall,signal=USR1",
    EAGER + ",memory=64K,allocations=on,data=on",
    "",
]


def _commands(name, script):
    """LUA_INIT leaves the command line as it is, which messages quote."""
    loader = {"LUA_INIT": "require 'heapcensus'"}
    line = [lua_harness.interpreter(name), script]
    return Commands(line, env={**lua_harness.environment(name), **loader})


def case(script, name, options):
    return Trial(
        f"{script}-{name}",
        lambda _: _commands(name, data(f"cases/{script}.lua")),
        options,
    )


def generated(seed, name, options):
    def prepare(folder):
        (folder / "generated.lua").write_text(lua_generator.program(seed))
        return _commands(name, "generated.lua")

    return Trial(
        f"generated-{seed}-{name}",
        prepare,
        options,
        kill_children="snapshots=on" in options,
    )


def quick():
    return [
        case("hook", "lua5.4", OPTIONS[1]),
        *(
            generated(10 * i + j, name, OPTIONS[(i + 2 * j) % 5])
            for i, name in enumerate(lua_harness.LUAS)
            for j in range(2)
        ),
    ]


def draw(chance):
    name, options = chance.choice(lua_harness.LUAS), chance.choice(OPTIONS)
    return generated(chance.randrange(1 << 30), name, options)
