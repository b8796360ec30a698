"""The Lua adapter, loaded by the stock interpreter."""

import signal
from collections import Counter

import pytest
from harness import PREFIX, frames, heapcensus_json, rows, run
from pages import code_with
from schemes import installed_adapter

MODULE = PREFIX / "lib/lua/5.4/heapcensus.so"
BY_HAND = "periodic=off,holders=on"

SPIN = """
local function spin(seconds)
  local stop = os.clock() + seconds
  while os.clock() < stop do local _ = {} end
end
"""


class Lua:
    """Runs scripts in a folder, where they record to `profile`."""

    def __init__(self, folder):
        self.folder = folder
        self.profile = folder / "run.census"
        self.environment = installed_adapter("lua5.4", MODULE)
        self.environment["LUA_CPATH"] = MODULE.parent / "?.so"

    def __call__(self, source, options=BY_HAND, **expectations):
        (self.folder / "main.lua").write_text(source)
        environment = dict(self.environment)
        if options is not None:
            environment["HEAPCENSUS"] = f"out=run.census,{options}"
        command = ["lua5.4", "-l", "heapcensus", "main.lua"]
        return run(*command, env=environment, cwd=self.folder, **expectations)

    def census(self, source):
        """Runs `source`, then takes a census; gives its rows."""
        assert self(source + "\nassert(heapcensus.census())").stderr == ""
        return frames(self.profile)[-1]

    def paths(self, name=None, value="objects"):
        """A value of the last census by holder path, for one name or all."""
        totals = Counter()
        for row in frames(self.profile, "holders")[-1]:
            if name in (None, row["name"]):
                totals["".join(row.get("stack", []))] += row[value]
        return totals

    def samples(self):
        totals = Counter()
        for row in rows(self.profile, "stacks"):
            totals[tuple(row["stack"])] += row["samples"]
        return totals

    def finished(self):
        return heapcensus_json("info", self.profile)["finished"]


@pytest.fixture
def lua(tmp_path):
    return Lua(tmp_path)


def total(frame, value="objects", **wanted):
    return sum(row[value] for row in frame if wanted.items() <= row.items())


def growth(lua, planting):
    """The censuses before and after `planting`, and what Lua says it added."""
    script = f"""
        local kept = {{}}
        for i = 1, 1000 do kept[i] = false end
        local function size() collectgarbage() return collectgarbage("count") end
        local function plant(i) {planting} end
        heapcensus.census()
        local before = size()
        for i = 1, 1000 do kept[i] = plant(i) end
        local after = size()
        heapcensus.census()
        print((after - before) * 1024)
    """
    added = float(lua(script).stdout)
    return *frames(lua.profile), added


# ---- Counts and sizes ----


def test_planted_objects_are_counted_exactly_by_name_and_line(lua):
    frame = lua.census(
        """local Point = {__name = "Point"}
        points, callbacks, files = {}, {}, {}
        for i = 1, 1234 do points[i] = setmetatable({x = i}, Point) end
        for i = 1, 567 do callbacks[i] = function() return i end end
        for i = 1, 89 do callbacks[-i] = function() return -i end end
        for i = 1, 20 do files[i] = io.tmpfile() end
        for i = 1, 5000 do setmetatable({}, Point) end"""
    )
    assert total(frame, name="Point", kind="table", type="Point") == 1234
    assert total(frame, kind="function", file="main.lua", line=4) == 567
    assert total(frame, kind="function", file="main.lua", line=5) == 89
    assert total(frame, name="FILE*", kind="userdata") == 20 + 3


@pytest.mark.parametrize(
    "kind, planting",
    [
        ("table", "return {}"),
        ("table", "return {i, i, i}"),
        ("table", "return {kept = i, size = i, plant = i}"),
        ("string", "return ('%50d'):format(i)"),
        ("function", "return function() return i end"),
        ("userdata", "local f = io.tmpfile() f:close() return f"),
    ],
)
def test_sizes_agree_with_the_collector(lua, kind, planting):
    before, after, added = growth(lua, planting)
    assert total(after, kind=kind) - total(before, kind=kind) == 1000
    counted = total(after, "bytes", kind=kind) - total(before, "bytes", kind=kind)
    assert counted == pytest.approx(added, rel=0.02)


def test_a_thread_is_never_taken_for_more_than_it_is(lua):
    planting = (
        "local c = coroutine.create(coroutine.yield) coroutine.resume(c) return c"
    )
    before, after, added = growth(lua, planting)
    assert total(after, kind="thread") - total(before, kind="thread") == 1000
    counted = total(after, "bytes", kind="thread")
    assert 0.8 * added < counted - total(before, "bytes", kind="thread") <= added


