"""The public batch call beside absl::flat_hash_map and uthash.

Each counts bytes and objects for the same 10 million objects, starting from an
empty table, and then sums and frees it; thread CPU time, best of three. Zipf has
exponent 1, and runs are 1 to 32 objects long.
"""

import subprocess
from collections import namedtuple
from statistics import geometric_mean

from measure import built, report

OBJECTS = 10_000_000
PROGRAM = built("//tests/bench/core:batch")
Result = namedtuple("Result", "ours abseil uthash peak_bytes")


def count(pattern, identities, objects=OBJECTS, frames=0):
    command = [PROGRAM, pattern, str(identities), str(objects), str(frames)]
    return Result(*map(float, subprocess.check_output(command).split()))


def timed(pattern, identities):
    result = count(pattern, identities)
    report(
        f"  {identities:,} identities, {pattern}",
        result.ours,
        unit="ns",
        detail=f"absl {result.abseil:.2f} ns, uthash {result.uthash:.2f} ns",
    )
    return result


results = [
    timed(pattern, identities)
    for identities in (64, 4096, 262144)
    for pattern in ("uniform", "zipf", "runs")
]
report(
    "batch call, speed against absl::flat_hash_map",
    geometric_mean(result.abseil / result.ours for result in results),
    at_least=1.5,
)
report(
    "batch call, speed against uthash",
    geometric_mean(result.uthash / result.ours for result in results),
    at_least=6,
)

for pattern in ("uniform", "low-bits", "high-bits"):
    result = timed(pattern, 1_000_000)
    report(
        f"a million identities, {pattern}, against absl", result.abseil / result.ours
    )

base = count("uniform", 4096, 100_000, 10).peak_bytes
for what, peak, limit in [
    ("100 times the objects", count("uniform", 4096, OBJECTS, 10).peak_bytes, 1.05),
    ("100 times the frames", count("uniform", 4096, 100_000, 1000).peak_bytes, 1.05),
    ("64 times the identities", count("uniform", 262144, OBJECTS, 10).peak_bytes, 64),
]:
    detail = f"{peak / 1e6:.1f} MB against {base / 1e6:.1f} MB"
    report(f"peak memory with {what}", peak / base, at_most=limit, detail=detail)
