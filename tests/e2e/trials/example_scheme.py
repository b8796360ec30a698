"""Hard programs for the example Scheme, under the most eager options."""

import random

from comparison import MIB, Commands, Trial
from example_scheme import SCHEME
from harness import ROOT

MARKS = []

EAGER = "interval=1ms,budget=100%,holders=on,allocations=on,sample=100us"
OPTIONS = [
    "",
    EAGER,
    f"{EAGER},snapshots=on",
    f"{EAGER},memory=64K",
    f"{EAGER},clock=wall,depth=3",
    "interval=1ms,force=off",
]
LANGUAGE = ["control", "data", "numbers", "syntax"]

# Each changes `slots`, a vector of all that is kept, for the index i.
STEPS = [
    "(vector-set! slots i (iota (random 300)))",
    "(vector-set! slots i (make-node i (vector-ref slots (random size))))",
    "(vector-set! slots i (let ((n i)) (lambda () (set! n (+ n 1)) n)))",
    "(vector-set! slots i (make-vector (random 3000) (vector-ref slots i)))",
    "(vector-set! slots i (deep (random 2000) (lambda () (call/cc values))))",
    "(vector-set! slots i (guard (e (#t e)) (deep 50 (lambda () (car i)))))",
    "(vector-set! slots i (string->symbol (number->string (random 5000))))",
    "(vector-set! slots i (eval `(lambda () ,i) (interaction-environment)))",
    "(vector-set! slots i (open-input-string (make-string (random 500) #\\a)))",
    "(let ((cycle (list i))) (set-cdr! cycle cycle) (vector-set! slots i cycle))",
    "(vector-set! slots i #f)",
]

GENERATED = """
(define seed {seed})
(define (random n)
  (set! seed (modulo (+ (* seed 1103515245) 12345) 2147483648))
  (modulo (quotient seed 256) n))
(define-record-type node (make-node id next) node? (id node-id) (next node-next))
(define (deep n thunk) (if (= n 0) (thunk) (car (list (deep (- n 1) thunk)))))
(define size {size})
(define slots (make-vector size #f))
(define steps (vector {steps}))
(do ((round 1 (+ round 1))) ((> round {rounds}))
  ((vector-ref steps (random (vector-length steps))) (random size))
  (when (= 0 (modulo round 1000)) (write (collect-garbage)) (newline)))
"""


def _trial(name, source, options, *flags, **more):
    def prepare(folder):
        (folder / "main.scm").write_text(source())
        return Commands([SCHEME, *flags, "main.scm"])

    return Trial(f"{name}[{options}]", prepare, options, **more)


def _language(name, options, *flags):
    def source():
        parts = (ROOT / f"tests/e2e/scheme/{part}.scm" for part in ("prelude", name))
        return "".join(part.read_text() for part in parts)

    return _trial(name, source, options, *flags)


def _generated(chance, options, **more):
    seed = chance.randrange(1 << 31)
    steps = " ".join(f"(lambda (i) {step})" for step in chance.sample(STEPS, 7))
    text = GENERATED.format(seed=seed, size=500, steps=steps, rounds=6000)
    return _trial(f"generated-{seed}", lambda: text, options, **more)


def _exhausting(options):
    source = "(let grow ((all '())) (grow (cons (make-vector 100) all)))"
    return _trial(
        "out-of-memory",
        lambda: source,
        options,
        "--heap-limit=32",
        memory_ratio=1,
        memory_allowance=16 * MIB,
    )


def quick():
    chance = random.Random(1)
    return [
        _language("control", EAGER),
        _exhausting(EAGER),
        *(_generated(chance, options) for options in OPTIONS[1:4]),
        _generated(chance, OPTIONS[2], kill_children=True),
    ]


def draw(chance):
    options = chance.choice(OPTIONS)
    if chance.random() < 0.2:
        return _language(chance.choice(LANGUAGE), options)
    if chance.random() < 0.1:
        return _exhausting(options)
    return _generated(chance, options, kill_children=chance.random() < 0.3)
