"""Reads a profile through the command, in the forms that tests compare."""

import json
from dataclasses import dataclass

from harness import heapcensus

AB = [(1, {"A": 100, "B": 50}), (2, {"A": 300, "B": 50})]


@dataclass
class Reading:
    rows: list
    warnings: str
    status: int

    def series(self, name):
        return [row for row in self.rows if row["series"] == name]

    def frames(self, series="heap"):
        grouped = {}
        for row in self.series(series):
            grouped.setdefault(row["frame"], []).append(row)
        return list(grouped.values())

    def bands(self, key="name"):
        """Each heap frame as its time and its bytes by `key`."""
        return [
            (frame[0]["time"], {row[key]: row["bytes"] for row in frame})
            for frame in self.frames()
        ]

    def sizes(self):
        """Each heap frame's sorted sizes, whatever the bands are called."""
        return [sorted(row["bytes"] for row in frame) for frame in self.frames()]


def read(profile, *flags, **options):
    """`profile` is a path, or bytes to pipe in."""
    if isinstance(profile, bytes):
        profile, options = "-", {**options, "input": profile}
    command = ["export", profile, "--format", "jsonl", *flags]
    result = heapcensus(*command, text=False, **options)
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    return Reading(rows, result.stderr.decode(), result.returncode)


def ask(command, profile, *arguments, **options):
    """The JSON answer of a command about the bytes of a profile."""
    words = [command, "-", *arguments, "--json"]
    return json.loads(heapcensus(*words, input=profile, text=False, **options).stdout)


def hp_file(frames, job="prog"):
    """A finished .hp file, with GHC's two empty samples."""
    lines = [f'JOB "{job}"', 'DATE "Thu Jan  1 00:00 2026"']
    lines += ['SAMPLE_UNIT "seconds"', 'VALUE_UNIT "bytes"']
    for time, bands in [(0, {}), *frames, (frames[-1][0] if frames else 0, {})]:
        lines.append(f"BEGIN_SAMPLE {time:.6f}")
        lines += [f"{name}\t{size}" for name, size in bands.items()]
        lines.append(f"END_SAMPLE {time:.6f}")
    return "\n".join([*lines, ""]).encode("utf-8", "surrogateescape")
