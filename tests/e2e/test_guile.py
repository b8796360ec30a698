"""The installed Guile module, in the real Guile."""

import signal

import pytest
from harness import PREFIX, frames, heapcensus, rows, run
from schemes import (
    SPLIT,
    assert_split,
    histograms,
    installed_adapter,
    recorded_stacks,
    samples_under,
)

MODULES = PREFIX / "lib/heapcensus/guile"


@pytest.fixture
def guile(tmp_path):
    """Runs a program, whose first line is ours, as Guile usually does: compiled."""
    loader = installed_adapter("guile", "guile/heapcensus/extension.so")

    def run_program(source, options=None, flags=(), **keywords):
        (tmp_path / "main.scm").write_text(f"(use-modules (heapcensus)){source}")
        env = {**loader, "XDG_CACHE_HOME": tmp_path / "cache", "LC_ALL": "C.UTF-8"}
        if options is not None:
            env["HEAPCENSUS"] = "out=run.census," + options
        command = ["guile", "-L", MODULES, "-C", MODULES, *flags, "main.scm"]
        return run(*command, env=env, cwd=tmp_path, **keywords)

    return run_program


def test_time_split_comes_back_printed_and_recorded(guile, tmp_path):
    result = guile(
        SPLIT
        + """
(define (cpu-seconds) (/ (get-internal-run-time) internal-time-units-per-second))
(display (with-stack-sampling 0.5 (lambda () (split 2000000))))""",
        "sample=500us",
    )
    (printed,) = histograms(result.stdout)
    assert result.stdout.endswith("done")
    assert_split(printed)
    recorded = recorded_stacks(tmp_path / "run.census")
    assert samples_under("[compiler]", recorded)
    assert_split({stack: n for stack, n in recorded.items() if "split" in stack})
    assert samples_under("seventy", recorded) == samples_under("seventy", printed)


NESTED = """
(define (leaf) (list (sample-stack)))
(define (middle) (list (with-stack-sampling 0 leaf)))
(define (outer) (list (leaf) (middle)))
(set! leaf leaf) (set! middle middle)
(with-stack-sampling 0 outer)
"""


def test_nested_samplers_stop_at_their_own_frames(guile, tmp_path):
    result = guile(NESTED)
    assert histograms(result.stdout) == [
        {("leaf",): 1},
        {("outer", "leaf"): 1, ("outer", "middle", "leaf"): 1},
    ]
    assert "main.scm:2\n    evaluating (sample-stack)\n" in result.stdout
    assert not list(tmp_path.glob("*.census"))


def test_each_sample_is_recorded_once_with_its_source(guile, tmp_path):
    guile(NESTED, "sample=1000s")
    found = rows(tmp_path / "run.census", "stacks")
    assert sum(row["samples"] for row in found) == 2
    for row in found:
        assert (row["name"], row["line"]) == ("leaf", 2)
        assert row["file"].endswith("main.scm")


def test_values_are_returned_and_expressions_can_be_hidden(guile):
    result = guile(
        """
(call-with-values
  (lambda ()
    (with-stack-sampling 0 (lambda () (sample-stack) (values 1 2)) #:expressions? #f))
  (lambda all (write all)))"""
    )
    assert result.stdout.endswith("1 sample in all\n(1 2)")
    assert "evaluating" not in result.stdout


def test_escaping_stops_the_sampler(guile):
    result = guile(
        """
(define (leave-by escape)
  (with-stack-sampling 0 (lambda () (sample-stack) (escape) (sample-stack))))
(define again #f)
(call/cc
  (lambda (out) (leave-by (lambda () (call/cc (lambda (k) (set! again k) (out)))))))
(when again (let ((k again)) (set! again #f) (k)))
(catch #t (lambda () (leave-by (lambda () (error "out")))) list)
(sample-stack)"""
    )
    assert [sum(each.values()) for each in histograms(result.stdout)] == [1, 1]


def test_a_stack_a_million_deep_is_cut_and_marked(guile):
    result = guile(
        """
(define (down n) (if (zero? n) (begin (sample-stack) 0) (+ 1 (down (- n 1)))))
(with-stack-sampling 0 (lambda () (down 1000000)))""",
        "depth=50,sample=1000s",
    )
    assert histograms(result.stdout) == [{("[truncated]",) + ("down",) * 50: 1}]


def test_a_program_out_of_descriptors_is_still_sampled(guile):
    result = guile(
        """
(define (starved) (list (sample-stack)))
(setrlimit 'nofile 0 0)
(with-stack-sampling 0 starved)"""
    )
    assert histograms(result.stdout) == [{("starved",): 1}]


def test_interpreted_frames_count(guile):
    result = guile(
        "(with-stack-sampling 0 (lambda () (list (sample-stack))))",
        flags=["--no-auto-compile"],
    )
    assert "ice-9/eval.scm" in result.stdout
    assert result.stdout.endswith("1 sample in all\n")


def test_sleeps_are_never_shortened_and_count_in_wall_time_only(guile):
    result = guile(
        """
(define (nap times microseconds)
  (do ((i 0 (+ i 1))) ((= i times))
    (unless (zero? (usleep microseconds)) (error "woken early"))))
(with-stack-sampling 10 (lambda () (nap 1 200000)))
(with-stack-sampling 10 (lambda () (nap 1 200000)) #:clock 'wall)
(with-stack-sampling 0.05 (lambda () (nap 10000 1)) #:clock 'wall)"""
    )
    cpu, wall, _ = histograms(result.stdout)
    assert sum(cpu.values()) <= 1
    assert samples_under("usleep", wall) > 2


