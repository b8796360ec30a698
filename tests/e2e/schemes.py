"""What the tests of the Guile and MIT Scheme adapters share."""

import gzip
import re
from collections import Counter

import pytest
from harness import PREFIX, ROOT, heapcensus, need_program, rows, run

# Three procedures that do the same work 7, 2 and 1 times, for three seconds of
# the CPU. They do not allocate, and each `spin` is a call that stays on the stack.
SPLIT = """
(define (spin n)
  (let loop ((i 0)) (if (< i n) (loop (+ i 1)) i)))
(set! spin spin)
(define (seventy n) (+ 1 (spin (* 7 n))))
(define (twenty n) (+ 1 (spin (* 2 n))))
(define (ten n) (+ 1 (spin n)))
(define (split n)
  (let ((end (+ (cpu-seconds) 3)))
    (let again ()
      (for-each (lambda (part) (part n)) (list seventy twenty ten))
      (if (< (cpu-seconds) end) (again) 'done))))
"""


def installed_adapter(program, library):
    """The environment in which `program` can load a library of the prefix."""
    need_program(program)
    path = PREFIX / "lib/heapcensus" / library
    if not path.exists():
        pytest.skip(f"{path} is not installed")
    sanitizer = re.search(r"=> (\S*libasan\S*)", run("ldd", path).stdout)
    if not sanitizer:
        return {}
    return {"LD_PRELOAD": sanitizer[1], "ASAN_OPTIONS": "detect_leaks=0"}


def histograms(output):
    """Each printed histogram, as counts by tuple of names, outermost first."""
    found, counts, stack, samples = [], Counter(), [], 0
    for line in output.splitlines():
        if heading := re.fullmatch(r"(\d+) samples? \([\d.]+%\)", line):
            samples, stack = int(heading[1]), []
        elif total := re.fullmatch(r"(\d+) samples? in all", line):
            assert sum(counts.values()) == int(total[1])
            found.append(counts)
            counts = Counter()
        elif frame := re.fullmatch(r"  (\[.*?\]|\S+).*?(?: \((\d+) frames\))?", line):
            stack += [frame[1]] * int(frame[2] or 1)
        elif not line and samples:
            counts[tuple(stack)] += samples
            samples = 0
    return found


def recorded_stacks(profile):
    counts = Counter()
    for row in rows(profile, "stacks"):
        counts[tuple(row["stack"])] += row["samples"]
    return counts


def samples_under(name, counts):
    return sum(samples for stack, samples in counts.items() if name in stack)


def assert_split(counts):
    total = sum(counts.values())
    assert total >= 1000
    shares = [
        100 * samples_under(name, counts) / total
        for name in ("seventy", "twenty", "ten")
    ]
    assert shares == pytest.approx([70, 20, 10], abs=4)


GUILE_MODULES = PREFIX / "lib/heapcensus/guile"


def guile_environment(cache=ROOT / ".build/guile-cache"):
    """Compiled files are kept between tests, unless `cache` is another folder."""
    loader = installed_adapter("guile", "guile/heapcensus/extension.so")
    return {**loader, "XDG_CACHE_HOME": cache, "LC_ALL": "C.UTF-8"}


def run_guile(script, profile, *arguments, options="", env=None, **keywords):
    """Records an unchanged script through `heapcensus run`."""
    environment = {**guile_environment(), "HEAPCENSUS": options, **(env or {})}
    line = ["run", "-o", profile, "--", "guile", script, *arguments]
    return heapcensus(*line, env=environment, **keywords)


def record_guile(script, profile, options="", env=None):
    """The same within the default budget, which is quicker for a busy program."""
    environment = {
        **guile_environment(),
        "GUILE_LOAD_PATH": GUILE_MODULES / "preload",
        "HEAPCENSUS": f"out={profile},{options}",
        **(env or {}),
    }
    return run("guile", script, env=environment)


def assert_no_secret(profile):
    """Looks in the file, the report and each export for the planted word."""
    page = profile.with_suffix(".html")
    heapcensus("report", profile, "-o", page)
    outputs = [profile.read_bytes(), page.read_bytes()]
    for series in {row["series"] for row in rows(profile) if "stack" in row}:
        for form in ("folded", "pprof"):
            line = ["export", profile, "--series", series, "--format", form]
            outputs.append(heapcensus(*line, text=False).stdout)
    for form in ("jsonl", "csv"):
        line = ["export", profile, "--format", form]
        outputs.append(heapcensus(*line, text=False).stdout)
    for output in outputs:
        plain = gzip.decompress(output) if output[:2] == b"\x1f\x8b" else output
        assert b"s3cr3t" not in plain
