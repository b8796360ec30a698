"""Samples of time and of allocation in Lua, and the lines of what survives."""

from collections import Counter

import pytest
from harness import data, frames, heapcensus_json, rows
from lua_harness import lua_fixture, only

lua = lua_fixture()

SAMPLING = "periodic=off,sample=500us"
ALLOCATIONS = "periodic=off,allocations=on"


def under(samples, name):
    return sum(count for stack, count in samples.items() if name in stack)


def share(samples, name):
    return 100 * under(samples, name) / sum(samples.values())


def assert_split(samples, within):
    shares = [share(samples, name) for name in ("seventy", "twenty", "ten")]
    assert shares == pytest.approx([70, 20, 10], abs=within)


# ---- Time ----


@only("lua5.4", "luajit")
def test_a_split_of_time_across_coroutines_comes_back(lua):
    lua(
        """local function work(units)
          local sum = 0
          for i = 1, units * math.random(3000) do sum = sum + i % 7 end
          coroutine.yield(sum)
        end
        local function seventy() while true do work(70) end end
        local function twenty() while true do work(20) end end
        local function ten() while true do work(10) end end
        local a, b = coroutine.wrap(seventy), coroutine.wrap(twenty)
        local c = coroutine.create(ten)
        math.randomseed(1)
        -- On a busy machine samples gather at system calls, so there are few.
        while os.clock() < 2.5 do
          for _ = 1, 50 do a() b() coroutine.resume(c) end
        end""",
        SAMPLING,
    )
    samples = lua.stacks()
    assert_split(samples, within=4)
    hottest, _ = samples.most_common(1)[0]
    assert hottest == ("main chunk <main.lua>", "seventy", "work")


def test_time_in_a_coroutine_is_on_top_of_its_resumer(lua):
    lua(
        """local function work() while os.clock() < 0.1 do for _ = 1, 1e5 do end end end
        local function job() work() return 0 end
        coroutine.wrap(job)()""",
        SAMPLING,
    )
    hottest, _ = lua.stacks().most_common(1)[0]
    assert hottest == ("main chunk <main.lua>", "job", "work")


@only("lua5.4")
def test_wrapped_coroutines_are_not_all_named_after_one(lua):
    lua(
        """local function idle() while true do coroutine.yield() end end
        local first, second = coroutine.wrap(idle), coroutine.wrap(idle)
        while os.clock() < 0.3 do for _ = 1, 1e4 do first() second() end end""",
        SAMPLING,
    )
    assert under(lua.stacks(), "wrapped coroutine") > 0


@only("lua5.1", "lua5.4")
def test_time_in_a_c_function_is_its_own(lua):
    source = "while os.clock() < 0.2 do string.find(('a'):rep(400), '.-.-b') end"
    lua(source, SAMPLING)
    assert share(lua.stacks(), "string.find") > 80


@only("lua5.4")
def test_a_deep_stack_is_cut(lua):
    source = "local function f(n) if n > 0 then f(n - 1) else spin(0.2) end end f(1e5)"
    lua(source, SAMPLING + ",depth=20")
    hottest, _ = lua.stacks().most_common(1)[0]
    assert (hottest[0], len(hottest)) == ("[truncated]", 21)


@only("lua5.4")
def test_sampling_goes_on_after_a_census_and_leaves_it_out(lua):
    lua(
        """kept = {} for i = 1, 200000 do kept[i] = {} end
        heapcensus.census()
        local function after() for _ = 1, 2e7 do end end
        after()""",
        SAMPLING + ",clock=wall",
    )
    assert share(lua.stacks(), "after") > 10
    assert share(lua.stacks(), "heapcensus.census") < 5


@only("lua5.4")
def test_only_the_wall_clock_counts_a_sleep(lua):
    source = "assert(os.execute('sleep 0.3'))"
    lua(source, SAMPLING + ",clock=wall")
    assert under(lua.stacks(), "os.execute") > 30
    lua(source, SAMPLING)
    assert under(lua.stacks(), "os.execute") < 30


# ---- Allocation ----


@only("lua5.1", "lua5.4", "luajit")
def test_a_split_of_allocation_and_its_total_come_back(lua):
    result = lua(
        """collectgarbage("stop")
        local function make(n) for _ = 1, n do garbage = {n, n} end return n end
        local function deep(n) return n == 0 and make(20) or 1 + deep(n - 1) end
        local function seventy() return 1 + make(70) end
        local function twenty() return 1 + deep(100) end
        local function ten() while true do make(10) coroutine.yield() end end
        local resume = coroutine.wrap(ten)
        -- A trace would inline them.
        if jit then jit.off(seventy) jit.off(twenty) jit.off(ten) end
        local allocated = 0
        for _ = 1, 40 do
          local before = collectgarbage("count")
          for _ = 1, 400 do seventy() twenty() resume() end
          allocated = allocated + collectgarbage("count") - before
          collectgarbage() collectgarbage("stop")
        end
        print(allocated * 1024)""",
        ALLOCATIONS,
    )
    allocated = lua.stacks("allocations", "allocated_bytes")
    assert_split(allocated, within=3)
    assert sum(allocated.values()) == pytest.approx(float(result.stdout), rel=0.02)


@only("lua5.4")
def test_the_line_that_allocates_is_named_and_not_the_one_that_takes_the_time(lua):
    lua.unchanged(data("cases/churn.lua"), options="allocations=on")
    top = heapcensus_json("top", lua.profile, "--series=allocations", "--by=line")
    assert top["rows"][0]["name"].endswith("churn.lua:2")


def test_live_objects_have_the_line_that_made_them(lua):
    lua(
        """tables, strings, closures = {}, {}, {}
        for i = 1, 30000 do
          garbage = {i, i, i, i}
          local made = {i, i, i, i}
          local text = ("%090d"):format(i)
          local closure = function() return i end
          tables[i], strings[i], closures[i] = made, text, closure
        end
        assert(heapcensus.census())"""
    )
    made = Counter()
    for row in frames(lua.profile, "origins")[-1]:
        made["".join(row["stack"]), row["line"]] += row["bytes"]
    held = lua.paths(value="bytes")
    for path, line in ("_G.tables[*]", 4), ("_G.strings[*]", 5), ("_G.closures[*]", 6):
        assert made[path, line] == pytest.approx(held[path], rel=0.4)
        assert made[path, line] > 0.95 * sum(made[path, n] for n in range(10))


def test_a_called_function_has_its_own_lines_and_a_closure_its_first(lua):
    lua(
        """local Store = {} Store.__index = Store
        function Store:add(i)
          local made = {id = i}
          self.tables[i] = made
        end
        store, closures = setmetatable({tables = {}}, Store), {}
        for i = 1, 30000 do store:add(i) end
        for i = 1, 30000 do closures[i] = function()
          return i
        end end
        assert(heapcensus.census())"""
    )
    lines = {}
    for row in sorted(frames(lua.profile, "origins")[-1], key=lambda r: r["bytes"]):
        lines["".join(row["stack"])] = row["line"]
    paths = "_G.store.tables[*]", "_G.store.tables", "_G.closures[*]"
    assert [lines[path] for path in paths] == [3, 4, 8]


@only("lua5.4")
def test_survivors_have_lines_without_holders_too(lua):
    source = "kept = {}\nfor i = 1, 20000 do\nlocal t = {i}\nkept[i] = t end"
    lua.census(source, "periodic=off")
    largest = max(rows(lua.profile, "origins"), key=lambda row: row["bytes"])
    assert (largest["file"], largest["line"]) == ("main.lua", 3)
