"""What examples/scheme records: stacks, heaps and holders."""

import json
import signal
import subprocess
import time
from collections import Counter

import pytest
from example_scheme import SCHEME, line_of, scheme
from harness import ROOT, frames, heapcensus_json, rows, run
from schemes import SPLIT, assert_split, histograms, recorded_stacks

BY_HAND = "sample=1000s,interval=1000s"


def test_a_split_of_70_20_10_comes_back_in_the_histogram_and_the_file(tmp_path):
    source = f"""{SPLIT} (define cpu-seconds runtime)
    (write (with-stack-sampling 1 (lambda () (split 200000))))"""
    output = scheme(tmp_path, source, options="").stdout
    (histogram,) = histograms(output)
    assert_split(histogram)
    assert_split(recorded_stacks(tmp_path / "run.census"))
    assert output.endswith("done")


# Each (sample) leaves its caller on the stack, and makes garbage.
SAMPLED = """
(define (sample) (make-vector 10) (sample-stack) (list 1))
(define (repeat n thunk) (do ((i 0 (+ i 1))) ((= i n)) (thunk)))
(define (a) (sample) 0)
(define (b) (call/cc list) (a) 0)
(define (c) (for-each (lambda (x) (b) x) '(1 2)) 0)
"""


def test_the_histogram_is_the_same_with_a_collection_at_every_allocation(tmp_path):
    source = f"""{SAMPLED}
    (with-stack-sampling 0 (lambda () (repeat 70 a) (repeat 20 b) (repeat 5 c) 0))"""
    calm = scheme(tmp_path, source).stdout
    assert histograms(calm) == [
        {
            ("lambda", "repeat", "a", "sample"): 70,
            ("lambda", "repeat", "b", "a", "sample"): 20,
            ("lambda", "repeat", "c", "lambda", "b", "a", "sample"): 10,
        }
    ]
    assert scheme(tmp_path, source, "--gc-stress").stdout == calm


def test_stress_collects_after_every_allocation(tmp_path):
    source = "(do ((i 0 (+ i 1))) ((= i 100)) (cons i i) (lambda () i))"
    scheme(tmp_path, source, "--gc-stress", options="sample=1000s,interval=1ns")
    allocated = [row["allocated_bytes"] for row in rows(tmp_path / "run.census", "gc")]
    steps = Counter(after - before for before, after in zip(allocated, allocated[1:]))
    assert steps[24] >= 200


def test_a_frame_shows_its_names_line_and_expressions(tmp_path):
    source = """(define (outer)
      (define (inner x)
        (list x
              (sample-stack)))
      (inner 1))
    (with-stack-sampling 0 outer)
    (parameterize ((stack-sampling-shows-expressions? #f))
      (with-stack-sampling 0 outer))"""
    frame = "1 sample (100.0%)\n  inner in outer at main.scm:4\n"
    expressions = (
        "    evaluating (list x (sample-stack))\n    waiting for (sample-stack)\n"
    )
    end = "\n1 sample in all\n"
    assert scheme(tmp_path, source).stdout == frame + expressions + end + frame + end


def test_nested_samplers_stop_at_their_own_frames_and_record_once(tmp_path):
    source = f"""{SAMPLED}
    (define (inner) (with-stack-sampling 0 b) (a) 0)
    (define (outer) (with-stack-sampling 0 inner) (a) 0)
    (outer)"""
    output = scheme(tmp_path, source, options=BY_HAND).stdout
    assert histograms(output) == [
        {("b", "a", "sample"): 1},
        {("inner", "b", "a", "sample"): 1, ("inner", "a", "sample"): 1},
    ]
    assert recorded_stacks(tmp_path / "run.census") == {
        ("outer", "inner", "b", "a", "sample"): 1,
        ("outer", "inner", "a", "sample"): 1,
        ("outer", "a", "sample"): 1,
    }


