"""What `leaks` says of Lua programs that were recorded by `run`."""

import lua_programs
import pytest
from harness import data
from lua_harness import DEBIANS, lua_fixture, only
from pages import code_with

pytestmark = pytest.mark.unsanitized

lua = lua_fixture()
latest = only("lua5.4")


def found_in(lua, case, *arguments):
    lua.unchanged(data(f"cases/{case}.lua"), *arguments)
    return lua.leaks()


def blamed(subject):
    return [site["line"] for site in subject["sites"] if site["role"] != "holds"]


def first_suspect(found):
    assert found["verdict"] == "leak"
    return found["suspects"][0]


def lines_of(subject, role):
    return [site["line"] for site in subject["sites"] if site["role"] == role]


def waste_in(found):
    [waste] = [each for each in found["findings"] if each["kind"] == "waste"]
    return waste


@pytest.mark.parametrize(
    "lua, program",
    [
        pytest.param(DEBIANS[i % 5], program, id=program.stem)
        for i, program in enumerate(lua_programs.PROGRAMS)
    ],
    indirect=["lua"],
)
def test_a_program_gets_its_verdict_its_holder_and_its_line(lua, program):
    lua.unchanged(program, 0.6, options="budget=100%")
    found = lua.leaks()
    assert False not in vars(lua_programs.score(program, found)).values(), found
    assert not [each for each in found["findings"] if each["kind"] == "waste"]


@latest
def test_the_program_in_the_docs_leaks_as_they_say(lua):
    (lua.folder / "server.lua").write_text(code_with("docs/lua.md", "lua", "serve"))
    lua.unchanged("server.lua")
    suspect = first_suspect(lua.leaks())
    assert suspect["name"] == "_G.cache.sessions"
    assert lines_of(suspect, "holds")[0] == 2
    assert blamed(suspect)[0] == 5


@latest
def test_a_table_with_three_names_has_the_same_holder_in_every_run(lua):
    names = {first_suspect(found_in(lua, "alias"))["name"] for _ in range(2)}
    assert names == {'_G.package.loaded["app.admin"].store'}


@latest
def test_a_leak_under_the_programs_own_hook_is_found(lua):
    suspect = first_suspect(found_in(lua, "own-hook"))
    assert suspect["name"] == "local kept"
    assert lua.paths(value="bytes")["local kept[*]"] > 15 << 20


@pytest.mark.parametrize("seed", range(1, 5))
@latest
def test_bounded_queues_are_no_leak(lua, seed):
    assert found_in(lua, "queues", seed)["verdict"] == "no-leak"


@latest
def test_a_program_that_stops_allocating_is_no_leak(lua):
    script = lua.folder / "still.lua"
    script.write_text(
        """local pool = {}
        for i = 1, 20000 do pool[i] = {x = 0} end
        while os.clock() < 1 do for _, each in ipairs(pool) do each.x = 1 end end"""
    )
    lua.unchanged(script)
    assert lua.leaks()["verdict"] == "no-leak"


@latest
def test_a_second_holder_is_named_even_when_the_first_is_ignored(lua):
    for found in found_in(lua, "two-holders"), lua.leaks("--ignore", "_G.timers"):
        assert any("every_session" in each["name"] for each in found["suspects"])


@latest
def test_string_keys_leak_from_a_weak_table(lua):
    suspect = first_suspect(found_in(lua, "weakstr"))
    assert suspect["name"] == "local memo"
    assert lines_of(suspect, "holds")[0] == 2


@latest
def test_classes_have_their_names_and_lines(lua):
    suspect = first_suspect(found_in(lua, "classes"))
    assert {"Session", "List", "Point"} <= {each["name"] for each in suspect["members"]}
    assert set(blamed(suspect)) == {5, 11}


@latest
def test_compiled_code_is_charged_to_what_keeps_it(lua):
    suspect = first_suspect(found_in(lua, "templates"))
    assert suspect["name"] == "_G.compiled"
    held = lua.paths(value="bytes")
    assert held["_G.compiled[*]<code>"] > 0.9 * sum(held.values())


@only("lua5.1", "lua5.4")
def test_a_large_empty_table_is_waste(lua):
    waste = waste_in(found_in(lua, "emptied"))
    assert "scheduler.pending" in waste["name"]
    assert waste["bytes"] >= 24 * 400_000
    assert waste["sites"][0]["line"] == 3


@latest
def test_a_stopped_collector_is_waste_and_no_leak(lua):
    found = found_in(lua, "stopped")
    assert found["verdict"] == "no-leak"
    assert waste_in(found)["cause"] == "stopped-collector"


@only("luajit")
def test_native_memory_is_charged_to_the_holder_of_its_pointers(lua):
    (lua.folder / "images.lua").write_text(
        """local ffi = require "ffi"
        ffi.cdef "void *malloc(size_t);"
        images = {}
        while os.clock() < 0.8 do
          if #images < os.clock() * 1000 then
            images[#images + 1] = ffi.C.malloc(50000)
            ffi.fill(images[#images], 50000, 1)
          end
          garbage = {}
        end"""
    )
    lua.unchanged("images.lua")
    suspect = first_suspect(lua.leaks())
    assert suspect["memory"] == "native"
    assert "images" in suspect["name"]
