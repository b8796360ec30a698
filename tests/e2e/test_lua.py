"""What a census of Lua's heap counts, and how it names objects and holders."""

import pytest
from harness import frames, rows
from lua_harness import DEBIANS, lua_fixture, only, total

lua = lua_fixture()


def growth(lua, planting):
    """The censuses before and after `planting`, and what Lua says it added."""
    script = f"""if jit then jit.off() end
        local kept = {{}}
        for i = 1, 1000 do kept[i] = false end
        local function size()
          for _ = 1, 8 do collectgarbage() end
          return collectgarbage("count")
        end
        local function plant(i) {planting} end
        local before = size()
        heapcensus.census()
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
    if lua.name != "luajit":
        assert total(frame, name="FILE*", kind="userdata", owns="native") == 20 + 3


@pytest.mark.parametrize(
    "kind, planting",
    [
        ("table", "return {kept = i, size = i, plant = i, i, i, i}"),
        ("table", "local t = {} for k = 1, 9 do t[k] = k end t[9] = nil return t, #t"),
        ("string", "return ('x'):rep(500) .. i"),
        ("function", "return function() return i end"),
        ("userdata", "local f = io.tmpfile() f:close() return f"),
        (
            "thread",
            "local c = coroutine.create(plant) coroutine.resume(c, 0) return c",
        ),
    ],
)
def test_sizes_agree_with_the_collector(lua, kind, planting):
    before, after, added = growth(
        lua, "if i == 0 then coroutine.yield() end " + planting
    )
    assert total(after, kind=kind) - total(before, kind=kind) == 1000
    counted = total(after, "bytes", kind=kind) - total(before, "bytes", kind=kind)
    assert counted == pytest.approx(added, rel=0.02)


@only("luajit")
@pytest.mark.parametrize("ctype", ["'double[12]'", "'char[?]', 300", "'int *'"])
def test_sizes_of_cdata_agree_with_the_collector(lua, ctype):
    planting = f"ffi = ffi or require 'ffi' return ffi.new({ctype})"
    before, after, _ = growth(lua, planting)
    assert total(after, kind="cdata", owns="native") == 1000
    each = lua(
        f"""jit.off() local ffi = require 'ffi' collectgarbage('stop')
        local ctype = ffi.typeof(({ctype.split(',')[0]}))
        local before = collectgarbage('count')
        local made = ffi.new(ctype, select(2, {ctype}))
        print((collectgarbage('count') - before) * 1024)""",
        None,
    )
    assert total(after, "bytes", kind="cdata") == 1000 * float(each.stdout)


def test_slots_that_hold_numbers_are_counted_apart_from_the_spare_ones(lua):
    source = "numbers = {} for i = 1, 3000 do numbers[i] = i end"
    slot = 8 if lua.name == "luajit" else 16
    for options in "periodic=off", "periodic=off,holders=on":
        frame = lua.census(source, options)
        assert total(frame, "bytes", name="numbers in tables") == 3000 * slot
    held = lua.paths(value="bytes")
    assert held["_G.numbers"] == pytest.approx(4096 * slot, abs=80)


def test_empty_room_and_code_are_attributed_and_totals_add_up(lua):
    result = lua(
        """if jit then jit.off() end
        emptied, compiled = {}, {}
        for i = 1, 65536 do emptied[i] = true end
        for i = 1, 65536 do emptied[i] = nil end
        for i = 1, 100 do compiled[i] = load(("x = x + 1 "):rep(1000), "=made") end
        for _ = 1, 16 do collectgarbage() end
        local live = collectgarbage("count") * 1024
        heapcensus.census()
        print(live)"""
    )
    for series in "heap", "holders":
        [frame] = frames(lua.profile, series)
        assert total(frame, "bytes") == pytest.approx(float(result.stdout), abs=512)
        assert total(frame, "bytes", name="(unattributed)") < 8192
    held = lua.paths(value="bytes")
    assert held["_G.emptied"] >= 8 << 16
    assert held["_G.compiled[*]<code>"] >= 100 * 3000 * 4


def test_a_census_without_a_collection_leaves_the_garbage_out(lua):
    source = """collectgarbage("stop")
        values = setmetatable({}, {__mode = "v"})
        keys = setmetatable({}, {__mode = "k"})
        kept = new()
        for i = 1, 100 do values[i], keys[new()] = new(), new() end
        values.kept, keys[kept] = kept, new()"""
    for options in "periodic=off", "periodic=off,holders=on":
        assert total(lua.census(source, options), name="Planted") == 2


def test_a_weak_key_that_its_value_holds_is_kept_only_where_lua_keeps_it(lua):
    result = lua(
        """collectgarbage("stop")
        keys = setmetatable({}, {__mode = "k"})
        do local key = new() keys[key] = {owner = key} end
        local _ = {1, 2, 3, 4, {}, {}, {}}
        heapcensus.census()
        collectgarbage() collectgarbage()
        print(next(keys) and 1 or 0)"""
    )
    assert total(frames(lua.profile)[0], name="Planted") == int(result.stdout)


# ---- Classes ----

MIDDLECLASS = """
    local dictionary = {} dictionary.__index = dictionary
    local kinds = {{name = "Wanted", __instanceDict = dictionary}}
    it = setmetatable({class = kinds[1]}, dictionary)"""


@pytest.mark.parametrize(
    "source",
    [
        "local Wanted = {} Wanted.__index = Wanted it = setmetatable({}, Wanted)",
        "local Wanted = {} local mt = {__index = Wanted} it = setmetatable({}, mt)",
        "app = {Wanted = {}} it = setmetatable({}, {__index = app.Wanted})",
        "do local Wanted = {} function f() return setmetatable({}, Wanted) end end"
        " it = f()",
        "it = require 'pl.class'() it._name = 'Wanted' it = it()",
        MIDDLECLASS,
    ],
)
@only(*DEBIANS)
def test_a_class_is_named(lua, source):
    assert total(lua.census(source), name="Wanted", kind="table") == 1


def test_a_class_that_is_a_module_has_its_name_and_its_line(lua):
    (lua.folder / "account.lua").write_text(
        """-- An account.
        local M = {}
        M.__index = M
        function M.new() return setmetatable({}, M) end
        return M"""
    )
    frame = lua.census("a, b = require 'account'.new(), require 'account'.new()")
    assert total(frame, name="account", file="./account.lua", line=2) == 2


def test_a_class_keeps_its_name_when_its_variable_has_gone(lua):
    source = """local Wanted = {} Wanted.__index = Wanted
        it = setmetatable({}, Wanted)
        heapcensus.census()
        more = ("x"):rep(100000)"""
    lua(source, "interval=100s")
    assert [total(frame, name="Wanted") for frame in frames(lua.profile)] == [1, 1]


# ---- Paths ----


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
@only("lua5.1", "lua5.3", "lua5.4", "luajit")
def test_an_object_is_held_by_its_shortest_path(lua, source, path):
    lua(source + "\nassert(heapcensus.census())")
    assert lua.paths("Planted") == {path: 1}


def test_a_loops_variable_does_not_own_what_a_table_keeps(lua):
    lua(
        """local Session = {__name = "Session"}
        local sessions = {setmetatable({}, Session), setmetatable({}, Session)}
        for i = 1, 1 do
          local session, own = sessions[i], setmetatable({}, Session)
          assert(heapcensus.census())
        end"""
    )
    assert lua.paths("Session") == {"local sessions[*]": 2, "local own": 1}


def test_keys_of_a_map_are_not_names_but_globals_are(lua):
    names = [f"global{i}" for i in range(500)]
    lua.census(
        """map = {}
        for i = 1, 20000 do map["key" .. i] = {item = new()} end
        """
        + " ".join(f"{name} = new()" for name in names)
    )
    expected = {f"_G.{name}": 1 for name in names}
    assert lua.paths("Planted") == expected | {"_G.map[*].item": 20000}


def test_a_dictionary_in_the_code_is_a_map(lua):
    lua.census("words = {" + "".join(f"w{i} = new()," for i in range(2000)) + "}")
    assert lua.paths("Planted") == {"_G.words[*]": 2000}


@pytest.mark.parametrize("options, most", [("", 400), (",data=on", 5000)])
@only("lua5.4")
def test_paths_stay_few_when_small_tables_have_ever_new_keys(lua, options, most):
    lua(
        """for round = 1, 10 do
          users = {}
          for i = 1, 3000 do users[i] = {["token" .. round .. "_" .. i] = {}} end
          heapcensus.census()
        end""",
        "periodic=off,holders=on" + options,
    )
    assert len({tuple(r.get("stack", [])) for r in rows(lua.profile, "holders")}) < most
    held = lua.paths("table")
    assert sum(n for path, n in held.items() if path.startswith("_G.users[")) == 6000


def test_of_equal_holders_the_first_by_name_is_chosen_in_any_order(lua):
    for order in "abc", "cab", "bca":
        holders = " ".join(f"t.{name} = {{x = it}}" for name in order)
        lua.census(f"t = {{}} do local it = {{new()}} {holders} end")
        assert lua.paths("Planted") == {"_G.t.a.x[*]": 1}


# ---- Awkward heaps ----


@only("lua5.4", "luajit")
def test_a_chain_a_million_deep_is_counted(lua):
    frame = lua.census(
        """local Link = {__name = "Link"}
        for _ = 1, 1000000 do list = setmetatable({next = list}, Link) end"""
    )
    assert total(frame, name="Link") == 1000000
    expected = {"_G.list": 1, "_G.list.next": 1, "_G.list.next...": 999998}
    assert lua.paths("Link") == expected


def test_a_very_deep_stack_is_read_whole(lua):
    depth = 6000 if lua.version == "5.1" else 150000
    lua(
        f"""if jit then jit.off() end -- A trace drops variables that are dead.
        local outer, Held = new(), {{__name = "Held"}}
        local function descend(depth)
          local held = setmetatable({{}}, Held)
          if depth > 1 then return 1 + descend(depth - 1) end
          local inner = new()
          assert(heapcensus.census())
          return 0
        end
        descend({depth})"""
    )
    assert lua.paths("Planted") == {"local outer": 1, "local inner": 1}
    assert lua.paths("Held") == {"local held": depth}


def test_weak_tables_are_not_blamed_for_what_others_hold(lua):
    lua.census(
        """values = setmetatable({}, {__mode = "v"})
        keys = setmetatable({}, {__mode = "k"})
        local far = {away = {value = new(), key = new(), shared = new()}}
        ;(function()
          values[1], values[2] = far.away.value, new()
          keys[far.away.key], keys[far], keys[new()] = new(), far.away.shared, new()
        end)()"""
    )
    assert lua.paths("Planted") == {
        "local far.away.value": 1,
        "local far.away.key": 1,
        "local far.away.shared": 1,
        "_G.keys[*]": 1,
    }


def test_a_long_chain_of_weak_keys_is_counted(lua):
    frame = lua.census(
        """keys, first = setmetatable({}, {__mode = "k"}), {}
        local key = first
        for _ = 1, 500 do keys[key] = new() key = keys[key] end
        key = nil"""
    )
    assert total(frame, name="Planted") == 500


@pytest.mark.parametrize("chunk", ["source", "string.dump(load(source))"])
def test_a_function_that_is_half_loaded_does_no_harm(lua, chunk):
    result = lua(
        f"""local source = "local a = 'x' return (function() return a, b end)()"
        local next_byte = ({chunk}):gmatch(".")
        local function read() assert(heapcensus.census()) return next_byte() end
        print(_G.load(read)())""",
        "periodic=off,holders=on,force=off",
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


def test_finalizers_may_change_the_heap_and_call_the_module(lua):
    result = lua(
        """risen = {}
        local function rise()
          risen[#risen + 1] = new()
          refused = not heapcensus.census() and not heapcensus.stop()
          assert(heapcensus.marker("finalized"))
        end
        collectgarbage()
        ;(function() for _ = 1, 10 do finalized(rise) end end)()
        assert(heapcensus.census())
        print(#risen, refused)"""
    )
    assert result.stdout == "10\ttrue\n"
    assert lua.paths("Planted") == {"_G.risen[*]": 10}


def test_a_finalizer_that_fails_does_not_stop_a_census(lua):
    source = "collectgarbage() it = new(); (function() finalized(error) end)()"
    assert total(lua.census(source), name="Planted") == 1


@pytest.mark.parametrize(
    "source, options",
    [("collectgarbage('stop')", ""), ("collectgarbage()", "force=off")],
)
def test_a_census_collects_nothing_when_that_is_forbidden(lua, source, options):
    source += """ ;(function() finalized(function() print("finalized") end) end)()
        assert(heapcensus.census())
        print("counted")"""
    assert lua(source, f"periodic=off,{options}").stdout == "counted\nfinalized\n"
