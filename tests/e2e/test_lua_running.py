"""Starting and stopping in Lua, periodic censuses, signals and snapshots."""

import os
import signal
import subprocess
import time

import pytest
from harness import data, frames, heapcensus, rows
from lua_harness import BY_HAND, DEBIANS, NEWEST, lua_fixture, only, total

lua = lua_fixture()


@pytest.mark.parametrize(
    "program",
    [
        "spin(0.06)",
        "coroutine.wrap(spin)(0.06)",
        "debug.sethook(function() end, '', 1000) spin(0.06)",
        "for i = 1, 12 do os.execute('sleep 0.004') _G[i] = ('x'):rep(2000 + i) end",
    ],
)
def test_loading_the_module_is_enough_for_periodic_censuses(lua, program):
    lua(program, "interval=2ms")
    assert len(frames(lua.profile)) >= 10
    assert lua.info()["finished"]


def test_a_periodic_census_names_the_variables_of_the_running_function(lua):
    lua(
        """local first, second = new(), {new()}
        heapcensus.marker("planted")
        for _ = 1, 300000 do garbage = {} end
        os.exit(0)""",
        "interval=1ms,holders=on",
    )
    [marker] = lua.info()["markers"]
    censuses = frames(lua.profile, "holders")
    later = [i for i, frame in enumerate(censuses) if frame[0]["time"] > marker["time"]]
    assert len(later) >= 3
    for frame in censuses[later[0] :]:
        paths = {"".join(row["stack"]) for row in frame if row["name"] == "Planted"}
        assert paths == {"local first", "local second[*]"}


@only("luajit")
def test_a_list_that_a_trace_keeps_in_a_register_is_counted(lua):
    lua(
        """collectgarbage("stop")
        local head
        for _ = 1, 300000 do head = {head} end""",
        "interval=1ms,snapshots=off",
    )
    for row in rows(lua.profile, "gc")[:-1]:
        assert row["live_bytes"] > row["allocated_bytes"] - 100_000


def test_a_short_script_gets_a_census_as_it_ends(lua):
    lua("kept = new()", "interval=100s")
    [frame] = frames(lua.profile)
    assert total(frame, name="Planted") == 1


def test_the_last_census_is_left_out_only_if_it_has_lost_the_locals(lua):
    source = "{} big = ('x'):rep(200000) heapcensus.census() {}"
    lua(source.format("local", ""), "interval=100s")
    assert len(frames(lua.profile)) == 1
    lua(source.format("", "big = nil"), "interval=100s")
    before, after = frames(lua.profile)
    assert total(before, "bytes") - total(after, "bytes") > 190_000


def test_os_exit_finishes_the_file_and_keeps_its_status(lua):
    lua("local kept = new() os.exit(7)", "interval=100s,holders=on", status=7)
    assert lua.info()["finished"]
    assert lua.paths("Planted") == {"local kept": 1}


@only("lua5.4")
def test_a_killed_run_keeps_its_frames(lua):
    source = "heapcensus.census() heapcensus.census() os.execute('kill -9 $PPID')"
    lua(source, status=-signal.SIGKILL)
    assert len(frames(lua.profile)) == 2
    assert not lua.info()["finished"]


def test_without_the_variable_nothing_is_recorded_or_replaced(lua):
    source = "print(heapcensus.census()) print((debug.getupvalue(os.exit, 1)))"
    assert lua(source, None).stdout == "nil\tnot recording\nnil\n"
    assert [file.name for file in lua.folder.iterdir()] == ["main.lua"]


