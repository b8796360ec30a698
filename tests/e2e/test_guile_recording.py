"""What a Guile profile holds beside the heap, and what it must not."""

import os
import signal
import subprocess
import time
from collections import Counter

import pytest
from harness import data, frames, heapcensus, heapcensus_json, rows, run
from schemes import (
    GUILE_MODULES,
    assert_no_secret,
    guile_environment,
    record_guile,
    recorded_stacks,
    run_guile,
    samples_under,
)


@pytest.fixture
def record(tmp_path):
    """Records a text under `heapcensus run`; gives the profile and the output."""

    def record_text(source, *arguments, **keywords):
        script, profile = tmp_path / "main.scm", tmp_path / "run.census"
        script.write_text(source)
        keywords["env"] = {"XDG_CACHE_HOME": tmp_path, **keywords.get("env", {})}
        return profile, run_guile(script, profile, *arguments, **keywords).stdout

    return record_text


def allocated_by(profile, key):
    totals = Counter()
    for row in rows(profile, "allocations"):
        totals[key(row)] += row["allocated_bytes"]
    return totals


def test_worker_threads_are_sampled(tmp_path):
    record_guile(data("cases/threads.scm"), tmp_path / "run.census")
    counts = recorded_stacks(tmp_path / "run.census")
    heavy, light = samples_under("heavy", counts), samples_under("light", counts)
    assert heavy / (heavy + light) == pytest.approx(0.9, abs=0.07)


def test_the_line_that_allocates_is_named_and_not_the_one_that_takes_time(tmp_path):
    profile = tmp_path / "run.census"
    record_guile(data("cases/churn.scm"), profile, "allocations=on")
    by_line = allocated_by(profile, lambda row: row.get("line"))
    # 200,000 vectors of 201 words, which the collector rounds up.
    assert 200000 * 201 * 8 <= by_line[3] <= 200000 * 2048 * 1.01
    assert by_line[3] > 0.99 * sum(by_line.values())


SPLIT = """(use-modules (ice-9 threads))
(define sink (make-vector 8 #f))
(define (turn i)
  (vector-set! sink 0 (cons i i))
  (vector-set! sink 1 (cons i sink))
  (vector-set! sink 2 (vector i i i i i))
  (vector-set! sink 3 (make-string 23 #\\a)))
(define (turns) (do ((i 0 (+ i 1))) ((= i 1000000)) (turn i)))
(define (down n) (if (zero? n) (begin (turns) 0) (+ 1 (down (- n 1)))))
(define (allocated) (assq-ref (gc-stats) 'heap-total-allocated))
(define before (allocated))
(for-each join-thread (map call-with-new-thread (list turns (lambda () (down 3000)))))
(turns)
(format #t "~a~%" (- (allocated) before))
"""


def test_a_split_within_one_loop_comes_back_from_threads_and_deep_stacks(record):
    profile, output = record(SPLIT, options="allocations=on,periodic=off")
    by_line = allocated_by(
        profile, lambda row: 7 if row["name"] == "make-string" else row.get("line")
    )
    total = sum(by_line.values())
    assert total == pytest.approx(int(output.split()[0]), rel=0.02)
    # Two pairs, a vector of six words, and a string of four with a buffer of six.
    planted = [100 * size / 160 for size in (16, 16, 48, 80)]
    shares = [100 * by_line[line] / total for line in (4, 5, 6, 7)]
    assert shares == pytest.approx(planted, abs=3)
    by_root = allocated_by(profile, lambda row: row["stack"][0])
    assert 100 * by_root["[truncated]"] / total == pytest.approx(33.3, abs=3)


def test_allocations_with_asyncs_blocked_keep_their_total(record):
    profile, _ = record(
        """(define sink #f)
(call-with-blocked-asyncs
 (lambda () (do ((i 0 (+ i 1))) ((= i 500000)) (set! sink (make-vector 15 i)))))""",
        options="allocations=on",
    )
    by_line = allocated_by(profile, lambda row: row.get("line"))
    assert by_line[3] == pytest.approx(500000 * 128, rel=0.05)


