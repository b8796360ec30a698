"""Prints the line coverage of lib/, and fails below a given percentage.

Takes the build's output folder, the folder of the counters, and the percentage.
"""

import json
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

Lines = dict[tuple[str, int], bool]


def read_lines(outputs: Path, counters: Path) -> Lines:
    """Whether each line ran. A file that no test ran has no counters."""
    lines: Lines = defaultdict(bool)
    for notes in (outputs / "lib").rglob("*.gcno"):
        copy = counters / notes.relative_to(outputs)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(notes, copy)
        command = ["gcov", "--json-format", "--stdout", str(copy)]
        report = subprocess.run(command, capture_output=True, check=True).stdout
        for source in json.loads(report)["files"]:
            name = source["file"].removeprefix("./")
            for line in source["lines"] if name.startswith("lib/") else []:
                lines[name, line["line_number"]] |= line["count"] > 0
    return lines


def percentage(lines: Lines, prefix: str) -> float:
    ran = [hit for (name, _), hit in lines.items() if name.startswith(prefix)]
    return 100 * sum(ran) / len(ran)


def main() -> None:
    lines = read_lines(Path(sys.argv[1]), Path(sys.argv[2]))
    for folder in sorted({str(Path(name).parent) for name, _ in lines}):
        print(f"{folder:<14}{percentage(lines, folder + '/'):6.1f}%")
    total = percentage(lines, "lib/")
    print(f"{'lib':<14}{total:6.1f}% of {len(lines)} lines")
    if total < float(sys.argv[3]):
        sys.exit(f"line coverage of lib/ is below {sys.argv[3]}%")


if __name__ == "__main__":
    main()
