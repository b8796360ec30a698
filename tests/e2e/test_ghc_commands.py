"""The commands `ghc` and `run`."""

import json
import os
import shlex
import shutil
import signal

import pytest
from ghc_checks import exact_frames, wait_for_frames
from ghc_harness import (
    PROGRAMS,
    Program,
    build,
    has_info_table_map,
    run_beside_ghc,
    started_beside_ghc,
)
from harness import HEAPCENSUS, PREFIX, ROOT, heapcensus, rows

HELLO = "main :: IO ()\nmain = getContents >>= putStr\n"


def script(folder, name, text):
    path = folder / name
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def path_with(folder):
    return {"PATH": f"{folder}:{os.environ['PATH']}"}


def ghc(*arguments, **options):
    return run_beside_ghc(HEAPCENSUS, "ghc", *arguments, **options)


def service():
    return build(PROGRAMS / "Service.hs")


@pytest.mark.ghc
def test_ghc_builds_in_steps_and_leaves_no_litter(tmp_path):
    installed = sorted(PREFIX.rglob("*"))
    (tmp_path / "Main.hs").write_text(HELLO)
    assert ghc("-c", "Main.hs", cwd=tmp_path).stderr == ""
    assert ghc("Main.o", "-o", "a program", cwd=tmp_path).stderr == ""
    made = {path.name for path in tmp_path.iterdir()}
    assert made == {"Main.hs", "Main.hi", "Main.o", "a program"}
    assert sorted(PREFIX.rglob("*")) == installed

    line = [HEAPCENSUS, "run", "./a program"]
    result = run_beside_ghc(*line, cwd=tmp_path, input="typed in\n")
    assert result.stdout.startswith("typed in\n")
    (profile,) = tmp_path.glob("heapcensus.*.census")
    assert profile.name in result.stderr


@pytest.mark.ghc
def test_ghc_does_not_take_an_output_for_an_object_among_the_sources(tmp_path):
    (tmp_path / "Main.hs").write_text(HELLO)
    ghc("Main.hs", "-outputdir", "main.o", "-o", "main", cwd=tmp_path)
    assert b"hcen_module_" in (tmp_path / "main").read_bytes()


@pytest.mark.ghc
def test_ghc_rebuilds_what_plain_ghc_built(tmp_path):
    shutil.copy(PROGRAMS / "Service.hs", tmp_path)
    run_beside_ghc("ghc", "Service.hs", cwd=tmp_path)
    line = [HEAPCENSUS, "run", "-o", "p", "./Service", "grow", "20"]
    assert "heapcensus ghc" in run_beside_ghc(*line, cwd=tmp_path).stderr

    ghc("Service.hs", cwd=tmp_path)
    run_beside_ghc(*line, cwd=tmp_path)
    assert any("line" in row for row in rows(tmp_path / "p"))
    assert any("table" in row for row in rows(tmp_path / "p")) == has_info_table_map()


@pytest.mark.ghc
@pytest.mark.parametrize("words", [["--version"], ["--print-libdir"], ["-e", "1+1"]])
def test_ghc_passes_questions_on(tmp_path, words):
    ours, theirs = ghc(*words, cwd=tmp_path), run_beside_ghc(
        "ghc", *words, cwd=tmp_path
    )
    assert (ours.stdout, ours.stderr) == (theirs.stdout, theirs.stderr)


@pytest.mark.ghc
def test_ghc_prints_flags_that_do_the_same_for_another_tool(tmp_path):
    (tmp_path / "Main.hs").write_text(HELLO)
    flags = shlex.split(ghc("--print-flags", cwd=tmp_path).stdout)
    run_beside_ghc("ghc", "Main.hs", *flags, cwd=tmp_path)
    run_beside_ghc(HEAPCENSUS, "run", "-o", "p", "./Main", cwd=tmp_path)
    exact_frames(tmp_path / "p")


@pytest.mark.ghc
def test_ghc_fails_as_ghc_does(tmp_path):
    (tmp_path / "Main.hs").write_text("main = nothing\n")
    assert "nothing" in ghc("Main.hs", cwd=tmp_path, status=1).stderr


def test_ghc_says_when_there_is_no_ghc(tmp_path):
    result = heapcensus("ghc", "Main.hs", env={"PATH": tmp_path}, status=2)
    assert result.stderr == "heapcensus: cannot run ghc: it is not on PATH\n"


