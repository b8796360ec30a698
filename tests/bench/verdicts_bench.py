"""How often the verdict is wrong on simulated histories, and how the memory of
`leaks` grows with the length of a run.

tests/leaks/families.cc has the families. The seeds here are not those of the
tests. Each score is the mean over the healthy, or the leaking, families.
"""

import subprocess
from statistics import mean

from measure import HEAPCENSUS, built, cost, report, scratch

FIRST_SEED, SEEDS = 1_000_000, 1000
HOUR, WEEK, INTERVAL = 3600, 7 * 86400, 10
HOLDERS = 10


def score(frames):
    command = [built("//tests/leaks:scores"), frames, FIRST_SEED, SEEDS]
    table = subprocess.check_output(list(map(str, command)), text=True)
    rows = [line.split("\t") for line in table.splitlines()]
    for kind, what, target in ("healthy", "false alarms", 1), ("leak", "missed", 3):
        wrong = {row[0]: 100 * float(row[2]) for row in rows if row[1] == kind}
        worst = max(wrong, key=wrong.get)
        report(
            f"simulated histories of {frames} frames, {what}",
            mean(wrong.values()),
            at_most=target,
            unit="%",
            detail=f"{len(wrong)} families; the worst is {worst}, {wrong[worst]:.1f}%",
        )


def script(seconds):
    """For tests/command/plant.cc: holders of which the last leaks."""
    for number in range(1, HOLDERS + 1):
        yield "identity", number, 0, "name", f"table{number}", "role", "variable"
    yield "series", "holders", "ip", "bytes", "bytes", 0
    for second in range(0, seconds, INTERVAL):
        yield "begin", "holders", second * 10**9, 0
        for number in range(1, HOLDERS + 1):
            size = 100 * second if number == HOLDERS else second * number % 99991
            yield "row", number, number, size
        yield ("end",)


def peak_of_leaks(seconds):
    profile = scratch("verdicts") / f"{seconds}.census"
    profile.unlink(missing_ok=True)
    command = [built("//tests/command:plant"), profile]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as plant:
        for line in script(seconds):
            print(*line, sep="\t", file=plant.stdin)
    answer = subprocess.check_output([HEAPCENSUS, "leaks", profile], text=True)
    assert f"Leak: `table{HOLDERS}`" in answer, answer
    # A child of this script would start with the script's own peak.
    size = profile.with_suffix(".kilobytes")
    cost("/usr/bin/time", "-f%M", "-o", size, HEAPCENSUS, "leaks", profile)
    return int(size.read_text())


score(30)
score(100)
week, hour = peak_of_leaks(WEEK), peak_of_leaks(HOUR)
report(
    "leaks on a week of frames, peak memory against an hour",
    week / hour,
    at_most=1.1,
    detail=f"{week} and {hour} KiB; a frame every {INTERVAL} s",
)