@pytest.mark.parametrize("escape", ["(k 0)", '(error "out")', "(car 0)"])
def test_an_escape_stops_the_sampler_that_it_leaves(tmp_path, escape):
    source = f"""{SAMPLED}
    (define (escaping)
      (call/cc (lambda (k)
        (guard (e (#t 0)) (with-stack-sampling 0 (lambda () (a) {escape} (a))))))
      (repeat 3 b))
    (with-stack-sampling 0 escaping)"""
    inner, outer = histograms(scheme(tmp_path, source).stdout)
    assert inner == {("lambda", "a", "sample"): 1}
    assert sum(outer.values()) == 4


def test_coming_back_into_a_sampled_thunk_does_not_restart_its_sampler(tmp_path):
    source = f"""{SAMPLED}
    (define back #f)
    (write (with-stack-sampling 0 (lambda () (call/cc (lambda (k) (set! back k))) (a))))
    (back 0)"""
    output = scheme(tmp_path, source).stdout
    assert histograms(output) == [{("a", "sample"): 1}]
    assert output.endswith("\n00")


def test_a_stack_a_million_deep_is_cut_and_marked(tmp_path):
    source = """
    (define (down n) (if (= n 0) (begin (sample-stack) 0) (+ 1 (down (- n 1)))))
    (write (with-stack-sampling 1 (lambda () (down 1000000))))"""
    output = scheme(tmp_path, source, options="depth=50,holders=on").stdout
    assert output.endswith("1000000")
    assert recorded_stacks(tmp_path / "run.census")[("[truncated]", *["down"] * 50)]


PLANTED = """
(define-record-type point (make-point x y) point? (x point-x) (y point-y))
(define-record-type tag (make-tag) tag?)
(define (make-adder n)
  (lambda (x) (+ x n)))
(define (build count make)
  (do ((i 0 (+ i 1)) (all '() (cons (make i) all))) ((= i count) all)))
(define points
  (build 100000 (lambda (i) (make-point i i))))
(define adders (list->vector (build 50000 make-adder)))
(define squares
  (map square (iota 777)))
(build 30000 (lambda (i) (make-point 0 0)))
(define (work)
  (let ((tags (build 1234 (lambda (i) (make-tag)))))
    CAPTURE
    (write (heap-census))
    (length tags)))
(work)
"""


def census_of_planted(folder, series, capture=""):
    source = PLANTED.replace("CAPTURE", capture)
    live_bytes = int(scheme(folder, source, options="periodic=off,holders=on").stdout)
    census = frames(folder / "run.census", series)[0]
    assert sum(row["bytes"] for row in census) == live_bytes
    assert not {"(unattributed)", "(overflow)"} & {row["name"] for row in census}
    return census


def test_planted_objects_are_counted_exactly_by_name_and_line(tmp_path):
    found = {
        (row["name"], row.get("line")): (row["objects"], row["bytes"], row.get("file"))
        for row in census_of_planted(tmp_path, "heap")
    }
    for name, text, count, size in [
        ("point", "(make-point i i)", 100000, 32),
        ("lambda in make-adder", "(+ x n)", 50000, 24),
        ("pair", "(cons (make i)", 101234, 24),
        ("pair", "(map square", 777, 24),
        ("vector", "list->vector", 1, 400008),
    ]:
        assert found[name, line_of(text, PLANTED)] == (count, count * size, "main.scm")
    assert ("point", line_of("(make-point 0 0)", PLANTED)) not in found


@pytest.mark.parametrize("capture", ["", "(call/cc list)"])
def test_holders_start_at_globals_and_frames_and_add_up(tmp_path, capture):
    holders = census_of_planted(tmp_path, "holders", capture)
    held = {(row["name"], *row["stack"]): row["objects"] for row in holders}
    assert held["point", "points"] == 100000
    assert held["lambda in make-adder", "adders", "vector"] == 50000
    assert held["tag", "work"] == 1234
    by_holder = Counter()
    for row in holders:
        by_holder[row["name"], row.get("line")] += row["bytes"]
    for row in frames(tmp_path / "run.census")[0]:
        by_holder[row["name"], row.get("line")] -= row["bytes"]
    assert not any(by_holder.values())


