"""The language of examples/scheme: what it computes, and how it fails."""

import random
import re

import pytest
from example_scheme import SCHEME, scheme
from harness import ROOT, need_program, run

PROGRAMS = ROOT / "tests/e2e/scheme"
TOPICS = ["syntax", "control", "numbers", "data"]


def program(topic):
    return "".join(
        (PROGRAMS / f"{name}.scm").read_text() for name in ("prelude", topic)
    )


@pytest.mark.parametrize("topic", TOPICS)
def test_programs_print_what_guile_prints_however_often_objects_move(tmp_path, topic):
    guile = need_program("guile")
    ours = scheme(tmp_path, program(topic)).stdout
    flags = ["--no-auto-compile", "--r7rs"]
    theirs = run(guile, *flags, "main.scm", cwd=tmp_path, env={"LC_ALL": "C.UTF-8"})
    assert ours.splitlines() == theirs.stdout.splitlines()
    assert scheme(tmp_path, program(topic), "--gc-stress").stdout == ours


@pytest.mark.parametrize(
    "source, output",
    [
        ("(write (list (/ 1 4) (/ 8 2) (expt 2 -1) 1/2))", "(0.25 4 0.5 0.5)"),
        ("(write '(|a b| || |1|))", "(|a b| || |1|)"),
        ("(write (sort '((2 . a) (1) (2)) (lambda (a b) (< (car a) (car b)))))",
         "((1) (2 . a) (2))"),
        ("(write (fold-left list 0 '(1 2) '(3 4)))", "((0 1 3) 2 4)"),
        ("(define-record-type point (make x y) #f (x x) (y y)) (write (make 1 'b))",
         "#<point x: 1 y: b>"),
        ("(define-library (l) (export a (rename a b)) (begin (define a 1)))"
         "(import (l)) (write (list a b))", "(1 1)"),
        ("(define (reverse x) 0) (write (map - '(1 2)))", "(-1 -2)"),
        ("(define (f) (+ 3 4)) (write (f)) (set! + *) (write (f))", "712"),
        ("(define (when x) (if (> x 0) (when (- x 1)) x)) (write (when 2))", "0"),
        ("(write (list (read) (read-line)))", '((from input) " rest")'),
        ("(write (command-line))", '("main.scm")'),
        ("(write (guard (e ((file-error? e) 1)) (load \"absent\")))", "1"),
        ("(define k #f) (write (call/cc (lambda (c) (set! k c) 1))) (k 2)", "12"),
        ("\ufeff(write\r\n 1)\r\n", "1"),
    ],
)  # fmt: skip
def test_what_guile_does_otherwise_or_cannot_show(tmp_path, source, output):
    assert scheme(tmp_path, source, input="(from input) rest\n").stdout == output


def test_exit_leaves_dynamic_extents_and_gives_its_status(tmp_path):
    source = "(dynamic-wind list (lambda () (exit 7)) (lambda () (display 'left)))"
    assert scheme(tmp_path, source, status=7).stdout == "left"


def test_recursion_a_million_deep_works_and_can_be_captured(tmp_path):
    source = """
    (define (count n bottom) (if (= n 0) (bottom) (+ 1 (count (- n 1) bottom))))
    (define (guarded n) (if (= n 0) 0 (+ 1 (guard (e (#f 0)) (guarded (- n 1))))))
    (write (list (count 1000000 +)
                 (count 1000000 (lambda () (call/cc (lambda (k) (k 5)))))
                 (guarded 50000)
                 (apply + (make-list 1000000 1))))"""
    assert scheme(tmp_path, source).stdout == "(1000000 1000005 50000 1000000)"


def test_tail_calls_take_no_space(tmp_path):
    source = """
    (define (step n)
      (cond ((= n 0) (collect-garbage) (sample-stack))
            (else (case 1 ((1) (and #t (or #f (when #t (let* () (hop n))))))))))
    (define (hop n)
      (call/cc (lambda (k)
        (call-with-values values (lambda () (apply step (- n 1) '()))))))
    (with-stack-sampling 0 (lambda () (step 200000)))"""
    output = scheme(tmp_path, source, "--heap-limit=4").stdout
    assert re.findall(r"^  (\S.*)", output, re.M) == ["step at main.scm:3"]