def test_what_cannot_be_seen_is_unattributed_and_totals_add_up(lua):
    result = lua(
        """emptied = {}
        for i = 1, 1 << 16 do emptied[i] = true end
        for i = 1, 1 << 16 do emptied[i] = nil end
        collectgarbage()
        local live = collectgarbage("count") * 1024
        heapcensus.census()
        print(live)"""
    )
    for series in "heap", "holders":
        [frame] = frames(lua.profile, series)
        assert total(frame, "bytes") == pytest.approx(float(result.stdout), abs=512)
        assert total(frame, "bytes", name="(unattributed)") >= 16 << 16


# ---- Paths ----

PLANT = 'local function new() return setmetatable({}, {__name = "Planted"}) end\n'


@pytest.mark.parametrize(
    "source, path",
    [
        ("cache = {sessions = {new()}}", "_G.cache.sessions[*]"),
        ("far = {a = {b = new()}} near = {c = far.a.b}", "_G.near.c"),
        ("t = {['a b'] = new()}", '_G.t["a b"]'),
        ("t = {['a\\0\\27b'] = new()}", "_G.t[*]"),
        ("t = {[('long'):rep(99)] = new()}", "_G.t[*]"),
        ("t = {[true] = new()}", "_G.t[*]"),
        ("t = {[0.5] = new()}", "_G.t[*]"),
        ("t = {[print] = new()}", "_G.t[*]"),
        ("t = {[new()] = 1}", "_G.t<key>"),
        ("t = setmetatable({}, new())", "_G.t<metatable>"),
        ("do local x = new() function f() return x end end", "_G.f<upvalue x>"),
        ("local x = new() function f() return x end t = {x = x}", "_G.t.x"),
        ("local cache = {last = new()}", "local cache.last"),
        ("debug.getregistry().mine = new()", "registry.mine"),
        ("debug.setmetatable(0, {unit = new()})", "metatables.unit"),
        ("t = {next = {next = {next = new()}}}", "_G.t.next..."),
        (
            "c = coroutine.create(function() local x = new() coroutine.yield() end)"
            " coroutine.resume(c)",
            "_G.c<local x>",
        ),
        (
            "c = coroutine.create(function(...) coroutine.yield() end)"
            " coroutine.resume(c, new())",
            "_G.c<stack>",
        ),
        (
            "do local x = new() c = coroutine.create(function() return x end) end",
            "_G.c<stack><upvalue x>",
        ),
    ],
)
def test_an_object_is_held_by_its_shortest_path(lua, source, path):
    lua.census(PLANT + source)
    assert lua.paths("Planted") == {path: 1}


def test_keys_of_a_map_are_not_names_but_globals_are(lua):
    lua.census(
        PLANT
        + """map = {}
        for i = 1, 20000 do map["key" .. i] = {item = new()} end
        for i = 1, 500 do _G["global" .. i] = new() end"""
    )
    expected = {f"_G.global{i}": 1 for i in range(1, 501)}
    assert lua.paths("Planted") == expected | {"_G.map[*].item": 20000}


def test_paths_stay_few_when_small_tables_have_ever_new_keys(lua):
    lua(
        """for round = 1, 10 do
          users = {}
          for i = 1, 3000 do users[i] = {["token" .. round .. "_" .. i] = {}} end
          heapcensus.census()
        end"""
    )
    assert len({tuple(r.get("stack", [])) for r in rows(lua.profile, "holders")}) < 600
    held = lua.paths("table")
    assert sum(n for path, n in held.items() if path.startswith("_G.users[")) == 6000


def test_leaks_names_a_growing_table_by_its_path(lua):
    lua(
        """cache = {sessions = {}, settings = {}}
        for i = 1, 20000 do cache.settings[i] = {} end
        local function serve(id)
          cache.sessions["session" .. id] = {user = "user" .. id, history = {id}}
        end
        for round = 1, 30 do
          for i = 1, 1000 do serve(round * 1000 + i) end
          heapcensus.census()
        end"""
    )
    found = heapcensus_json("leaks", lua.profile)
    assert found["verdict"] == "leak"
    assert found["suspects"][0]["name"] == "_G.cache.sessions"


def test_the_program_in_the_docs_leaks_as_they_say(lua):
    lua(code_with("docs/lua.md", "lua", "serve"), "holders=on,budget=100%")
    [suspect, *_] = heapcensus_json("leaks", lua.profile)["suspects"]
    assert suspect["name"] == "_G.cache.sessions"


# ---- Awkward heaps ----


def test_a_chain_a_million_deep_is_counted(lua):
    frame = lua.census(
        """local Link = {__name = "Link"}
        for _ = 1, 1000000 do list = setmetatable({next = list}, Link) end"""
    )
    assert total(frame, name="Link") == 1000000
    expected = {"_G.list": 1, "_G.list.next": 1, "_G.list.next...": 999998}
    assert lua.paths("Link") == expected


