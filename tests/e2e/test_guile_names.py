"""The chain that each way of keeping data gets in Guile."""

import pytest
from harness import frames
from schemes import run_guile

# Each `(big N)` is a vector of N thousand words, by which its chain is found.
PROGRAM = """
(use-modules (heapcensus) (ice-9 atomic) (oop goops) (rnrs records syntactic))
(define (big n) (make-vector (* 1000 n) #f))
(set! big big)
(define (by-argument items) (lambda () items))
(define (by-let*)
  (let* ((first (big 11))
         (second (big 12)))
    (lambda (first?) (if first? first second))))
(define (by-set!)
  (let ((spare '()) (log '()))
    (lambda (item) (lambda () (set! log (cons item log)) (set! spare 1) log))))
(define (by-define)
  (define rows (big 14))
  (define (inner) (case-lambda (() rows) ((i) (vector-ref rows i))))
  (inner))
(set! by-argument by-argument) (set! by-set! by-set!) (set! by-define by-define)
(define a (by-argument (big 10)))
(define b (by-let*))
(define c (by-set!))
((c (big 13)))
(define d (by-define))
(define-record-type base (fields kept))
(define-record-type derived (parent base) (fields more))
(define e (make-derived (big 15) (big 16)))
(define-class <shape> () (points #:init-form (big 17)))
(define-class <solid> (<shape>) (faces #:init-form (big 18)))
(define f (make <solid>))
(define g (make-atomic-box (big 19)))
(define h (make-fluid))
(fluid-set! h (big 20))
(define (serve config)
  (let ((pending (big 22)))
    (heap-census)
    (list config pending)))
(set! serve serve)
(serve (big 21))
(primitive-_exit 0)
"""

CHAINS = {
    10: ["a", "items in by-argument"],
    11: ["b", "first in by-let*"],
    12: ["b", "second in by-let*"],
    13: ["c", "log in by-set!"],
    14: ["d", "rows in by-define"],
    15: ["e", "derived.kept"],
    16: ["e", "derived.more"],
    17: ["f", "<solid>.points"],
    18: ["f", "<solid>.faces"],
    19: ["g"],
    20: ["h"],
    21: ["main thread", "config"],
    22: ["main thread", "pending"],
}


@pytest.fixture(scope="module")
def chains(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    script, profile = folder / "main.scm", folder / "run.census"
    script.write_text(PROGRAM)
    run_guile(script, profile, options="periodic=off", env={"XDG_CACHE_HOME": folder})
    (frame,) = frames(profile, "holders")
    vectors = [row for row in frame if row["name"] == "vector" and row["objects"] == 1]
    return {row["bytes"] // 8000: row["stack"] for row in vectors}


@pytest.mark.parametrize("size", CHAINS)
def test_the_chain_names_each_link(chains, size):
    assert chains.get(size) == CHAINS[size]