def fake_ghc(folder, version):
    """Logs its arguments, and makes an empty object for each C file."""
    script(
        folder,
        "ghc",
        f'[ "$1" = --numeric-version ] && echo {version} && exit\n'
        f'echo "$@" >>{folder}/calls\n'
        'for word; do [ "${word%.c}" = "$word" ] || touch "${word%.c}.o"; done',
    )
    return path_with(folder)


def calls(folder):
    return (folder / "calls").read_text().splitlines()


def test_ghc_warns_of_an_untested_version(tmp_path):
    env = {**fake_ghc(tmp_path, "9.14.2"), "XDG_CACHE_HOME": tmp_path}
    no_plugin, untested = heapcensus("ghc", "Main.hs", env=env).stderr.splitlines()
    assert "cannot load the plugin" in no_plugin
    assert "9.14.2 is untested" in untested
    assert "-finfo-table-map" in calls(tmp_path)[-1]


def test_ghc_compiles_the_adapter_once_for_each_way(tmp_path):
    env = {**fake_ghc(tmp_path, "9.6.6"), "XDG_CACHE_HOME": tmp_path}
    (tmp_path / "flags").write_text('"-prof"\n')
    for flag in ["-O", "-threaded", "-prof", f"@{tmp_path}/flags"]:
        heapcensus("ghc", flag, "Main.hs", env=env)
    compiled = [call for call in calls(tmp_path) if "-walk.c" in call]
    assert ["-prof" in call.split() for call in compiled] == [False, True]
    assert "-profiled-" in calls(tmp_path)[-1]


def test_ghc_does_without_a_cache(tmp_path):
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    env = {**fake_ghc(tmp_path, "9.6.6"), "TMPDIR": temporary}
    heapcensus("ghc", "Main.hs", env={**env, "XDG_CACHE_HOME": tmp_path / "ghc/x"})
    assert f"-optl{temporary}/" in calls(tmp_path)[-1]
    assert not list(temporary.iterdir())


@pytest.mark.ghc
def test_run_refuses_a_dynamic_program_of_another_ghc(tmp_path):
    program = build(PROGRAMS / "Service.hs", "-dynamic", adapter=False)
    fake_ghc(tmp_path, "9.4.8")
    line = ["env", f"PATH={tmp_path}", HEAPCENSUS, "run", program.path, "grow", "1"]
    result = run_beside_ghc(*line, cwd=tmp_path, status=2)
    assert result.stdout == ""
    assert "but PATH has GHC 9.4.8" in result.stderr


@pytest.mark.ghc
def test_run_refuses_a_profiled_shared_runtime(tmp_path):
    program = build(PROGRAMS / "Service.hs", "-dynamic", "-threaded", adapter=False)
    renamed = program.path.read_bytes().replace(b"_thr-ghc", b"_l_p-ghc")
    script(tmp_path, "profiled", "").write_bytes(renamed)
    result = heapcensus("run", "./profiled", cwd=tmp_path, status=2)
    assert "the way l_p" in result.stderr


@pytest.mark.ghc
def test_run_finds_the_leak_of_the_demo(tmp_path):
    built = build(ROOT / "examples/haskell/Sessions.hs")
    # Its source is found beside it, wherever it is run.
    program = Program(shutil.copytree(built.folder, tmp_path / "shop") / "Sessions")
    (tmp_path / "elsewhere").mkdir()
    profile, result = program.run_command(tmp_path / "elsewhere", flags=["--json"])
    assert "150000 requests served" in result.stderr
    findings = json.loads(result.stdout)
    assert findings["verdict"] == "leak"
    suspect = findings["suspects"][0]
    assert "Server.byUser" in suspect["name"]
    blamed = next(site for site in suspect["sites"] if site["role"] != "holds")
    assert blamed["source"].startswith("byUser = Map.alter")
    assert len(exact_frames(profile)) >= 15


@pytest.mark.ghc
def test_run_passes_on_a_failure_after_the_findings(tmp_path):
    _, result = service().run_command(tmp_path, "fail", status=7)
    assert "BYTES" in result.stdout
    assert "status 7" in result.stderr


@pytest.mark.ghc
@pytest.mark.parametrize(
    "send, number",
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)],
    ids=["interrupted", "terminated"],
)
def test_run_prints_what_was_recorded_before_a_signal(tmp_path, send, number):
    profile = tmp_path / "run.census"
    line = [HEAPCENSUS, "run", service().path, "grow", "20000"]
    env = {"HEAPCENSUS": f"out={profile}"}
    with started_beside_ghc(*line, cwd=tmp_path, env=env) as (process, pid):
        wait_for_frames(profile, 3)
        send(pid, number)
        assert "Main.Request" in process.stdout.read()
        assert process.wait() == 128 + number
