"""One optimised build and one run name the leak, or clear the program.

HEAPCENSUS_TEST_REPEATS says how often each program is run; by default, once.
"""

import csv
import json
import os
import re
from pathlib import Path

import pytest
from ghc_harness import build, has_info_table_map
from harness import data

pytestmark = [
    pytest.mark.ghc,
    pytest.mark.parametrize(
        "repeat", range(int(os.environ.get("HEAPCENSUS_TEST_REPEATS", "1")))
    ),
]

FOLDER = Path(__file__).parent / "programs/verdicts"
OWN_PROGRAMS = re.findall(r'\["(\w+)"\]', (FOLDER / "Main.hs").read_text())
SHARED_PROGRAMS = "LazyAcc LazyMap Cache Slice Sawtooth StepUp Idle".split()

THUNK_CHAINS = {"LazyAcc", "LazyMap", "Idle", "LazyCounter", "LazyWriter"}


def assert_verdict(result, name, guilty_lines):
    findings = json.loads(result.stdout)
    assert findings["verdict"] == ("leak" if guilty_lines else "no-leak"), findings
    if not guilty_lines:
        return
    suspect = findings["suspects"][0]
    assert suspect["thunk_chain"] == (name in THUNK_CHAINS), suspect
    assert suspect["holders"], suspect
    if has_info_table_map():
        sites = [s for s in suspect["sites"] if Path(s["file"]).stem == name]
        assert guilty_lines & {site["line"] for site in sites}, suspect


@pytest.mark.parametrize("name", SHARED_PROGRAMS)
def test_agrees_with_the_table_of_truth(tmp_path, name, repeat):
    with open(data("programs/TRUTH.tsv")) as table:
        truth = {row["program"]: row for row in csv.DictReader(table, delimiter="\t")}
    lines = truth[name]["leak_line"], truth[name]["holder_line"]
    program = build(data(f"programs/{name}.hs"))
    _, result = program.run_command(tmp_path, flags=["--json"])
    assert_verdict(result, name, {int(line) for line in lines if line != "-"})


@pytest.mark.parametrize("name", OWN_PROGRAMS)
def test_agrees_with_the_marks_in_the_source(tmp_path, name, repeat):
    source = (FOLDER / f"{name}.hs").read_text().splitlines()
    marked = {
        n for n, line in enumerate(source, 1) if re.search("-- (LEAK|HOLD)", line)
    }
    program = build(FOLDER / "Main.hs", f"-i{FOLDER}", "-outputdir=objects")
    _, result = program.run_command(tmp_path, name, flags=["--json"])
    assert_verdict(result, name, marked)
