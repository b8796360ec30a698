"""Unchanged Guile programs under `heapcensus run`: verdicts, holders and lines."""

import http.client
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from guile_programs import FOLDER, Score, score_leak
from harness import HEAPCENSUS, data, frames, heapcensus, heapcensus_json, rows
from schemes import guile_environment, record_guile, run_guile

pytestmark = pytest.mark.unsanitized

# One for each kind of holder. `tools/bench guile` scores all the programs.
LEAKING = [
    FOLDER / f"leak-{name}.scm"
    for name in "memoize sessions accumulator threads modules guardian".split()
]
HEALTHY = [FOLDER / f"ok-{name}.scm" for name in ("lru", "weak-cache", "workers")]


def name_of(program):
    return program.stem


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    """The programs mostly sleep, so several run at once."""
    folder = tmp_path_factory.mktemp("guile")
    guile_environment()

    def answer(program):
        profile = folder / f"{program.stem}.census"
        run_guile(program, profile)
        return heapcensus_json("leaks", profile)

    with ThreadPoolExecutor(4) as pool:
        return dict(zip(LEAKING + HEALTHY, pool.map(answer, LEAKING + HEALTHY)))


@pytest.mark.parametrize("program", LEAKING, ids=name_of)
def test_a_leak_is_named_with_its_holder_and_its_line(answers, program):
    answer = answers[program]
    assert score_leak(program, answer) == Score(True, True, True), answer


@pytest.mark.parametrize("program", HEALTHY, ids=name_of)
def test_a_healthy_program_passes(answers, program):
    assert answers[program]["verdict"] == "no-leak"


@pytest.mark.parametrize(
    "name, line",
    [("memoize", 7), ("sessions", 10), ("accumulator", 11), ("modules", 6)],
)
def test_the_holder_is_shown_where_it_is_declared(answers, name, line):
    sites = answers[FOLDER / f"leak-{name}.scm"]["suspects"][0]["sites"]
    assert next(site for site in sites if site["role"] == "holds")["line"] == line


def visit(port, path):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request("GET", path, headers={"Cookie": "id=s3cr3t"})
        assert connection.getresponse().read().startswith(b"<p>")
    finally:
        connection.close()


def test_a_leak_in_guiles_web_server_is_named(tmp_path):
    program, profile = FOLDER / "web-server.scm", tmp_path / "run.census"
    environment = {**os.environ, **guile_environment(), "LEAK": "yes"}
    line = [HEAPCENSUS, "run", "-o", profile, "--", "guile", program]
    with subprocess.Popen(
        line, env=environment, stdout=subprocess.PIPE, start_new_session=True
    ) as server:
        try:
            port = int(server.stdout.readline())
            for number in range(2000):
                visit(port, f"/s3cr3t/{number}")
                time.sleep(0.0004)
            with pytest.raises(ConnectionError):
                visit(port, "/quit")
            server.communicate(timeout=60)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
    answer = heapcensus_json("leaks", profile)
    assert score_leak(program, answer) == Score(True, True, True), answer
    assert b"s3cr3t" not in profile.read_bytes()


def test_a_cold_cache_passes_against_a_warm_baseline(tmp_path):
    script = tmp_path / "server.scm"
    script.write_text(
        """
(use-modules (ice-9 match) (srfi srfi-1) (web server))
(define pages (map-in-order number->string (iota 3000)))
(define index (make-vector 200000 #f))
(do ((i 0 (+ i 1))) ((= i 300)) (match (iota 5000) ((a . b) (length b))))"""
    )
    cold, warm = tmp_path / "cold.census", tmp_path / "warm.census"
    for profile in (cold, warm):
        run_guile(script, profile, env={"XDG_CACHE_HOME": tmp_path})
    assert rows(cold, "compiler")[-1]["live_bytes"] > 1 << 19
    assert not rows(warm, "compiler")
    heapcensus("check", cold, "--baseline", warm, "--max-growth", "10%")


