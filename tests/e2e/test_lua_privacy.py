"""A profile of Lua holds the program's structure, and none of its users' data."""

import base64
import gzip
import re
import zlib

import pytest
from harness import data, heapcensus
from lua_harness import lua_fixture, only

lua = lua_fixture()

# Every secret is made of these two, which the program's text keeps apart.
SECRETIVE = """
local load = loadstring or load
local function secret(what) return "hunter" .. 2 .. what end
cache = {sessions = {}}
local function keep(key) cache.sessions[key] = {key, [key] = {key}} end
keep(arg[1]) keep(os.getenv("PASSWORD")) keep(secret "key")
_G[secret "global"] = {}
debug.getregistry()[secret "registry"] = {}
cache[secret "class"] = {__index = {}, name = secret "name", _name = secret "name"}
cache.instance = setmetatable({}, cache[secret "class"])
string[secret "function"] = function() local t = {} for i = 1, 9e4 do t = {i} end end

local file = assert(io.open("saved.lua", "w"))
file:write(("return {%s = {}}"):format(secret "saved"))
file:close()
cache.saved = dofile "saved.lua"

local text = [[
  local SECRET = {SECRET = {}}
  kept = SECRET
  return function() for i = 1, 9e4 do SECRET.SECRET[i % 9] = {} end end]]
for i, name in ipairs{false, "=" .. secret "chunk", "@" .. secret "file.lua"} do
  cache[i] = load(text:gsub("SECRET", secret "text") .. "", name or nil)()
end
while os.clock() < 0.15 do
  for i = 1, 3 do cache[i]() end
  string[secret "function"]()
end
require "heapcensus".census()
"""


def record(lua, options):
    (lua.folder / "secretive.lua").write_text(SECRETIVE)
    return lua.unchanged(
        "secretive.lua",
        "hunter2argument",
        options=f"sample=500us,allocations=on,{options}",
        env={"PASSWORD": "hunter2variable"},
    )


def unpacked(page):
    """A page, and all that is compressed inside it."""
    parts = [page]
    for packed in re.findall(rb"[A-Za-z0-9+/]{200,}={0,2}", page):
        try:
            parts.append(zlib.decompress(base64.b64decode(packed), 47))
        except (ValueError, zlib.error):
            pass
    return b"".join(parts)


def all_that_is_shared(lua):
    yield lua.profile.read_bytes()
    for form in "jsonl", "csv", "hp", "prometheus":
        yield heapcensus("export", lua.profile, "--format", form, text=False).stdout
    for series in "holders", "stacks", "allocations":
        export = ["export", lua.profile, "--series", series, "--format"]
        yield heapcensus(*export, "folded", text=False).stdout
        yield gzip.decompress(heapcensus(*export, "pprof", text=False).stdout)
    heapcensus("report", lua.profile, "-o", "page.html", cwd=lua.folder)
    yield unpacked((lua.folder / "page.html").read_bytes())


def test_no_secret_reaches_a_profile_an_export_or_a_report(lua):
    assert "hunter2" not in record(lua, "").stdout
    for shared in all_that_is_shared(lua):
        assert shared and b"hunter2" not in shared
    assert b"sessions" in lua.profile.read_bytes()


@only("lua5.4")
def test_one_option_asks_for_arguments_and_keys(lua):
    record(lua, "data=on")
    assert "hunter2argument" in lua.info()["notes"]["job"]
    assert "_G.cache.sessions.hunter2key" in lua.paths()


@only("lua5.4")
@pytest.mark.unsanitized
def test_keys_from_the_command_line_are_elements(lua):
    lua.unchanged(data("cases/private-keys.lua"), "ada@example.org", "tok_made_up")
    assert lua.leaks()["suspects"][0]["name"].startswith("_G.inbox")
    assert lua.paths("table")["_G.inbox[*]"] == 2
    assert not re.search(b"ada@|tok_made", lua.profile.read_bytes())


@pytest.mark.parametrize("variable", ["LUA_INIT", "arguments"])
@only("lua5.1", "lua5.4")
def test_code_that_only_sets_a_value_is_data(lua, variable):
    (lua.folder / "uses.lua").write_text("inbox = {[user] = {}}")
    setting = "user = 'hunter2'"
    if variable == "LUA_INIT":
        lua.unchanged("uses.lua", env={variable: setting})
    else:
        lua.unchanged("-e", setting, "uses.lua")
    assert lua.paths("table")["_G.inbox[*]"] == 1
    assert b"hunter2" not in lua.profile.read_bytes()


def test_a_name_that_only_a_modules_main_chunk_uses_is_kept(lua):
    (lua.folder / "store.lua").write_text("return {by_user = {}, new = function() end}")
    lua.census("store = require 'store' collectgarbage()")
    assert lua.paths("table")["_G.store.by_user"] == 1
