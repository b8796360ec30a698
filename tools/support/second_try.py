"""Runs the failed tests of a JUnit report once more, alone, if they are few and
each is marked by_the_clock. The second result then takes the place of the first.

Such a test judges a real program's history or samples, which a busy machine bends.
How often those answers are right is measured by tools/bench.

  second_try.py REPORT
"""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from tally import outcome

MOST_FAILURES = 3


def test_id(case: ElementTree.Element) -> str:
    return f"{case.attrib['classname'].replace('.', '/')}.py::{case.attrib['name']}"


def main(report: Path) -> int:
    first = ElementTree.parse(report)
    (suite,) = first.iter("testsuite")
    failed = [case for case in suite.iter("testcase") if outcome(case) == "failed"]
    if not 0 < len(failed) <= MOST_FAILURES:
        return 1
    print("A second try, for those that are marked by_the_clock:", flush=True)
    second = report.with_name(f"{report.stem}-again.xml")
    pytest = [sys.executable, "-m", "pytest", "--quiet", f"--junitxml={second}"]
    status = subprocess.call([*pytest, "-m", "by_the_clock", *map(test_id, failed)])
    repeated = set(map(test_id, ElementTree.parse(second).iter("testcase")))
    for case in failed:
        if test_id(case) in repeated:
            suite.remove(case)
    first.write(report)
    return status or len(repeated) < len(failed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
