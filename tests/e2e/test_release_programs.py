"""Programs that follow the manual of 0.1.0 still build and give right results."""

import re
import shutil

import pytest
from harness import PREFIX, data, frames, heapcensus_json, rows, run
from schemes import histograms, installed_adapter, recorded_stacks, samples_under

RELEASE = data("release-0.1.0")
LIBRARY = PREFIX / "lib"
FLAGS = ["-std=c11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-pthread"]

# Built again from source, or built then and given today's shared library.
WAYS = {
    "source": [f"-I{PREFIX}/include", LIBRARY / "libheapcensus.a"],
    "binary": [
        f"-I{RELEASE}/include",
        LIBRARY / "libheapcensus.so.0",
        f"-Wl,-rpath,{LIBRARY}",
    ],
}


@pytest.fixture(params=[pytest.param(w, marks=pytest.mark.packaging) for w in WAYS])
def built(request, tmp_path):
    def build(*sources, flags=()):
        program = tmp_path / sources[0].stem
        run("cc", *FLAGS, *flags, *sources, *WAYS[request.param], "-o", program)
        return program

    return build


def counts(folder, series="heap"):
    found = rows(folder / "run.census", series)
    return {row["id"]: (row["objects"], row["bytes"]) for row in found}


def test_the_first_program_counts_its_objects(built, tmp_path):
    run(built(RELEASE / "first.c"), cwd=tmp_path)
    assert counts(tmp_path) == {
        "object:0": (334, 334 * 24),
        "object:1": (333, 333 * 24),
        "object:2": (333, 333 * 24),
    }


def test_blocks_are_walked(built, tmp_path):
    run(built(RELEASE / "blocks.c"), cwd=tmp_path)
    assert counts(tmp_path) == {"object:1": (2, 48), "object:2": (1, 48)}


def test_a_trace_gives_its_chains_to_a_reader(built, tmp_path):
    run(built(RELEASE / "holders.c"), cwd=tmp_path)
    read = run(built(RELEASE / "reader.c"), tmp_path / "run.census").stdout
    assert sorted(read.splitlines()) == ["globals;Cache 24", "globals;Cache;Entry 48"]


def test_the_sampler_prints_its_histogram(built):
    (printed,) = histograms(run(built(RELEASE / "sampler.c")).stdout)
    assert list(printed) == [("main", "work")] and printed["main", "work"] >= 50


def test_the_adapter_of_the_guide_finds_its_leak(built, tmp_path):
    folder = shutil.copytree(RELEASE / "tiny-vm", tmp_path / "examples/tiny-vm")
    vm = built(*sorted(folder.glob("*.c")), flags=["-O1", f"-I{tmp_path}"])
    env = {"HEAPCENSUS": "out=run.census"}
    assert run(vm, "leak.tvm", cwd=folder, env=env).stdout == "50000\n"
    found = heapcensus_json("leaks", "run.census", cwd=folder)
    line = found["suspects"][0]["sites"][0]["line"]
    assert found["verdict"] == "leak"
    assert "store entry" in (folder / "leak.tvm").read_text().splitlines()[line - 1]


@pytest.mark.packaging
def test_the_two_files_still_need_nothing_to_link(tmp_path):
    for file in (PREFIX / "share/heapcensus/amalgamation").glob("heapcensus.[ch]"):
        shutil.copy(file, tmp_path)
    source = (RELEASE / "holders.c").read_text()
    (tmp_path / "vm.c").write_text(
        source.replace("<heapcensus/record.h>", '"heapcensus.h"')
    )
    run("cc", "vm.c", "heapcensus.c", "-o", "vm", cwd=tmp_path)
    run("./vm", cwd=tmp_path)
    held = rows(tmp_path / "run.census", "holders")
    assert {row["name"]: row["bytes"] for row in held} == {"Cache": 24, "Entry": 48}


