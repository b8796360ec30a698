"""One optimised build and one run name the leak, or clear the program.

tests/bench/services_bench.py scores the same programs, and more, over many runs.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ghc_truth
import pytest
from ghc_harness import build, ghc_version, run_beside_ghc
from harness import data, heapcensus_json

pytestmark = pytest.mark.ghc

PROGRAMS = ghc_truth.programs()
CLASSICS = ghc_truth.marked("verdicts")
STYLES = ghc_truth.marked("styles", "-threaded")
REPORTS = ghc_truth.marked("reports")

THUNK_CHAINS = {"LazyAcc", "LazyMap", "Idle", "LazyCounter", "LazyWriter"}


def each(truths):
    return pytest.mark.parametrize("truth", truths, ids=lambda truth: truth.name)


def findings_of(truth, folder):
    flags = [*truth.flags, "-outputdir=objects"] if truth.arguments else []
    program = build(truth.main, *flags)
    _, result = program.run_command(folder, *truth.arguments, flags=["--json"])
    return json.loads(result.stdout)


def run_together(truths, tmp_path_factory):
    """These programs mostly sleep."""
    folders = [tmp_path_factory.mktemp(truth.name) for truth in truths]
    with ThreadPoolExecutor(4) as pool:
        return dict(
            zip([t.name for t in truths], pool.map(findings_of, truths, folders))
        )


@pytest.fixture(scope="module")
def classics(tmp_path_factory):
    """Gives a program's findings, and runs each only once."""
    known = {}

    def findings(truth):
        if truth.name not in known:
            batch = CLASSICS if truth in CLASSICS else [truth]
            known.update(run_together(batch, tmp_path_factory))
        return known[truth.name]

    return findings


@pytest.fixture(scope="module")
def styles(tmp_path_factory):
    return run_together(STYLES, tmp_path_factory)


def first_suspect(truth, findings):
    """None for a healthy program."""
    assert ghc_truth.has_right_verdict(truth, findings), findings
    if truth.verdict != "leak":
        return None
    suspect = findings["suspects"][0]
    assert suspect["holders"], suspect
    return suspect


@pytest.mark.ghc_lines
@each(PROGRAMS + CLASSICS)
def test_gives_the_right_verdict(classics, truth):
    if suspect := first_suspect(truth, classics(truth)):
        assert suspect["thunk_chain"] == (truth.name in THUNK_CHAINS), suspect


def where_the_map_has_it(truth):
    """It has return addresses from GHC 9.4."""
    since = pytest.mark.ghc_since(9, 4 if truth.name == "DeepStack" else 2)
    return pytest.param(truth, id=truth.name, marks=since)


@pytest.mark.parametrize(
    "truth",
    [where_the_map_has_it(t) for t in PROGRAMS + CLASSICS if t.verdict == "leak"],
)
def test_shows_a_marked_line(classics, truth):
    suspect = first_suspect(truth, classics(truth))
    shown = {f"{Path(s['file']).name}:{s['line']}" for s in suspect["sites"]}
    assert shown & (truth.leak_lines | truth.holder_lines), suspect


@each(STYLES)
def test_names_the_holder_and_blames_the_line_in_any_style(styles, truth):
    if suspect := first_suspect(truth, styles[truth.name]):
        assert ghc_truth.names_holder(truth, suspect), suspect
        assert ghc_truth.blames_guilty_line(truth, suspect), suspect


@each([t for t in REPORTS if t.name in {"Bracketed", "Memoized", "Paired"}])
def test_names_a_cell_that_was_made_out_of_sight_by_its_field(tmp_path, truth):
    module = truth.main.with_name(f"{truth.name}.hs")
    flags = ["-threaded", "-dcore-lint", "-main-is", f"{truth.name}.run"]
    program = build(module, *flags, beside=[module.with_name("Clients.hs")])
    _, result = program.run_command(tmp_path, flags=["--json"])
    suspect = first_suspect(truth, json.loads(result.stdout))
    assert ghc_truth.names_holder(truth, suspect), suspect


def test_names_threads_that_pile_up_by_their_label(tmp_path):
    program = build(data("cases/Parked.hs"))
    _, result = program.run_command(tmp_path, flags=["--json"])
    suspect = json.loads(result.stdout)["suspects"][0]
    assert "delivery" in suspect["name"]
    assert "blocked on an MVar (`box`)" in suspect["summary"]
    assert ghc_truth.first_line(suspect, holds=False) == "Parked.hs:8"


def test_judges_an_eventlog_that_has_only_live_bytes(tmp_path):
    flags = [] if ghc_version() >= (9, 4) else ["-eventlog"]
    program = build(data("cases/Gauges.hs"), *flags, adapter=False)
    run_beside_ghc(program.path, "+RTS", "-l", cwd=tmp_path)
    findings = heapcensus_json("leaks", tmp_path / "Gauges.eventlog")
    assert findings["verdict"] == "leak"
    assert "heapcensus ghc" in json.dumps(findings["advice"])
