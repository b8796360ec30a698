"""Haskell programs whose right answers are known, and how an answer is scored.

Only the first suspect counts, and of its sites only the first in each role. All
the answers are model-labelled.
"""

import csv
import re
from dataclasses import dataclass, field
from pathlib import Path

from harness import DATA

OWN = Path(__file__).parent / "programs"

# Their table gives only a line for the holder. These are the names on it, or for
# a record that the line passes on, the field that the table's explanation blames.
PROGRAMS_HOLDERS = {
    "Cache": {"cache"},
    "Idle": {"total"},
    "LazyAcc": {"total"},
    "LazyMap": {"m in "},
    "Slice": {"seen"},
}


@dataclass
class Truth:
    name: str
    main: Path
    flags: list
    arguments: list
    verdict: str
    holder_words: set = field(default_factory=set)
    holder_lines: set = field(default_factory=set)
    leak_lines: set = field(default_factory=set)


def _table(folder):
    with open(DATA / folder / "TRUTH.tsv") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def _choices(text):
    return set(text.split("|")) - {"-"}


def services():
    shared = DATA / "services"
    return [
        Truth(
            name := row["program"],
            shared / name / "Main.hs",
            ["-threaded", f"-i{shared / name}", f"-i{shared}"],
            [],
            row["verdict"],
            _choices(row["holder"]),
            _choices(row["holder_lines"]),
            _choices(row["leak_lines"]),
        )
        for row in _table("services")
    ]


def programs():
    def lines(row, column):
        return {f"{row['program']}.hs:{line}" for line in _choices(row[column])}

    return [
        Truth(
            row["program"],
            DATA / "programs" / f"{row['program']}.hs",
            [],
            [],
            row["verdict"],
            holder_words=PROGRAMS_HOLDERS.get(row["program"], set()),
            holder_lines=lines(row, "holder_line"),
            leak_lines=lines(row, "leak_line"),
        )
        for row in _table("programs")
    ]


def _marked(folder, name, flags):
    truth = Truth(name, folder / "Main.hs", [*flags, f"-i{folder}"], [name], "healthy")
    for number, line in enumerate((folder / f"{name}.hs").read_text().split("\n"), 1):
        if line.startswith("-- | Unsure"):
            truth.verdict = "unsure"
        marks = re.search(r"-- (LEAK)? ?(HOLDER)? ?(\w*)$", line)
        if marks and marks[1]:
            truth.verdict = "leak"
            truth.leak_lines.add(f"{name}.hs:{number}")
        if marks and marks[2]:
            truth.holder_lines.add(f"{name}.hs:{number}")
            truth.holder_words |= {marks[3]} - {""}
    return truth


def marked(folder, *flags):
    """The modules of one program of ours, which has the answers in comments."""
    names = re.findall(r'\["(\w+)"\]', (OWN / folder / "Main.hs").read_text())
    return [_marked(OWN / folder, name, flags) for name in names]


def first_line(suspect, holds):
    sites = [s for s in suspect["sites"] if (s["role"] == "holds") == holds]
    return f"{Path(sites[0]['file']).name}:{sites[0]['line']}" if sites else None


def has_right_verdict(truth, findings):
    if truth.verdict == "unsure" and not findings["certain"]:
        return findings["verdict"] != "too-few-frames"
    return findings["verdict"] == ("leak" if truth.verdict == "leak" else "no-leak")


def names_holder(truth, suspect):
    """By its name, or by its line where the answer gives no name."""
    if truth.holder_words:
        return any(word in suspect["name"] for word in truth.holder_words)
    return first_line(suspect, holds=True) in truth.holder_lines


def blames_guilty_line(truth, suspect):
    return first_line(suspect, holds=False) in truth.leak_lines