def test_a_signal_still_ends_a_sleep(guile):
    result = guile(
        """
(sigaction SIGALRM list)
(setitimer ITIMER_REAL 0 100000 0 100000)
(display (positive? (sleep 100)))""",
        "clock=wall",
    )
    assert result.stdout == "#t"


def test_other_threads_sample_themselves_and_take_censuses(guile, tmp_path):
    result = guile(
        """
(use-modules (ice-9 threads))
(define (work)
  (call-with-output-string
    (lambda (port)
      (with-stack-sampling 0.1
        (lambda ()
          (do ((i 0 (+ i 1))) ((= i 5)) (iota 100000) (heap-census) (sample-stack)))
        #:port port))))
(for-each (lambda (thread) (display (join-thread thread)))
          (map call-with-new-thread (list work work work)))""",
        "",
    )
    assert [sum(each.values()) >= 5 for each in histograms(result.stdout)] == [True] * 3
    assert len(frames(tmp_path / "run.census")) >= 15


PLANTED = """
(use-modules (srfi srfi-9) (oop goops))
(define-record-type <point> (make-point x y) point? (x point-x) (y point-y))
(define (make-adder n)
  (lambda (x) (+ x n)))
(set! make-adder make-adder)
(define-class <account> () (balance #:init-value 0))
(define (many n make) (list->vector (map make (iota n))))
(define points (many 100000 (lambda (i) (make-point i i))))
(define adders (many 50000 make-adder))
(define accounts (many 20000 (lambda (i) (make <account>))))
(heap-census)
"""


def test_planted_heap_comes_back_with_names_and_lines(guile, tmp_path):
    guile(PLANTED, "")
    last = frames(tmp_path / "run.census")[-1]
    by_name = {row["name"]: row for row in last}
    assert by_name["<point>"]["objects"] == pytest.approx(100000, rel=0.01)
    assert by_name["<point>"]["bytes"] == pytest.approx(100000 * 32, rel=0.01)
    assert by_name["<point>"]["kind"] == "record"
    assert by_name["<account>"]["objects"] == pytest.approx(20000, rel=0.01)
    assert by_name["<account>"]["kind"] == "instance"
    closures = [row for row in last if row.get("kind") == "closure"]
    adders = max(closures, key=lambda row: row["objects"])
    assert adders["objects"] == pytest.approx(50000, rel=0.01)
    assert adders["file"].endswith("main.scm")
    assert (adders["name"], adders["line"]) == ("lambda in make-adder", 5)


def test_data_that_looks_like_objects_is_not_followed(guile, tmp_path):
    guile(
        """
(use-modules (system foreign) (rnrs bytevectors))
(define gc-malloc (pointer->procedure '* (dynamic-func "GC_malloc" (dynamic-link))
                                      (list size_t)))
(define (decoy n)
  (let* ((block (gc-malloc 24)) (words (pointer->bytevector block 24)))
    (bytevector-u64-native-set! words 0
                                (if (odd? n) (quotient n 2) (random (expt 2 64))))
    (bytevector-u64-native-set! words 8 (* 4 (random (expt 2 45))))
    block))
(define decoys (map decoy (iota 60000)))""",
        "",
    )
    last = frames(tmp_path / "run.census")[-1]
    assert sum(row["objects"] for row in last) > 120000


def test_a_killed_run_keeps_the_censuses_that_followed_collections(guile, tmp_path):
    guile(
        """
(census-marker "growing")
(define kept '())
(do ((i 0 (+ i 1))) ((= i 5)) (set! kept (cons (iota 100000) kept)) (gc) (usleep 2000))
(kill (getpid) SIGKILL)""",
        "interval=1ms",
        status=-signal.SIGKILL,
    )
    pairs = [row for row in rows(tmp_path / "run.census") if row["name"] == "pair"]
    assert len(pairs) >= 5
    assert pairs[-1]["objects"] >= 500000
    assert "growing" in heapcensus("info", tmp_path / "run.census").stdout


def test_a_forked_child_has_a_profile_of_its_own(guile, tmp_path):
    result = guile(
        """
(define (child) (list (sample-stack)))
(define pid (primitive-fork))
(when (zero? pid)
  (with-stack-sampling 1 child) (display (heap-census)) (force-output)
  (primitive-_exit 0))
(exit (cdr (waitpid pid)))""",
        "",
    )
    assert result.stdout.endswith("in all\n#t")
    parents = tmp_path / "run.census"
    (childs,) = set(tmp_path.glob("*.census")) - {parents}
    for profile in (parents, childs):
        heapcensus("check", profile, "--max-peak", "100M")
    assert not samples_under("child", recorded_stacks(parents))
    assert samples_under("child", recorded_stacks(childs))


def test_a_bad_option_is_named_and_the_program_runs_on(guile, tmp_path):
    result = guile("(display (heap-census))", "smaple=1ms")
    assert result.stdout == "#f"
    (complaint,) = [line for line in result.stderr.splitlines() if line[0] != ";"]
    assert "smaple" in complaint
    assert not (tmp_path / "run.census").exists()


def test_a_bad_interval_is_an_error_that_names_it(guile):
    result = guile("(with-stack-sampling -1 list)", status=1)
    assert "Expected a number of milliseconds, got -1" in result.stderr