def test_a_program_that_blocks_asyncs_is_still_counted(record):
    profile, _ = record(
        """(define kept '())
(call-with-blocked-asyncs
 (lambda ()
   (do ((i 0 (+ i 1))) ((= i 300)) (set! kept (cons (make-vector 9000) kept))
     (usleep 2000))
   (set! kept '())))""",
        options="interval=20ms",
    )
    heapcensus("check", profile, "--max-peak", "10M", status=1)


def test_a_run_that_disables_the_collector_cannot_pass(record):
    profile, _ = record(
        """(use-modules (heapcensus))
(heap-census)
(gc-disable)
(define kept (make-vector 2000000 0))"""
    )
    result = heapcensus("check", profile, "--max-peak", "10M", status=2)
    assert "disabled" in result.stdout + result.stderr


def test_a_collection_loses_no_frame_of_a_stack_that_has_just_grown(tmp_path):
    record_guile(data("guile/hard/growing-stacks.scm"), tmp_path / "run.census")
    heapcensus("info", "--strict", tmp_path / "run.census")


@pytest.mark.unsanitized
def test_planted_sizes_come_back_in_their_parts_of_the_process(record):
    profile, _ = record(
        """
(use-modules (heapcensus) (system foreign))
(define (from-c type name . arguments)
  (pointer->procedure type (dynamic-func name (dynamic-link)) arguments))
(heap-census)
(define kept (iota 2500000))
((from-c '* "memset" '* int size_t) ((from-c '* "malloc" size_t) 30000000) 1 30000000)
(define (down n) (if (zero? n) (begin (heap-census) (kill (getpid) SIGKILL))
                     (list (down (- n 1)))))
(down 1000000)""",
        options="periodic=off",
        status=None,
    )
    first, *_, last = [row for row in rows(profile, "process") if row["live_bytes"]]
    grown = {key: last[key] - first[key] for key in last if key.endswith("_bytes")}
    assert grown["live_bytes"] == pytest.approx(40e6, rel=0.05)
    assert grown["malloc_used_bytes"] == pytest.approx(30e6, rel=0.05)
    frame = max(row["bytes"] for row in frames(profile)[-1] if row["name"] == "down")
    assert frame > 16e6  # Each call has at least its two return addresses.
    assert grown["stack_bytes"] == pytest.approx(frame, rel=0.05)
    assert abs(last["other_bytes"]) < 0.03 * last["resident_bytes"]


SECRETS = """
(use-modules (heapcensus) (ice-9 eval-string) (oop goops) (system base compile))
(define secret (getenv "TOKEN"))
(define (named) (string->symbol secret))
(define (big) (make-vector 50000 secret))
(define table (make-hash-table))
(hash-set! table secret (big))
(hashq-set! table (named) (acons (symbol->keyword (named)) (big) (command-line)))
(module-define! (current-module) (named) (big))
(module-define! (resolve-module (list (named)) #f) 'inner (big))
(define record ((record-constructor (make-record-type (named) (list (named)))) (big)))
(define instance
  (make (make-class '() `((,(named) #:init-value ,(big))) #:name (named))))
(define text
  (format #f "(let ((~a (make-vector 50000 ~s)))
                (define (~a-run) (list (sample-stack) (heap-census) ~a))
                (set! ~a-run ~a-run) (list (~a-run) ~a-run))"
          secret secret secret secret secret secret secret secret))
(define interpreted (eval-string text #:file secret))
(define compiled (eval-string text #:file secret #:compile? #t))
(heap-census)
"""


def test_no_secret_is_recorded(record):
    profile, _ = record(
        SECRETS, "s3cr3t-argument", options="allocations=on", env={"TOKEN": "s3cr3t"}
    )
    links = {link for row in rows(profile, "holders") for link in row["stack"]}
    assert {"table", "record", "compiled", "inner"} <= links
    assert_no_secret(profile)


