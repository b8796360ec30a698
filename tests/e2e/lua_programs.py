"""The programs of tests/data/lua, and how an answer about one is scored."""

from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "data/lua"
PROGRAMS = sorted(FOLDER.glob("*.lua"))


@dataclass
class Score:
    verdict: bool
    # For a program that leaks.
    holder: bool | None = None
    line: bool | None = None


def score(program, found):
    """Judges the JSON of `leaks` by its first suspect and its first line."""
    lines = program.read_text().splitlines()
    if lines[0] == "-- healthy":
        return Score(found["verdict"] == "no-leak")
    if found["verdict"] != "leak":
        return Score(False, False, False)
    suspect = found["suspects"][0]
    blamed = [site["line"] for site in suspect["sites"] if site["role"] != "holds"]
    return Score(
        True,
        lines[0].removeprefix("-- leak: ") in suspect["name"],
        bool(blamed) and lines[blamed[0] - 1].endswith("-- guilty"),
    )
