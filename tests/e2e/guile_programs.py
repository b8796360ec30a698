"""Scores `leaks` on the labelled programs of tests/data/guile."""

import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "data/guile"
LEAKING = sorted(FOLDER.glob("leak-*.scm"))
HEALTHY = sorted(FOLDER.glob("ok-*.scm"))


@dataclass
class Score:
    verdict: bool
    holder: bool
    line: bool


def is_guilty(site):
    path = Path(site["file"])
    lines = path.read_text().splitlines() if FOLDER in path.parents else []
    return bool(lines) and lines[site["line"] - 1].endswith("; guilty")


def score_leak(program, answer):
    """Only the first suspect counts, and its first site that is no holder."""
    if answer["verdict"] != "leak":
        return Score(False, False, False)
    holder = re.match(r";; holder: (\S+)", program.read_text())[1]
    suspect = answer["suspects"][0]
    blamed = [site for site in suspect["sites"] if site["role"] != "holds"]
    return Score(True, holder in suspect["name"], bool(blamed) and is_guilty(blamed[0]))
