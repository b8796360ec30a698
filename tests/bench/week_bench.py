"""The memory that the commands take for a week of frames, beside that for a day.

Both profiles have a frame of the heap, its holders, the resident size and the
allocations every ten seconds, and a marker as often. One of twenty holders leaks.
Memory is the peak resident size, as GNU time gives it.
"""

import json
import random
import subprocess
import sys

from measure import HEAPCENSUS, ROOT, built, report, scratch

sys.path.append(str(ROOT / "tests/e2e"))
from planted import MIB, Census  # noqa: E402

DAY = 24 * 3600
COMMANDS = {
    "leaks": ["leaks"],
    "top": ["top", "--by", "holder"],
    "check": ["check", "--max-peak", "9G", "--max-holder", "_G.field0=9G"],
    "watch": ["watch", "--count", "1"],
    "export -f prometheus": ["export", "-f", "prometheus"],
    "report": ["report"],
}


def write_profile(days):
    census, noise = Census(), random.Random(days)
    root = census.identity("_G", kind="path")
    kinds = [census.identity(f"Kind{i}") for i in range(20)]
    links = [census.identity(f".field{i}", kind="path") for i in range(20)]
    for time in range(10, days * DAY, 10):
        sizes = [MIB + noise.randrange(9999) for _ in kinds]
        sizes[0] += 1000 * time
        rows = [(k, [root, f], n, n // 64) for k, f, n in zip(kinds, links, sizes)]
        census.frame("heap", time, *((kind, *rest) for kind, _, *rest in rows))
        census.frame("holders", time, *rows)
        census.frame("process", time, (sum(sizes) + MIB, sum(sizes), MIB))
        census.frame("allocations", time, ([kinds[0]], MIB, 9))
        census.marker(time, f"batch {time}")
    path = scratch("week") / f"{days}.census"
    path.unlink(missing_ok=True)
    return census.save(path)


def peak_kib(words, profile):
    line = ["/usr/bin/time", "-f", "%M", HEAPCENSUS, *words, profile]
    done = subprocess.run(line, check=True, capture_output=True, text=True)
    return int(done.stderr.split()[-1])


def main():
    built("//tests/command:plant")
    day, week = write_profile(1), write_profile(7)
    findings = json.loads(
        subprocess.check_output([HEAPCENSUS, "leaks", "--json", week])
    )
    assert [suspect["name"] for suspect in findings["suspects"]] == ["_G.field0"]
    for name, words in COMMANDS.items():
        short, long = peak_kib(words, day), peak_kib(words, week)
        report(
            f"{name}: memory for a week of frames, over a day",
            long / short,
            at_most=1.1,
            detail=f"{long / 1024:.1f} MiB and {short / 1024:.1f} MiB",
        )


if __name__ == "__main__":
    main()