def test_data_is_recorded_when_asked_for(record):
    profile, _ = record(SECRETS, "an-argument", options="data=on", env={"TOKEN": "ada"})
    assert ["ada"] in [row["stack"] for row in rows(profile, "holders")]
    assert b"an-argument" in profile.read_bytes()


def test_a_source_that_was_edited_during_the_run_is_not_quoted(record):
    profile, _ = record(
        """(call-with-output-file (car (command-line))
  (lambda (port) (display "\\n\\n\\n\\n(an-innocent-line)\\n" port)))
(define kept '())
(do ((n 0 (+ n 1))) ((= n 400)) (usleep 2000)
  (set! kept (cons (make-vector 3000) kept)))"""
    )
    text = heapcensus("leaks", profile).stdout
    assert "main.scm:5" in text
    assert "an-innocent-line" not in text


def test_run_leaves_the_load_path_and_the_users_init_file_as_they_were(
    record, tmp_path
):
    (tmp_path / "init.scm").write_text('(display "init ")')
    env = {"GUILE_LOAD_PATH": tmp_path, "XDG_CACHE_HOME": tmp_path}
    profile, output = record("(write %load-path)", env=env)
    plain = run("guile", tmp_path / "main.scm", env=env).stdout
    assert plain.startswith("init (")
    assert output.startswith(plain)
    assert heapcensus_json("info", profile)["notes"]["job"].endswith("main.scm")


def test_a_signal_takes_a_census_of_an_idle_program(tmp_path):
    profile = tmp_path / "run.census"
    options = f"out={profile},periodic=off,holders=on,signal=USR1"
    script = tmp_path / "main.scm"
    script.write_text(
        """(use-modules (heapcensus))
(define kept (make-vector 500000 0))
(display "ready\n") (force-output) (read-char)"""
    )
    with subprocess.Popen(
        [
            "guile",
            "-L",
            GUILE_MODULES,
            "-C",
            GUILE_MODULES,
            "--no-auto-compile",
            script,
        ],
        env={**os.environ, **guile_environment(), "HEAPCENSUS": options},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as program:
        assert program.stdout.readline() == b"ready\n"
        time.sleep(0.1)
        program.send_signal(signal.SIGUSR1)
        deadline = time.monotonic() + 30
        while not rows(profile, "holders") and time.monotonic() < deadline:
            time.sleep(0.05)
        (frame,) = frames(profile, "holders")
        assert max(frame, key=lambda row: row["bytes"])["stack"] == ["kept"]
    assert program.returncode == 0


def test_what_only_dead_weak_entries_hold_is_not_counted(record):
    profile, _ = record(
        """
(use-modules (heapcensus) (srfi srfi-9))
(define-record-type <note> (make-note text) note? (text note-text))
(define-record-type <tag> (make-tag n) tag? (n tag-n))
(define by-key (make-weak-key-hash-table))
(define by-value (make-weak-value-hash-table))
(define keys (map list (iota 1000)))
(define tags (map make-tag (iota 3000)))
(gc-disable)
(for-each (lambda (key) (hashq-set! by-key key (make-note key))) keys)
(for-each (lambda (tag) (hashq-set! by-key (list tag) (list tag))) tags)
(do ((n 0 (+ n 1))) ((= n 20000))
  (hashq-set! by-key (list n) (list (make-note n)))
  (hashq-set! by-value (make-note n) (list n)))
(gc-enable)
(heap-census)""",
        options="periodic=off",
    )
    for series in ("heap", "holders"):
        counts = Counter()
        for row in frames(profile, series)[0]:
            counts[row["name"]] += row["objects"]
        assert counts["<tag>"] == 3000
        # The collector is conservative, and may take a few dead keys for live.
        assert 1000 <= counts["<note>"] < 1100
