"""`heapcensus run` on unchanged scripts, one at a time and several in one run."""

import json
import os
import shlex

import pytest
from harness import PREFIX, data, heapcensus, heapcensus_json, need_program, run
from interpreters import each_interpreter

pytestmark = pytest.mark.unsanitized

# Each adds as many entries to `kept` in a round as its argument says.
LUA = """kept = {}
for round = 1, 150 do
  for i = 1, tonumber(arg[1]) do kept[#kept + 1] = {round, i, 0, 0} end
  local stop = os.clock() + 0.003
  while os.clock() < stop do local _ = {} end
end
print(#arg, rawget(_G, "heapcensus"))
"""
GUILE = """(define kept '())
(do ((round 0 (+ round 1))) ((= round 150))
  (set! kept (cons (make-vector (* 20 (string->number (cadr (command-line)))) 0) kept))
  (let ((stop (+ (get-internal-run-time) (/ internal-time-units-per-second 200))))
    (while (< (get-internal-run-time) stop) (make-list 100 0))))
"""
PYTHON = """import sys, time
kept = []
for round in range(150):
    kept += [[round, i, 0, 0] for i in range(int(sys.argv[1]))]
    stop = time.process_time() + 0.005
    while time.process_time() < stop:
        [0] * 100
"""


def script(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def findings_of(folder, *line, **options):
    result = heapcensus(
        "run", "--json", "-o", "run.census", *line, cwd=folder, **options
    )
    return json.loads(result.stdout)


@each_interpreter(LUA, GUILE, PYTHON)
def test_an_unchanged_script_has_its_leak_named(tmp_path, interpreter, name, text):
    line = [need_program(interpreter), script(tmp_path, name, text).name, "500"]
    findings = findings_of(tmp_path, "--", *line, env={"XDG_CACHE_HOME": tmp_path})
    assert findings["verdict"] == "leak"
    assert "kept" in findings["suspects"][0]["name"]
    job = heapcensus_json("info", tmp_path / "run.census")["job"]
    assert name in job and "500" not in job


@pytest.mark.lua
def test_lua_keeps_its_own_start_up_code_and_globals(tmp_path):
    app = script(
        tmp_path, "app", "#!/usr/bin/env lua5.4\nprint(greeting, #arg, heapcensus)"
    )
    app.chmod(0o755)
    need_program("lua5.4")
    start_up = script(tmp_path, "init.lua", "greeting = 'file'")
    for variable, code, greeting in [
        ("LUA_INIT", "greeting = 'code'", "code"),
        ("LUA_INIT_5_4", f"@{start_up}", "file"),
    ]:
        line = ["run", "-o", "run.census", app, "x"]
        result = heapcensus(*line, cwd=tmp_path, env={variable: code})
        assert result.stdout.startswith(f"{greeting}\t1\tnil\n")
        assert "Lua 5.4" in heapcensus_json("info", tmp_path / "run.census")["runtime"]


@pytest.mark.lua
def test_every_process_is_reported_worst_first_and_checked(tmp_path):
    lua = need_program("lua5.4")
    jobs = {"first": 0, "small": 200, "large": 900, "last": 0}
    line = "; ".join(
        shlex.join([lua, script(tmp_path, f"{name}.lua", LUA).name, str(entries)])
        for name, entries in jobs.items()
    )
    findings = findings_of(tmp_path, "sh", "-c", line)
    listed = [
        (each["job"].split()[1], each["verdict"]) for each in findings["processes"]
    ]
    assert listed[:2] == [("large.lua", "leak"), ("small.lua", "leak")]
    assert sorted(listed[2:]) == [("first.lua", "no-leak"), ("last.lua", "no-leak")]
    assert findings["verdict"] == "leak"
    assert [suspect["name"] for suspect in findings["suspects"]] == ["_G.kept"] * 2

    first = tmp_path / "run.census"
    assert heapcensus_json("info", first)["job"].endswith("first.lua")
    heapcensus("check", first, "--no-leak", status=1)
    heapcensus("check", first, "--no-leak", "--alone")

    # The profiles of the run before lie in the same folder, and do not count.
    line = f"{lua} first.lua 0; {lua} small.lua 200"
    text = heapcensus("run", "-o", first, "sh", "-c", line, cwd=tmp_path).stdout
    assert "large.lua" not in text and text.count("Leak: `_G.kept`") == 1
    assert [row.split()[0] for row in text.splitlines()[-3:]] == [
        "VERDICT",
        "leak",
        "no",
    ]


@pytest.mark.lua
def test_the_flags_for_profiles_print_their_top_lines(tmp_path):
    line = [need_program("lua5.4"), script(tmp_path, "app.lua", LUA).name, "0"]
    flags = ["--allocations", "--sample", "1ms", "--data", "-o", "run.census"]
    text = heapcensus("run", *flags, *line, cwd=tmp_path).stdout
    for heading in ("allocations from", "stacks from"):
        assert "app.lua:" in text.split(heading)[1].split("\n\n")[1]
    assert heapcensus_json("info", tmp_path / "run.census")["job"].endswith("app.lua 0")


@pytest.mark.lua
def test_a_profile_that_was_cut_by_a_full_disk_passes_nothing(tmp_path):
    line = f"ulimit -f 8; {need_program('lua5.4')} {data('cases/late-growth.lua')}"
    profile = tmp_path / "run.census"
    heapcensus("run", "-o", profile, "sh", "-c", line, status=2)
    result = heapcensus("check", profile, "--max-peak", "20M", status=2)
    assert "cannot check --max-peak" in result.stderr


@pytest.mark.guile
def test_a_forked_worker_s_leak_is_found(tmp_path):
    line = [need_program("guile"), data("cases/fork.scm")]
    findings = findings_of(tmp_path, *line, env={"XDG_CACHE_HOME": tmp_path})
    assert findings["verdict"] == findings["processes"][0]["verdict"] == "leak"
    assert findings["processes"][0]["file"] != "run.census"
    heapcensus("check", tmp_path / "run.census", "--no-leak", status=1)


@pytest.mark.lua
def test_an_earlier_profile_does_not_pass_for_a_run_that_was_not_recorded(tmp_path):
    need_program("lua5.4")
    paths = {
        "PATH": f"{PREFIX}/bin:{os.environ['PATH']}",
        "LUA_CPATH": f"{PREFIX}/lib/lua/5.4/?.so",
    }
    result = run("sh", data("cases/stale-profile.sh"), cwd=tmp_path, env=paths)
    assert "interval=100" in result.stderr
    assert result.stdout.splitlines()[-1] == "status 2"
