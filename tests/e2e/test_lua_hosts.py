"""Lua inside other programs: a host of our own, Neovim, and LuaRocks."""

import pytest
from harness import PREFIX, ROOT, heapcensus, heapcensus_json, need_program, rows, run
from lua_harness import environment
from pages import code_with

PLUGIN = """local M = {}
local state = {diagnostics = {}, open = {}}

function M.setup()
  vim.api.nvim_create_autocmd("BufEnter", {callback = function(event)
    state.open[event.buf] = true
    for i, line in ipairs(vim.api.nvim_buf_get_lines(event.buf, 0, 20, false)) do
      table.insert(state.diagnostics, {buffer = event.buf, row = i, width = #line})
    end
  end})
  vim.api.nvim_create_autocmd("BufWipeout", {callback = function(event)
    state.open[event.buf] = nil
  end})
end

return M
"""

EDITING = """
package.path = "./?.lua;" .. package.path
require "linter".setup()
local lines = vim.split(("some text\\n"):rep(50), "\\n")
while os.clock() < 1 do
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.api.nvim_set_current_buf(buffer)
  vim.api.nvim_buf_delete(buffer, {force = true})
end
vim.cmd "qall!"
"""


@pytest.mark.unsanitized
def test_a_leak_in_a_plugin_of_neovim_is_named(tmp_path):
    need_program("nvim")
    loader = code_with("docs/lua.md", "lua", "package.cpath")
    loader = loader.replace('os.getenv("HOME") .. "/.local', f'"{PREFIX}')
    (tmp_path / "init.lua").write_text(loader + EDITING)
    (tmp_path / "linter.lua").write_text(PLUGIN)
    homes = {f"XDG_{kind}_HOME": tmp_path for kind in ("CONFIG", "DATA", "CACHE")}
    variables = {**environment("luajit"), **homes, "LUA_CPATH": ""}
    editor = ["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua"]
    heapcensus("run", "-o", "run.census", "--", *editor, env=variables, cwd=tmp_path)
    found = heapcensus_json("leaks", tmp_path / "run.census")
    assert found["verdict"] == "leak"
    [suspect] = [each for each in found["suspects"] if each["memory"] == "heap"]
    assert suspect["name"].endswith("<upvalue state>.diagnostics")
    lines = {site["role"] == "holds": site["line"] for site in suspect["sites"][::-1]}
    assert lines == {True: 2, False: 8}


@pytest.mark.parametrize("lua", ["lua5.2", "luajit"])
def test_the_host_in_the_docs_links_and_records(lua, tmp_path):
    sanitizer = ["-fsanitize=address,undefined"] * ("LD_PRELOAD" in environment(lua))
    (tmp_path / "host.c").write_text(code_with("docs/lua.md", "c", "hcen_lua_attach"))
    (tmp_path / "server.lua").write_text("cache = {sessions = {}}")
    flags = run("pkg-config", "--cflags", "--libs", lua).stdout.split()
    libraries = [PREFIX / f"lib/libheapcensus{end}.a" for end in (f"-{lua}", "")]
    coverage = ["--coverage"] * (b"__gcov" in libraries[0].read_bytes())
    compiler = ["gcc", "-Wall", "-Werror", f"-I{PREFIX}/include", *sanitizer, *coverage]
    run(*compiler, "host.c", *libraries, *flags, cwd=tmp_path)
    run("./a.out", env={"HEAPCENSUS": "out=run.census,holders=on"}, cwd=tmp_path)
    stacks = [row.get("stack") for row in rows(tmp_path / "run.census", "holders")]
    assert ["_G", ".cache", ".sessions"] in stacks


@pytest.mark.packaging
def test_the_rock_builds_and_records(tmp_path):
    need_program("luarocks")
    need_program("lua5.3")
    checkout = tmp_path / "checkout"
    checkout.mkdir()
    for folder in "adapters", "include", "lib":
        (checkout / folder).symlink_to(ROOT / folder)
    [rockspec] = checkout.glob("adapters/lua/*.rockspec")
    luarocks = ["luarocks", "--lua-version=5.3", f"--tree={tmp_path}", "make"]
    run(*luarocks, "--deps-mode=none", rockspec, "CFLAGS=-fPIC", cwd=checkout)
    variables = {
        "LUA_CPATH": tmp_path / "lib/lua/5.3/?.so",
        "HEAPCENSUS": "out=run.census",
    }
    script = "kept = setmetatable({}, {__name = 'Kept'})"
    run("lua5.3", "-l", "heapcensus", "-e", script, env=variables, cwd=tmp_path)
    assert "Kept" in {row["name"] for row in rows(tmp_path / "run.census", "heap")}
