"""Hard programs for MIT Scheme."""

from comparison import Commands, Trial
from harness import PREFIX, data
from schemes import installed_adapter

MARKS = ["mit"]

OPTIONS = ["", "sample=1ms", "sample=1ms,clock=wall,depth=5", "memory=64K"]
EXPRESSIONS = {
    "threads": """(let ((done (make-thread-queue)))
        (for-each (lambda (n)
                    (create-thread #f (lambda ()
                      (thread-queue/queue! done (fold + 0 (iota 300000 n))))))
                  (iota 3))
        (apply + (map (lambda (n) (thread-queue/dequeue! done)) (iota 3))))""",
    "continuations": """(let down ((n 20000))
        (if (= n 0) 0 (+ (down (- n 1))
                         (if (< n 300) (call/cc (lambda (k) (k n))) 1))))""",
    "abort": "(let forever ((n 0)) (+ 1 (forever n)))",
    "errors": """(let again ((n 0))
        (if (= n 3000) n (again (guard (e (#t (+ n 1))) (vector-ref (iota 50) n)))))""",
}


def _trial(name, words, options):
    def prepare(_):
        env = installed_adapter("mit-scheme", "mit-scheme/heapcensus-shim.so")
        line = ["mit-scheme", "--quiet", "--no-init-file"]
        adapter = ["--load", PREFIX / "lib/heapcensus/mit-scheme/heapcensus"]
        return Commands([*line, *words], [*line, *adapter, *words], env)

    return Trial(name, prepare, options, timeout=60)


def full_heap(options):
    return _trial("full-heap", ["--load", data("cases/mit-full-heap.scm")], options)


def expression(name, options):
    words = ["--eval", f"(begin (write {EXPRESSIONS[name]}) (exit 0))"]
    return _trial(name, words, options)


def quick():
    often = "sample=1ms"
    return [full_heap(often), *(expression(name, often) for name in EXPRESSIONS)]


def draw(chance):
    options = chance.choice(OPTIONS)
    if chance.random() < 0.1:
        return full_heap(options)
    return expression(chance.choice(sorted(EXPRESSIONS)), options)
