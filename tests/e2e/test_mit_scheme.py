"""The installed MIT Scheme adapter, in the real MIT Scheme."""

import pytest
from harness import PREFIX, heapcensus, rows, run
from schemes import (
    SPLIT,
    assert_no_secret,
    assert_split,
    histograms,
    installed_adapter,
    recorded_stacks,
    samples_under,
)

ADAPTER = PREFIX / "lib/heapcensus/mit-scheme/heapcensus"

both_ways = pytest.mark.parametrize("compiled", [False, True])


@pytest.fixture
def mit(tmp_path):
    loader = installed_adapter("mit-scheme", "mit-scheme/heapcensus-shim.so")
    command = ["mit-scheme", "--quiet", "--no-init-file"]

    def run_program(source, options=None, compiled=False, arguments=()):
        (tmp_path / "main.scm").write_text(f"(declare (usual-integrations)){source}")
        if compiled:
            run(*command, "--eval", '(begin (cf "main") (exit 0))', cwd=tmp_path)
        env = {**loader, "TOKEN": "s3cr3t-variable"}
        if options is not None:
            env["HEAPCENSUS"] = "out=run.census," + options
        loads = ["--load", ADAPTER, "main", "--eval", "(exit 0)", *arguments]
        return run(*command, *loads, env=env, cwd=tmp_path, timeout=60)

    return run_program


@both_ways
def test_time_split_comes_back_printed_and_recorded(mit, tmp_path, compiled):
    result = mit(
        SPLIT
        + f"""
(define (cpu-seconds) (runtime))
(define rounds {3000000 if compiled else 20000})
(display (with-stack-sampling 1 (lambda () (split rounds))))""",
        "",
        compiled,
    )
    (printed,) = histograms(result.stdout)
    assert "done" in result.stdout
    assert_split(printed)
    recorded = recorded_stacks(tmp_path / "run.census")
    assert_split(recorded)
    assert samples_under("seventy", recorded) == samples_under("seventy", printed)
    heapcensus("info", "--strict", tmp_path / "run.census")


@both_ways
def test_nested_samplers_keep_their_counts_while_code_moves(mit, tmp_path, compiled):
    result = mit(
        """
(define (leaf) (gc-flip) (list (sample-stack)))
(define (middle) (list (with-stack-sampling 0 leaf)))
(define (outer) (list (for-each (lambda (call) (call)) (list leaf leaf leaf middle))))
(with-stack-sampling 0 outer)""",
        compiled=compiled,
    )
    inner, outer = histograms(result.stdout)
    assert inner == {("leaf",): 1}
    assert outer == {("outer", "leaf"): 3, ("outer", "middle", "leaf"): 1}
    assert result.stdout.count("3 samples (75.0%)") == 1
    assert "waiting for (sample-stack)" in result.stdout
    assert ("main.scm" in result.stdout) == compiled
    assert not list(tmp_path.glob("*.census"))


def test_escaping_stops_the_sampler_and_values_are_returned(mit):
    result = mit(
        """
(define (leave-by escape)
  (with-stack-sampling 0 (lambda () (sample-stack) (escape 1) (values 1 2))
                       'hide-expressions))
(call/cc leave-by)
(guard (condition (#t #f)) (leave-by error))
(sample-stack)
(write (call-with-values (lambda () (leave-by list)) list))"""
    )
    assert [sum(each.values()) for each in histograms(result.stdout)] == [1, 1, 1]
    assert "evaluating" not in result.stdout
    assert "(1 2)" in result.stdout


def test_deep_recursion_is_cut_and_not_starved(mit):
    result = mit(
        """
(define (down n) (if (= n 0) (begin (sample-stack) 0) (+ 1 (down (- n 1)))))
(display (with-stack-sampling 1 (lambda () (down 100000))))""",
        "depth=50",
    )
    (printed,) = histograms(result.stdout)
    assert "100000" in result.stdout
    assert printed[("[truncated]",) + ("down",) * 50] >= 1


def test_samples_never_wait_for_a_mutex_of_the_runtime(mit):
    result = mit(
        """
(set-thread-timer-interval! 1)
(create-thread #f (lambda () (let churn () (make-equal-hash-table) (churn))))
(define (with-new-code times)
  (eval '(do ((i 0 (+ i 1))) ((= i 300)) (make-equal-hash-table))
        system-global-environment)
  (if (> times 0) (with-new-code (- times 1)) 'done))
(display (with-thread-mutex-lock (make-thread-mutex)
           (lambda () (with-stack-sampling 1 (lambda () (with-new-code 50))))))"""
    )
    assert "in all\ndone" in result.stdout
    assert not result.stderr
    assert samples_under("with-new-code", histograms(result.stdout)[0])


def test_a_sleep_keeps_its_length_and_counts_in_wall_time(mit):
    result = mit(
        """
(define (nap) (list (sleep-current-thread 200)))
(define start (real-time-clock))
(with-stack-sampling 5 nap 'wall)
(display (list 'slept (>= (- (real-time-clock) start) 200)))"""
    )
    assert "(slept #t)" in result.stdout
    assert samples_under("nap", histograms(result.stdout)[0]) > 2


def test_a_bad_option_is_named_and_the_program_runs_on(mit, tmp_path):
    result = mit("(display (* 6 7))", "smaple=1ms")
    assert "42" in result.stdout
    (complaint,) = result.stderr.splitlines()
    assert "smaple" in complaint
    assert not (tmp_path / "run.census").exists()


def test_no_secret_is_recorded(mit, tmp_path):
    mit(
        """
(define (sampled . values) (list (sample-stack)))
(define table (make-string-hash-table))
(hash-table-set! table "s3cr3t-key" (get-environment-variable "TOKEN"))
(eval (read (open-input-string "(list (sampled \\"s3cr3t\\" 's3cr3t #(s3cr3t)))"))
      (the-environment))
(eval `(list (sampled ,table ,(list->vector (hash-table-keys table)) ',(command-line)))
      (the-environment))""",
        "",
        arguments=["--", "s3cr3t-argument"],
    )
    profile = tmp_path / "run.census"
    assert samples_under("sampled", recorded_stacks(profile)) >= 2
    assert_no_secret(profile)


def test_the_process_is_accounted_for(mit, tmp_path):
    mit(
        """
(define (settle) (gc-flip) (sleep-current-thread 100))
(settle)
(define kept (make-vector 5000000 0))
(settle)""",
        "",
    )
    before, after = rows(tmp_path / "run.census", "gc")
    assert after["live_bytes"] - before["live_bytes"] == pytest.approx(40e6, rel=0.05)
    last = rows(tmp_path / "run.census", "process")[-1]
    assert last["live_bytes"] == after["live_bytes"]
    assert last["other_bytes"] < 0.03 * last["resident_bytes"]
