"""What the tests of the Lua adapter share."""

import functools
from collections import Counter

import pytest
from harness import (
    PREFIX,
    ROOT,
    frames,
    heapcensus,
    heapcensus_json,
    need_program,
    rows,
    run,
)
from schemes import installed_adapter

DEBIANS = ["lua5.1", "lua5.2", "lua5.3", "lua5.4", "luajit"]
# From 5.4.5 on, a stack is moved in another way.
NEWEST = "lua5.4.8"
LUAS = [*DEBIANS, NEWEST]
BY_HAND = "periodic=off,holders=on"

# It shares the script's first line, so as to leave the others their numbers.
PRELUDE = (
    "local heapcensus, load = require 'heapcensus', loadstring or load "
    "local function new() return setmetatable({}, {__name = 'Planted'}) end "
    "local function spin(seconds) local stop = os.clock() + seconds "
    "while os.clock() < stop do garbage = {} end end "
    "local function finalized(action) if not newproxy then "
    "return setmetatable({}, {__gc = action}) end "
    "local proxy = newproxy(true) getmetatable(proxy).__gc = action return proxy end "
)


def version_of(name):
    return "5.1" if name == "luajit" else name[3:6]


@functools.cache
def interpreter(name):
    if name in DEBIANS:
        need_program(name)
        return name
    need_program("micromamba")
    return run(ROOT / "tools/other-lua", name[3:]).stdout.strip()


@functools.cache
def environment(name):
    folder = PREFIX / "lib/lua" / version_of(name)
    found = installed_adapter(interpreter(name), folder / "heapcensus.so")
    return {**found, "LUA_CPATH": folder / "?.so"}


class Lua:
    """Runs scripts in a folder, where they record to `profile`."""

    def __init__(self, name, folder):
        self.name = name
        self.version = version_of(name)
        self.folder = folder
        self.profile = folder / "run.census"
        self.environment = environment(name)

    def command(self, source):
        (self.folder / "main.lua").write_text(PRELUDE + source)
        return [interpreter(self.name), "-l", "heapcensus", "main.lua"]

    def recording(self, options):
        if options is None:
            return self.environment
        return {**self.environment, "HEAPCENSUS": f"out=run.census,{options}"}

    def __call__(self, source, options=BY_HAND, **expectations):
        command = self.command(source)
        return run(
            *command, env=self.recording(options), cwd=self.folder, **expectations
        )

    def unchanged(self, script, *arguments, options="", env=None, **expectations):
        """Records a script through `heapcensus run`, with no path set."""
        variables = {k: v for k, v in self.environment.items() if k != "LUA_CPATH"}
        return heapcensus(
            *["run", "-o", self.profile, "--"],
            *[interpreter(self.name), script, *arguments],
            env={**variables, "HEAPCENSUS": options, **(env or {})},
            cwd=self.folder,
            **expectations,
        )

    def census(self, source, options=BY_HAND):
        """Runs `source`, then takes a census; gives its rows."""
        assert self(source + "\nassert(heapcensus.census())", options).stderr == ""
        return frames(self.profile)[-1]

    def paths(self, name=None, value="objects", frame=-1):
        """A value of one census by holder path, for one name or all."""
        totals = Counter()
        for row in frames(self.profile, "holders")[frame]:
            if name in (None, row["name"]):
                totals["".join(row.get("stack", []))] += row[value]
        return totals

    def stacks(self, series="stacks", value="samples"):
        totals = Counter()
        for row in rows(self.profile, series):
            totals[tuple(row["stack"])] += row[value]
        return totals

    def info(self):
        return heapcensus_json("info", self.profile)

    def leaks(self, *arguments):
        return heapcensus_json("leaks", self.profile, *arguments)


def only(*names):
    """Runs a test with these Luas alone."""
    return pytest.mark.parametrize("lua", names, indirect=True)


def lua_fixture():
    return pytest.fixture(name="lua", params=LUAS)(
        lambda request, tmp_path: Lua(request.param, tmp_path)
    )


def total(frame, value="objects", **wanted):
    return sum(row[value] for row in frame if wanted.items() <= row.items())
