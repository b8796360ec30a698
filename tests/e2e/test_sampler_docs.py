"""The programs that the sampler's pages show do what the pages say."""

import re

import pytest
from harness import PREFIX, ROOT, frames, heapcensus, run
from schemes import (
    histograms,
    installed_adapter,
    recorded_stacks,
    run_guile,
    samples_under,
)


def save_example(page, language, path):
    text = (ROOT / "docs" / page).read_text()
    path.write_text(re.search(rf"```{language}\n(.*?)```", text, re.S)[1])
    return path


@pytest.mark.packaging
def test_the_c_program_prints_its_histogram(tmp_path):
    source = save_example("sampler.md", "c", tmp_path / "host.c")
    flags = ["-std=c11", "-Wall", "-Werror", "-fsanitize=address,undefined", "-pthread"]
    library = PREFIX / "lib/libheapcensus.a"
    run("cc", *flags, f"-I{PREFIX}/include", source, library, cwd=tmp_path)
    (printed,) = histograms(run(tmp_path / "a.out").stdout)
    assert printed[("main", "work")] >= 50


def test_the_guile_program_records_its_points(tmp_path):
    modules = PREFIX / "lib/heapcensus/guile"
    env = installed_adapter("guile", "guile/heapcensus/extension.so")
    env.update(
        GUILE_LOAD_PATH=modules,
        GUILE_LOAD_COMPILED_PATH=modules,
        XDG_CACHE_HOME=tmp_path,
        HEAPCENSUS="out=run.census",
    )
    program = save_example("reference/guile.md", "scheme", tmp_path / "points.scm")
    assert samples_under(
        "sort", *histograms(run("guile", program, env=env, cwd=tmp_path).stdout)
    )
    objects = {
        row["name"]: row["objects"] for row in frames(tmp_path / "run.census")[-1]
    }
    assert 300000 <= objects["<point>"] <= 303000


@pytest.mark.unsanitized
def test_the_guile_servers_leak_is_named(tmp_path):
    program = save_example("guile.md", "scheme", tmp_path / "server.scm")
    env = {"XDG_CACHE_HOME": tmp_path}
    headline = run_guile(program, tmp_path / "run.census", env=env).stdout
    assert "`server > <server>.sessions` grows" in headline
    assert "server.scm:11" in headline


def test_the_mit_scheme_program_records_its_loop(tmp_path):
    env = installed_adapter("mit-scheme", "mit-scheme/heapcensus-shim.so")
    program = save_example("mit-scheme.md", "scheme", tmp_path / "fib.scm")
    line = ["mit-scheme", "--quiet", "--load", program, "--eval", "(exit)"]
    heapcensus("run", "-o", "run.census", "--", *line, env=env, cwd=tmp_path)
    assert samples_under("count-down", recorded_stacks(tmp_path / "run.census"))