def test_a_captured_frame_is_still_a_root(tmp_path):
    source = """(define (pause) (call/cc list) (heap-census) 0)
    (define (keeper) (let ((kept (make-bytevector 5000))) (pause) kept))
    (keeper)"""
    scheme(tmp_path, source, options=f"{BY_HAND},holders=on")
    holders = frames(tmp_path / "run.census", "holders")[0]
    (kept,) = (row for row in holders if row["name"] == "bytevector")
    assert kept["stack"][0] == "keeper"


SERVER = """
(define (make-log)
  (let ((entries '()))
    (lambda (entry) (set! entries (cons entry entries)))))
(define remember! (make-log))
(define (spin n) (if (> n 0) (spin (- n 1))))
(do ((round 0 (+ round 1))) ((= round 40))
  (do ((i 0 (+ i 1))) ((= i 100))
    (KEEP (make-string 200 #\\x)))
  (spin 100000)
  (heap-census))
"""


@pytest.mark.unsanitized
def test_a_planted_leak_is_named_with_its_holder(tmp_path):
    source = SERVER.replace("KEEP", "remember!")
    scheme(tmp_path, source, options=f"{BY_HAND},holders=on")
    found = heapcensus_json("leaks", tmp_path / "run.census")
    assert found["verdict"] == "leak"
    suspect = found["suspects"][0]
    assert "remember!" in suspect["name"]
    sites = {(site["role"], site["file"], site["line"]) for site in suspect["sites"]}
    assert ("allocates", "main.scm", line_of("make-string", source)) in sites
    assert ("holds", "main.scm", line_of("(define remember!", source)) in sites


@pytest.mark.unsanitized
def test_the_same_program_without_the_leak_is_healthy(tmp_path):
    scheme(tmp_path, SERVER.replace("KEEP", "list"), options=f"{BY_HAND},holders=on")
    assert heapcensus_json("leaks", tmp_path / "run.census")["verdict"] == "no-leak"


@pytest.mark.unsanitized
def test_the_demo_leaks_its_sessions_with_the_default_options(tmp_path):
    demo = (ROOT / "examples/scheme/demo.scm").read_text()
    source = demo.replace("(serve 8000)", "(do () ((> (runtime) 1.5)) (serve 10))")
    assert source != demo
    scheme(tmp_path, source, options="holders=on")
    suspects = heapcensus_json("leaks", tmp_path / "run.census")["suspects"]
    assert "sessions" in suspects[0]["name"]


@pytest.mark.parametrize("ending", ["(exit 1)", "(car 0)"])
def test_a_run_that_ends_early_has_a_last_census_and_its_markers(tmp_path, ending):
    source = f'(define kept (make-bytevector 800)) (census-marker "ready") {ending}'
    scheme(tmp_path, source, options=BY_HAND, status=1)
    (census,) = frames(tmp_path / "run.census")
    assert [row["bytes"] for row in census if row["name"] == "bytevector"] == [808]
    info = heapcensus_json("info", tmp_path / "run.census", "--strict")
    assert [marker["text"] for marker in info["markers"]] == ["ready"]