def test_deep_data_is_read_compared_and_written(tmp_path):
    nested = "(" * 200000 + ")" * 200000
    source = f"(define a '{nested}) (when (equal? a (read)) (write a))"
    assert scheme(tmp_path, source, input=nested).stdout == nested


def test_circular_data_is_compared_and_written(tmp_path):
    source = """
    (define (circle . items) (set-cdr! (last-pair items) items) items)
    (define v (vector 1 2))
    (define shared (list 1))
    (vector-set! v 0 v)
    (write (list (circle 1 2) v shared shared))
    (write-shared (list shared shared))
    (write (list (list? (circle 1))
                 (equal? (circle 1 2) (circle 1 2 1 2))
                 (equal? (circle 1 2) (circle 1 2 1))
                 (map + '(1 2 3) (circle 10 20))))"""
    assert scheme(tmp_path, source).stdout == (
        "(#0=(1 2 . #0#) #1=#(#1# 2) (1) (1))(#0=(1) #0#)(#f #t #f (11 22 13))"
    )


def test_files_that_are_never_closed_do_not_run_out(tmp_path):
    (tmp_path / "main.scm").write_text(
        '(do ((i 0 (+ i 1))) ((= i 3000) (write i)) (open-input-file "main.scm"))'
    )
    limited = 'ulimit -n 256 && exec "$0" main.scm'
    assert run("sh", "-c", limited, SCHEME, cwd=tmp_path).stdout == "3000"


CIRCLE = "(define c (list 1)) (set-cdr! c c)\n"
MACRO = "(define-syntax m (syntax-rules () {}))\n"

FAILURES = [
    ("\n(display (+ 1\n2)\n", 2, "this parenthesis is never closed"),
    ("1\n\n)", 3, "unexpected )"),
    ("(a\n]", 2, "unexpected ]"),
    ('\n"abc\n\n', 2, 'this " is never closed'),
    ("\n#| abc\n", 2, "this comment is never closed"),
    ("\n'", 2, "a datum is missing"),
    ("'(1 .\n2 3)", 2, "only one datum may follow a dot"),
    ("\n(. 1)", 2, "misplaced dot"),
    ("\n#\\nonsense", 2, "unknown character"),
    ('"a\n\\q"', 2, "unknown escape"),
    ("\n#q", 2, "unknown syntax: #q"),
    ("\n#u8(256)", 2, "only numbers from 0 to 255"),
    ("\n\0", 2, "unexpected control character"),
    ("\n4611686018427387904", 2, "not in the range of fixnums"),
    ("(define (f)\n  (if))", 2, "bad syntax: (if)"),
    ("(list\n  (let ((x)) x))", 2, "bad syntax"),
    ("(begin\n  (do (i) (#t)))", 2, "bad syntax: (do"),
    ("\n(lambda (x x) x)", 2, "bound twice: x"),
    ("\n(lambda (1) 1)", 2, "expected a variable's name"),
    ("\n(f . 1)", 2, "bad syntax"),
    ("\n()", 2, "bad syntax: ()"),
    ("(define (f)\n  (if 1 (define x 2)))", 2, "a definition is not allowed"),
    ("\n(map if '())", 2, "syntax used as a variable: if"),
    ("\n" + "(-" * 50000 + ")" * 50000, 2, "nested too deeply"),
    ("\n" + "(define (f)" * 50000 + ")" * 50000, 2, "nested too deeply"),
    (MACRO.format("((_) (m))") + "(m)", 2, "expands without end"),
    (MACRO.format("((_) (list (m)))") + "(m)", 2, "nested too deeply"),
    (MACRO.format("((_ a ...) a)") + "(m 1)", 2, "lacks an ellipsis"),
    (MACRO.format("((_ a) (a ...))") + "(m 1)", 2, "nothing to repeat"),
    ("(list 1\n  2\n  missing)", 3, "undefined variable: missing"),
    ("\n(set! missing 1)", 2, "undefined variable: missing"),
    ("(let ()\n  (define a (+ b 1))\n  (define b 1) a)", 2, "undefined variable: b"),
    ("(define (f x)\n  (car x))\n(f 5)", 2, "car: expected a pair, got 5"),
    ("(define (f x) x)\n(f)", 2, "f: expected 1 argument, got 0"),
    ("\n(map car '(1))", 2, "car: expected a pair, got 1"),
    ("\n(vector-ref (vector) -1)", 2, "vector-ref: out of range: -1"),
    ('(guard (e (#f 1))\n  (error "it broke:" "a" 2))', 2, 'it broke: "a" 2'),
    ("(guard (e (#f 1))\n  (raise 'up))", 2, "raised and not handled: up"),
    ("\n(eval '(if) (interaction-environment))", 2, "bad syntax"),
    ("\n(with-stack-sampling -1 list)", 2, "expected milliseconds"),
    ("\n(+ 4611686018427387903 1)", 2, "+: fixnum overflow"),
    ("\n(- -4611686018427387904)", 2, "-: fixnum overflow"),
    ("\n(* 4294967296 4294967296)", 2, "*: fixnum overflow"),
    ("\n(quotient -4611686018427387904 -1)", 2, "quotient: fixnum overflow"),
    ("\n(expt 2 62)", 2, "expt: fixnum overflow"),
    ("\n(exact 1e19)", 2, "exact: fixnum overflow"),
    (CIRCLE + "(length c)", 2, "expected a list, got #0=(1 . #0#)"),
    (CIRCLE + "(memq 2 c)", 2, "expected a list"),
    (CIRCLE + "(member 2 c)", 2, "expected a list"),
    (CIRCLE + "(eval c (interaction-environment))", 2, "circular"),
    ("(define (f all)\n  (f (cons 1 all)))\n(f 1)", 2, "out of memory"),
    ("(define (f)\n  (+ 1 (f)))\n(f)", 2, "recursion is too deep"),
]