def layout_expressions(header):
    """C for each constant, field's place and fixed size that the header declares."""
    text = re.sub(r"/\*.*?\*/", "", header.read_text(), flags=re.S)
    for body in re.findall(r"\benum\s*\w*\s*\{(.*?)\}", text, re.S):
        yield from re.findall(r"(?:^|,)\s*(HCEN_\w+)", body)
    for name, body in re.findall(r"\bstruct (\w+) \{(.*?)\}", text, re.S):
        for member in body.split(";")[:-1]:
            field = re.search(r"\(\*(\w+)\)|(\w+)(?:\[\d+\])?$", member)
            field = field[1] or field[2]
            yield f"offsetof(struct {name}, {field})"
            yield f"sizeof(((struct {name} *)0)->{field})"
        # The library makes the reader's and hcen_call_site, and may lengthen them.
        may_grow = "size_t size;" in body or name == "hcen_call_site"
        if not may_grow and header.name != "read.h":
            yield f"sizeof(struct {name})"


@pytest.mark.packaging
def test_no_constant_or_field_of_the_headers_has_moved(tmp_path):
    headers = sorted((RELEASE / "include/heapcensus").glob("*.h"))
    expressions = [e for header in headers for e in layout_expressions(header)]
    assert len(expressions) > 250
    lines = [f"#include <heapcensus/{header.name}>" for header in headers]
    lines += ["#include <stdio.h>", "int main(void) {"]
    lines += [f'printf("{e} %lld\\n", (long long){e});' for e in expressions]
    (tmp_path / "layout.c").write_text("\n".join([*lines, "}"]))

    def layout(prefix):
        run("cc", f"-I{prefix}/include", "layout.c", cwd=tmp_path)
        return run(tmp_path / "a.out").stdout.splitlines()

    assert layout(PREFIX) == layout(RELEASE)


@pytest.mark.lua
@pytest.mark.unsanitized
def test_the_lua_server_has_its_leak_named(tmp_path):
    env = installed_adapter("lua5.4", "../lua/5.4/heapcensus.so")
    env["LUA_CPATH"] = f"{LIBRARY}/lua/5.4/?.so;;"
    env["HEAPCENSUS"] = "out=run.census,holders=on"
    shutil.copy(RELEASE / "server.lua", tmp_path)
    run("lua5.4", "-l", "heapcensus", "server.lua", cwd=tmp_path, env=env)
    found = heapcensus_json("leaks", "run.census", cwd=tmp_path)
    assert "_G.cache.sessions" in found["suspects"][0]["name"]
    assert "Session" in {row["name"] for row in frames(tmp_path / "run.census")[-1]}


@pytest.mark.guile
def test_the_guile_program_records_its_points(tmp_path):
    modules = LIBRARY / "heapcensus/guile"
    env = installed_adapter("guile", "guile/heapcensus/extension.so")
    env.update(
        GUILE_LOAD_PATH=modules,
        GUILE_LOAD_COMPILED_PATH=modules,
        XDG_CACHE_HOME=tmp_path,
        HEAPCENSUS="out=run.census",
    )
    output = run("guile", RELEASE / "points.scm", env=env, cwd=tmp_path).stdout
    assert samples_under("sort", *histograms(output))
    assert samples_under("sort", recorded_stacks(tmp_path / "run.census"))
    last = frames(tmp_path / "run.census")[-1]
    points = sum(row["objects"] for row in last if row["name"] == "<point>")
    assert 300000 <= points <= 303000


@pytest.mark.mit
def test_the_mit_scheme_program_records_its_loop(tmp_path):
    env = installed_adapter("mit-scheme", "mit-scheme/heapcensus-shim.so")
    env["HEAPCENSUS"] = "out=run.census"
    adapter = LIBRARY / "heapcensus/mit-scheme/heapcensus"
    loads = ["--load", adapter, RELEASE / "fib.scm", "--eval", "(exit)"]
    run("mit-scheme", "--quiet", *loads, env=env, cwd=tmp_path)
    assert samples_under("count-down", recorded_stacks(tmp_path / "run.census"))