def test_a_very_deep_stack_keeps_its_two_ends(lua):
    lua(
        PLANT
        + """local outer = new()
        local function descend(depth)
          if depth > 0 then return 1 + descend(depth - 1) end
          local inner = new()
          assert(heapcensus.census())
          return 0
        end
        descend(150000)"""
    )
    assert lua.paths("Planted") == {"local outer": 1, "local inner": 1}


def test_weak_tables_are_not_blamed_for_what_others_hold(lua):
    lua.census(
        PLANT
        + """values = setmetatable({}, {__mode = "v"})
        keys = setmetatable({}, {__mode = "k"})
        local far = {away = {value = new(), key = new(), shared = new()}}
        values[1], values[2] = far.away.value, new()
        keys[far.away.key], keys[far], keys[new()] = new(), far.away.shared, new()"""
    )
    assert lua.paths("Planted") == {
        "local far.away.value": 1,
        "local far.away.key": 1,
        "local far.away.shared": 1,
        "_G.keys[*]": 1,
    }


@pytest.mark.parametrize("chunk", ["source", "string.dump(load(source))"])
def test_a_function_that_is_half_loaded_does_no_harm(lua, chunk):
    result = lua(
        f"""local source = "local a = 'x' return (function() return a, b end)()"
        local next_byte = ({chunk}):gmatch(".")
        print(load(function() assert(heapcensus.census()) return next_byte() end)())"""
    )
    assert result.stdout == "x\tnil\n"


def test_no_metamethod_runs(lua):
    frame = lua.census(
        """local Trap = {__name = "Trap", __metatable = false}
        for _, event in ipairs{"index", "pairs", "len", "eq", "tostring"} do
          Trap["__" .. event] = function() os.exit(9) end
        end
        trap = setmetatable({}, setmetatable(Trap, Trap))
        odd = setmetatable({}, {__name = {}, __mode = 7})"""
    )
    assert total(frame, name="Trap") == 2


def test_finalizers_may_change_the_heap_fail_and_call_the_module(lua):
    result = lua(
        """risen = {}
        local Phoenix = {__name = "Phoenix"}
        function Phoenix.__gc(self)
          risen[#risen + 1] = self
          assert(not heapcensus.census() and not heapcensus.stop())
          assert(heapcensus.marker("finalized"))
          refused = true
          error("a finalizer fails")
        end
        collectgarbage()
        for _ = 1, 10 do setmetatable({}, Phoenix) end
        assert(heapcensus.census())
        print(#risen, refused)"""
    )
    assert result.stdout == "10\ttrue\n"
    assert lua.paths("Phoenix") == {"_G.risen[*]": 10}


def test_a_stopped_collector_stays_stopped_and_collects_nothing(lua):
    result = lua(
        """collectgarbage("stop")
        setmetatable({}, {__gc = function() print("finalized") end})
        heapcensus.census()
        print(collectgarbage("isrunning"))"""
    )
    assert result.stdout == "false\nfinalized\n"


# ---- Starting, stopping and periodic censuses ----


@pytest.mark.parametrize(
    "program",
    [
        "spin(0.3)",
        "collectgarbage('generational') spin(0.3)",
        "coroutine.wrap(spin)(0.3)",
        "coroutine.resume(coroutine.create(spin), 0.3)",
        "for i = 1, 15 do os.execute('sleep 0.02') _G[i] = ('x'):rep(2000) end",
    ],
)
def test_loading_the_module_is_enough_for_periodic_censuses(lua, program):
    lua(SPIN + program, "interval=10ms")
    assert len(frames(lua.profile)) >= 10
    assert lua.finished()


def test_a_short_script_gets_a_census_as_it_ends(lua):
    lua('kept = setmetatable({}, {__name = "Kept"})', "interval=100s")
    [frame] = frames(lua.profile)
    assert total(frame, name="Kept") == 1


def test_os_exit_finishes_the_file_and_keeps_its_status(lua):
    lua(PLANT + "local kept = new() os.exit(7)", "interval=100s,holders=on", status=7)
    assert lua.finished()
    assert lua.paths("Planted") == {"local kept": 1}


def test_a_killed_run_keeps_its_frames(lua):
    source = "heapcensus.census() heapcensus.census() os.execute('kill -9 $PPID')"
    lua(source, status=-signal.SIGKILL)
    assert len(frames(lua.profile)) == 2
    assert not lua.finished()


def test_without_the_variable_nothing_is_recorded_or_replaced(lua):
    source = "print(heapcensus.census()) print(debug.getupvalue(coroutine.wrap, 1))"
    assert lua(source, None).stdout == "nil\tnot recording\n\n"
    assert [file.name for file in lua.folder.iterdir()] == ["main.lua"]


