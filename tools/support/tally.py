"""Counts the tests in the JUnit reports under a folder.

Prints "N passed, N failed", with ", N skipped" if any were.
"""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    if "skipped" in tags or case.get("result") in ("skipped", "suppressed"):
        return "skipped"
    return "passed"


def main() -> None:
    counts = Counter(
        outcome(case)
        for report in Path(sys.argv[1]).rglob("*.xml")
        for case in ElementTree.parse(report).iter("testcase")
    )
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")


if __name__ == "__main__":
    main()