@pytest.mark.parametrize(
    "source, line, message", FAILURES, ids=[message for _, _, message in FAILURES]
)
def test_a_failure_names_its_file_and_line(tmp_path, source, line, message):
    report = scheme(tmp_path, source, "--heap-limit=32", status=1).stderr.split("\n")[0]
    assert report.startswith(f"main.scm:{line}: error: ")
    assert message in report


def test_an_error_shows_its_callers(tmp_path):
    source = "(define (inner x) (car x))\n(define (outer) (map inner '(1)))\n(outer)"
    assert scheme(tmp_path, source, status=1).stderr.splitlines()[1:] == [
        "  main.scm:1: inner: (car x)",
        "  main.scm:2: outer: (map inner '(1))",
    ]


def test_a_loaded_file_keeps_its_own_name(tmp_path):
    (tmp_path / "part.scm").write_text("\n\n(define (f) (car 1))")
    result = scheme(tmp_path, '(load "part.scm") (collect-garbage) (f)', status=1)
    assert result.stderr.startswith("part.scm:3: error: car")


@pytest.mark.parametrize(
    "words, status, complaint",
    [
        ([], 2, "no file to run"),
        (["--fast", "main.scm"], 2, "unknown option: --fast"),
        (["--heap-limit=x", "main.scm"], 2, "not a number of megabytes"),
        (["absent.scm"], 1, "cannot open absent.scm"),
        (["."], 1, "cannot read ."),
    ],
)
def test_a_bad_command_line_is_explained(tmp_path, words, status, complaint):
    assert complaint in run(SCHEME, *words, cwd=tmp_path, status=status).stderr


def test_damaged_forms_raise_errors_and_never_crash(tmp_path):
    source = """
    (do ((text (read) (read)) (count 0 (+ count 1))) ((eof-object? text) (write count))
      (guard (e ((error-object? e) #f))
        (eval (list 'lambda '() (read (open-input-string text))))))"""
    chance = random.Random(3)
    forms = re.split(r"\n ?(?=\()", program("syntax") + program("control"))
    texts = []
    for _ in range(4000):
        words = re.findall(r"[()]|[^\s()]+", chance.choice(forms))
        strays = [*words, "()", ".", "...", "#(a)", "'", ",@", "1"]
        words[chance.randrange(len(words))] = chance.choice(strays)
        texts.append(" ".join(words).replace("\\", "\\\\").replace('"', '\\"'))
    quoted = "\n".join(f'"{text}"' for text in texts)
    assert scheme(tmp_path, source, input=quoted).stdout == "4000"