def test_a_killed_run_keeps_its_censuses(tmp_path):
    source = "(heap-census) (newline) (flush-output-port) (read)"
    (tmp_path / "main.scm").write_text(source)
    with subprocess.Popen(
        [SCHEME, "main.scm"],
        cwd=tmp_path,
        env={"HEAPCENSUS": f"out=run.census,{BY_HAND}"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGKILL)
    assert len(frames(tmp_path / "run.census")) == 1


@pytest.mark.parametrize(
    "options, complaints", [(None, 0), ("colour=red", 1), ("out=absent/run.census", 1)]
)
def test_a_program_runs_on_when_nothing_is_recorded(tmp_path, options, complaints):
    source = '(heap-census) (census-marker "x") (sample-stack) (write 5)'
    result = scheme(tmp_path, source, options=options)
    assert (result.stdout, len(result.stderr.splitlines())) == ("5", complaints)
    assert [file.name for file in tmp_path.iterdir()] == ["main.scm"]


NESTED = """
(define-record-type room (make-room name members) room?
  (name room-name) (members room-members))
(define-record-type wide (make-wide last) wide? (a a) (b b) (c c) (d d) (e e) (f f)
  (g g) (h h) (last last))
(define (keeper unused)
  (let ((history (make-bytevector 3000)))
    (lambda () history)))
(define lobby (make-room (make-bytevector 1000) (list (keeper 0))))
(define spare (make-wide (make-bytevector 2000)))
(define guests (room-members lobby))
"""


@pytest.mark.parametrize("census", ["(heap-census)", ""])
def test_chains_name_fields_and_variables_and_second_holders(tmp_path, census):
    scheme(tmp_path, NESTED + census, options=f"{BY_HAND},holders=on")
    holders = frames(tmp_path / "run.census", "holders")[0]
    chains = {r["bytes"]: r["stack"] for r in holders if r["name"] == "bytevector"}
    assert chains == {
        1008: ["lobby", "room", "room.name"],
        2008: ["spare", "wide", "wide.last"],
        3008: ["lobby", "room", "room.members", "lambda in keeper", "history"],
    }
    shared = frames(tmp_path / "run.census", "shared")[0]
    (guests,) = (row for row in shared if row["bytes"] > 1000)
    assert "guests" in json.dumps(guests)
    closure, pair = 24, 24
    assert guests["bytes"] >= 3008 + closure + pair


@pytest.mark.unsanitized
def test_a_leak_in_a_field_is_named_by_the_field(tmp_path):
    source = """(define-record-type env (make-env pages log) env?
      (pages pages) (log log set-log!))
    (define app (make-env (iota 50000) '()))
    (do ((round 0 (+ round 1))) ((= round 40))
      (do ((i 0 (+ i 1))) ((= i 100))
        (set-log! app (cons (make-string 200) (log app))))
      (heap-census))"""
    scheme(tmp_path, source, options=f"{BY_HAND},holders=on")
    (suspect,) = heapcensus_json("leaks", tmp_path / "run.census")["suspects"]
    assert "env.log" in suspect["name"]


def by_line(census):
    return {(row["name"], row.get("line")): row["bytes"] for row in census}


@pytest.mark.parametrize("way", ["snapshots=off", "snapshots=on,holders=on"])
def test_a_census_with_no_collection_equals_one_after_a_collection(tmp_path, way):
    source = PLANTED.replace("CAPTURE", "").replace("(write (heap-census))", "END")
    scheme(tmp_path, source.replace("END", "(emergency-exit)"), options=way)
    traced = frames(tmp_path / "run.census")[-1]
    scheme(tmp_path, source.replace("END", "(heap-census)"), options="periodic=off")
    (collected,) = frames(tmp_path / "run.census")

    def data(census):
        kinds = ("record", "pair", "closure")
        return by_line(row for row in census if row["kind"] in kinds)

    assert data(traced) == data(collected)
    assert data(traced)["point", line_of("(make-point i i)", PLANTED)] == 3200000


GARBAGE = """
(define (seventy) (make-bytevector 69992) 0)
(define (twenty) (do ((i 0 (+ i 1))) ((= i 625)) (vector i i i)))
(define (ten depth) (if (= depth 0) (length (iota 416)) (+ 1 (ten (- depth 1)))))
(define (slow n) (if (> n 0) (slow (- n 1))))
(do ((round 0 (+ round 1))) ((= round 1500))
  (seventy) (twenty) (ten 300) (slow 1000))
"""


def test_a_split_of_allocation_comes_back_and_adds_up(tmp_path):
    scheme(tmp_path, GARBAGE, options="allocations=on")
    allocated = Counter()
    for row in rows(tmp_path / "run.census", "allocations"):
        allocated[row["stack"][-1]] += row["allocated_bytes"]
    total = sum(allocated.values())
    shares = [100 * allocated[name] / total for name in ("seventy", "twenty", "ten")]
    assert shares == pytest.approx([70, 20, 10], abs=3)
    assert total == pytest.approx(1500 * 100000, rel=0.02)
    counted = rows(tmp_path / "run.census", "gc")[-1]["allocated_bytes"]
    assert total == pytest.approx(counted, rel=0.02)


def test_allocations_are_sampled_under_stress_too(tmp_path):
    source = "(do ((i 0 (+ i 1))) ((= i 300)) (make-bytevector 32760))"
    scheme(tmp_path, source, "--gc-stress", options=f"{BY_HAND},allocations=on")
    found = rows(tmp_path / "run.census", "allocations")
    total = sum(row["allocated_bytes"] for row in found)
    assert total == pytest.approx(300 * 32768, abs=2 * 65536)


SECRETS = """
(define (secret prefix) (string->symbol (string-append prefix (cadr (command-line)))))
(define (run form) (eval form (interaction-environment)))
(define table (list (cons (secret "key") (get-environment-variable "TOKEN"))))
(run `(define ,(secret "global") (make-vector 100)))
(run `(define-record-type ,(secret "type") (make-it ,(secret "field")) it?
        (,(secret "field") get)))
(define it (run '(make-it (make-vector 100))))
(define closure (run `(let ((,(secret "v") (list 1))) (lambda () ,(secret "v")))))
(sample-stack)
"""


@pytest.mark.parametrize("data", ["off", "on"])
def test_names_that_are_data_are_recorded_only_if_asked_for(tmp_path, data):
    (tmp_path / "main.scm").write_text(SECRETS)
    options = f"out=run.census,holders=on,allocations=on,data={data}"
    env = {"HEAPCENSUS": options, "TOKEN": "hunter2"}
    run(SCHEME, "main.scm", "hunter2", cwd=tmp_path, env=env)
    recorded = (tmp_path / "run.census").read_bytes()
    if data == "off":
        assert b"hunter2" not in recorded
    else:
        assert b"globalhunter2" in recorded and b"typehunter2.fieldhunter2" in recorded


def test_running_out_of_memory_finishes_the_profile(tmp_path):
    source = "(let grow ((all '())) (grow (cons (make-vector 100) all)))"
    scheme(tmp_path, source, "--heap-limit=32", options="holders=on", status=1)
    assert heapcensus_json("info", tmp_path / "run.census", "--strict")["finished"]
    peak = max(row["live_bytes"] for row in rows(tmp_path / "run.census", "gc"))
    assert peak > 8 << 20


def test_a_signal_takes_a_census_while_the_program_waits_for_input(tmp_path):
    source = """(define kept (make-bytevector 800))
    (newline) (flush-output-port) (write (read))"""
    (tmp_path / "main.scm").write_text(source)
    profile = tmp_path / "run.census"
    with subprocess.Popen(
        [SCHEME, "main.scm"],
        cwd=tmp_path,
        env={"HEAPCENSUS": "out=run.census,periodic=off,signal=USR1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        process.stdout.readline()
        deadline = time.monotonic() + 60
        for wanted in (1, 2):  # The first may come before the wait does.
            process.send_signal(signal.SIGUSR1)
            while len(frames(profile, "holders")) < wanted:
                assert time.monotonic() < deadline
        assert process.communicate(b"answer")[0] == b"answer"
    held = [row for row in frames(profile, "holders")[1] if row["stack"] == ["kept"]]
    assert [row["bytes"] for row in held] == [808]