def test_a_bad_option_gets_one_line_and_the_program_runs(lua):
    result = lua("print('ran')", "intreval=1s")
    [complaint] = result.stderr.splitlines()
    assert "intreval" in complaint
    assert result.stdout == "ran\n"
    assert not lua.profile.exists()


def test_a_program_can_start_and_stop_for_itself(lua):
    lua(
        """assert(select(2, heapcensus.start("depth=none")):find("depth"))
        assert(select(2, heapcensus.start("out=absent/run.census")):find("absent"))
        for _, name in ipairs{"first", "run"} do
          assert(heapcensus.start("periodic=off,sample=1ms,out=" .. name .. ".census"))
          assert(not heapcensus.start())
          assert(heapcensus.marker(name) and heapcensus.census() and heapcensus.stop())
        end""",
        None,
    )
    for name in "first", "run":
        markers = heapcensus_json("info", lua.folder / f"{name}.census")["markers"]
        assert [marker["text"] for marker in markers] == [name]


def test_the_programs_own_hook_is_left_alone(lua):
    source = "local function h() end debug.sethook(h, '', 99) spin(0.05)"
    lua(SPIN + source + " assert(debug.gethook() == h)", "interval=1ms,sample=1ms")


COROUTINE_BEHAVIOUR = """
local function show(...) print(select("#", ...), ...) end
local echo = coroutine.wrap(function(...) return coroutine.yield(...) end)
show(echo(1, nil)) show(echo(nil, 2, nil)) show(pcall(function() echo() end))
show(pcall(coroutine.resume, 1)) show(pcall(coroutine.wrap))
show(coroutine.resume(coroutine.running()))
show(coroutine.resume(coroutine.create(error), 42))
show(coroutine.resume(coroutine.create(math.max), 1, 3, 2))
show(pcall(function() coroutine.wrap(function() error("inside") end)() end))
show(pcall(coroutine.wrap(function()
  local _ <close> = setmetatable({}, {__close = function() error("closing") end})
  error("first")
end)))
local function nest(n) deepest = n return coroutine.wrap(nest)(n + 1) end
show((pcall(nest, 1)), deepest)
"""


def test_coroutines_behave_as_in_stock_lua(lua):
    stock = lua(COROUTINE_BEHAVIOUR, None).stdout
    assert lua(COROUTINE_BEHAVIOUR, "interval=1ms,sample=50us").stdout == stock


# ---- Stack samples ----

SAMPLING = "periodic=off,sample=500us"


def under(samples, name):
    return sum(count for stack, count in samples.items() if name in stack)


def share(samples, name):
    return 100 * under(samples, name) / sum(samples.values())


def test_a_split_across_coroutines_comes_back(lua):
    lua(
        """local function work(units)
          local sum = 0
          for i = 1, units * math.random(3000) do sum = sum + i % 7 end
          coroutine.yield()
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
    samples = lua.samples()
    for name, planted in ("seventy", 70), ("twenty", 20), ("ten", 10):
        assert share(samples, name) == pytest.approx(planted, abs=4)
    hottest, _ = samples.most_common(1)[0]
    assert hottest == ("main chunk <main.lua>", "seventy", "work")


def test_wrapped_coroutines_are_not_all_named_after_one(lua):
    lua(
        """local function idle() while true do coroutine.yield() end end
        local first, second = coroutine.wrap(idle), coroutine.wrap(idle)
        while os.clock() < 0.3 do first() second() end""",
        SAMPLING,
    )
    assert under(lua.samples(), "wrapped coroutine") > 0


def test_time_in_a_c_function_is_its_own(lua):
    source = "while os.clock() < 0.3 do string.find(('a'):rep(400), '.-.-b') end"
    lua(source, SAMPLING)
    assert share(lua.samples(), "string.find") > 80


def test_a_deep_stack_is_cut(lua):
    source = "local function f(n) if n > 0 then f(n - 1) else spin(0.2) end end f(1e5)"
    lua(SPIN + source, SAMPLING + ",depth=20")
    hottest, _ = lua.samples().most_common(1)[0]
    assert (hottest[0], len(hottest)) == ("[truncated]", 21)


def test_sampling_goes_on_after_a_census_and_leaves_it_out(lua):
    lua(
        """kept = {} for i = 1, 200000 do kept[i] = {} end
        heapcensus.census()
        local function after() for _ = 1, 2e7 do end end
        after()""",
        SAMPLING + ",clock=wall",
    )
    assert share(lua.samples(), "after") > 10
    assert share(lua.samples(), "heapcensus.census") < 5


def test_only_the_wall_clock_counts_a_sleep(lua):
    source = "assert(os.execute('sleep 0.5'))"
    lua(source, SAMPLING + ",clock=wall")
    assert under(lua.samples(), "os.execute") > 30
    lua(source, SAMPLING)
    assert under(lua.samples(), "os.execute") < 30