def test_a_module_that_runs_while_its_importer_compiles_is_counted(tmp_path):
    (tmp_path / "app.scm").write_text(
        """
(define-module (app))
(let loop ((kept '()) (n 0))
  (usleep 2000)
  (if (< n 200) (loop (cons (make-vector 9000) kept) (+ n 1))
      (display (length kept))))"""
    )
    script, profile = tmp_path / "main.scm", tmp_path / "run.census"
    script.write_text(f'(add-to-load-path "{tmp_path}") (use-modules (app))')
    run_guile(script, profile, env={"XDG_CACHE_HOME": tmp_path})
    assert max(row["bytes"] for row in rows(profile, "heap")) > 7e6


@pytest.mark.parametrize("case, procedure", [("guarded", "serve"), ("deep", "count")])
def test_a_stack_that_grows_is_named_by_what_recurses(tmp_path, case, procedure):
    profile = tmp_path / "run.census"
    record_guile(data(f"cases/{case}.scm"), profile, "holders=on")
    stacks = [row for row in rows(profile, "heap") if row.get("role") == "frame"]
    assert max(stacks, key=lambda row: row["bytes"])["name"] == procedure
    answer = heapcensus_json("leaks", profile)
    first = (answer["suspects"] + answer["findings"])[0]
    assert procedure in first["name"], answer


def test_a_forked_workers_leak_is_reported(tmp_path):
    profile = tmp_path / "run.census"
    result = run_guile(data("cases/fork.scm"), profile)
    assert "kept" in result.stdout + result.stderr
    heapcensus("check", profile, "--no-leak", status=1)
    heapcensus("check", profile, "--no-leak", "--alone")


def test_a_spike_between_two_frames_is_seen(tmp_path):
    profile = tmp_path / "run.census"
    record_guile(data("cases/spike.scm"), profile)
    heapcensus("check", profile, "--max-peak", "100M", status=1)
    heapcensus("check", profile, "--max-peak", "200M")


def test_a_native_leak_is_told_from_the_heap(tmp_path):
    profile = tmp_path / "run.census"
    record_guile(data("cases/foreign.scm"), profile)
    assert heapcensus_json("leaks", profile)["suspects"][0]["memory"] == "native"


def test_pointers_that_grow_with_native_memory_name_their_holder(tmp_path):
    script, profile = tmp_path / "main.scm", tmp_path / "run.census"
    script.write_text(
        """
(use-modules (system foreign))
(define (from-c type name . arguments)
  (pointer->procedure type (dynamic-func name (dynamic-link)) arguments))
(define malloc (from-c '* "malloc" size_t))
(define memset (from-c '* "memset" '* int size_t))
(define images '())
(do ((n 0 (+ n 1))) ((= n 1000))
  (set! images (cons (memset (malloc 60000) 1 60000) images))
  (usleep 1000))"""
    )
    run_guile(script, profile)
    suspect = heapcensus_json("leaks", profile)["suspects"][0]
    assert suspect["memory"] == "native"
    assert "images" in suspect["name"]


def test_holders_of_one_value_are_named_alike_in_every_frame(tmp_path):
    script, profile = tmp_path / "main.scm", tmp_path / "run.census"
    script.write_text(
        """
(use-modules (heapcensus))
(define one (make-vector 500000 0))
(define other one)
(do ((n 0 (+ n 1))) ((= n 3))
  (module-define! (current-module) (gensym) n) (heap-census))"""
    )
    run_guile(script, profile)
    owners = [
        (row["stack"], row["bytes"])
        for frame in frames(profile, "holders")[-4:]
        for row in frame
        if row["bytes"] > 3e6
    ]
    assert owners == [owners[0]] * 4
    assert owners[0][1] == pytest.approx(4e6, rel=0.01)
    assert {"one", "other"} <= {row["stack"][0] for row in rows(profile, "shared")} | {
        owners[0][0][0]
    }