@only("lua5.4")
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
        cache = {sessions = new()}
        for _, name in ipairs{"first", "run"} do
          local options = "periodic=off,holders=on,sample=1ms,out=%s.census"
          assert(heapcensus.start(options:format(name)))
          assert(not heapcensus.start())
          assert(heapcensus.marker(name) and heapcensus.census() and heapcensus.stop())
        end""",
        None,
    )
    for name in "first", "run":
        lua.profile = lua.folder / f"{name}.census"
        assert [marker["text"] for marker in lua.info()["markers"]] == [name]
        assert lua.paths("Planted") == {"_G.cache.sessions": 1}


def test_run_records_an_unchanged_script_and_notes_where(lua):
    (lua.folder / "plain.lua").write_text("kept = {{}} print(arg[0], ...)")
    assert lua.unchanged("plain.lua", "x").stdout.startswith("plain.lua\tx\n")
    notes = lua.info()["notes"]
    assert notes["job"].split()[1:] == ["plain.lua"]
    assert notes["directory"] == str(lua.folder)
    assert lua.paths("table")["_G.kept[*]"] == 1


# ---- The host is not hurt ----


@pytest.mark.parametrize("options", ["interval=1ms", "interval=1ms,sample=50us"])
@only("lua5.3", "lua5.4")
def test_a_program_can_save_and_restore_its_hook(lua, options):
    assert lua.unchanged(data("cases/hook.lua"), options=options).stdout[:5] == "done\n"


def test_the_programs_own_hook_is_left_alone(lua):
    source = "local function h() end debug.sethook(h, '', 99) spin(0.05)"
    lua(source + " assert(debug.gethook() == h)", "interval=1ms,sample=1ms")
    if lua.name != "luajit":
        assert "missed.stacks.hook" in lua.info()["notes"]


@only("lua5.4")
def test_objects_with_finalizers_do_not_pile_up(lua):
    printed = lua.unchanged(data("cases/finalizers.lua")).stdout
    assert float(printed.split()[2]) < 1


@pytest.mark.unsanitized
@only("lua5.4")
def test_chunks_without_end_fit_in_the_cap_and_add_no_names(lua):
    sizes = []
    for seconds in 5, 60:
        options = "periodic=off,memory=1M"
        lua.unchanged(data("cases/many-chunks.lua"), seconds, options=options)
        first, *_, last = rows(lua.profile, "process")
        sizes.append(last["malloc_used_bytes"] + last["recording_bytes"])
        assert len({row["id"] for row in rows(lua.profile, "heap")}) < 30
    assert sizes[1] - sizes[0] < 1 << 20


COROUTINE_BEHAVIOUR = """
local function show(...) print(select("#", ...), ...) end
local echo = coroutine.wrap(function(...) return coroutine.yield(...) end)
show(echo(1, nil)) show(echo(nil, 2, nil)) show(pcall(function() echo() end))
show(pcall(coroutine.resume, 1)) show(pcall(coroutine.wrap))
show(coroutine.resume(coroutine.create(function(x) error(x) end), 42))
show(pcall(function() coroutine.wrap(function() error("inside") end)() end))
show(pcall(debug.sethook, 1)) show(debug.gethook()) show(pcall(os.exit, {}))
"""


def test_coroutines_and_the_wrapped_functions_behave_as_in_stock_lua(lua):
    stock = lua(COROUTINE_BEHAVIOUR, None).stdout
    assert lua(COROUTINE_BEHAVIOUR, "interval=1ms,sample=50us").stdout == stock


# ---- Signals ----


def await_frames(lua, count):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        printed = heapcensus(
            "export", lua.profile, "--format=jsonl", status=None
        ).stdout
        if printed.count('"name":"Planted"') >= 2 * count:
            return
        time.sleep(0.02)
    pytest.fail("the signal brought no census")


@pytest.mark.parametrize("snapshots", ["off", "on"])
@pytest.mark.parametrize(
    "waiting",
    [
        "assert(io.read() == nil)",
        "if jit then jit.off() end while not os.rename('go', 'gone') do end",
    ],
)
@only("lua5.1", "lua5.4", "luajit")
def test_a_signal_takes_a_census_of_a_program_that_allocates_nothing(
    lua, waiting, snapshots
):
    command = lua.command(f"kept = new() print() io.stdout:flush() {waiting}")
    options = lua.recording(f"{BY_HAND},signal=USR1,snapshots={snapshots}")
    with subprocess.Popen(
        command,
        cwd=lua.folder,
        env={**os.environ, **{k: str(v) for k, v in options.items()}},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as program:
        try:
            program.stdout.readline()
            for count in 1, 2:
                program.send_signal(signal.SIGUSR1)
                await_frames(lua, count)
        finally:
            (lua.folder / "go").touch()
    assert program.returncode == 0
    assert lua.paths("Planted") == {"_G.kept": 1}


# ---- Snapshots and the process ----


@only(*DEBIANS)
def test_a_snapshot_counts_what_a_census_in_place_does(lua):
    source = """if jit then jit.off() end
        local Point = {} Point.__index = Point
        app = {points = {}, weak = setmetatable({}, {__mode = "k"})}
        for i = 1, 3000 do
          local point = setmetatable({label = "point " .. i}, Point)
          app.points["key" .. i], app.weak[point] = point, function() return i end
        end
        assert(heapcensus.census())"""
    counts = []
    for snapshots in "off", "on":
        lua(source, f"{BY_HAND},snapshots={snapshots}")
        held = lua.paths(value="bytes")
        counts.append({path: held[path] for path in held if path.startswith("_G.app")})
        assert lua.paths("Point") == {"_G.app.points[*]": 3000}
        assert total(frames(lua.profile, "origins")[-1], "bytes") > 100_000
    assert counts[0] == counts[1]


@pytest.mark.unsanitized
@only("lua5.1", NEWEST, "luajit")
def test_the_parts_of_the_process_add_up(lua):
    result = lua(
        """kept = {}
        while collectgarbage("count") < 40 * 1024 do
          for _ = 1, 1000 do kept[#kept + 1] = {#kept, #kept} end
        end
        assert(heapcensus.census())
        print(collectgarbage("count") * 1024)""",
        "periodic=off",
    )
    last = rows(lua.profile, "process")[-1]
    assert last["live_bytes"] == pytest.approx(float(result.stdout), rel=0.05)
    assert last["other_bytes"] < 0.03 * last["resident_bytes"]
    assert last["malloc_used_bytes"] < 0.03 * last["resident_bytes"]
