"""GHC's holder trace reaches what the census counts, by the planted routes."""

from pathlib import Path

import pytest
from ghc_checks import bands, total
from ghc_harness import PROGRAMS, build, ghc_version
from harness import frames

pytestmark = pytest.mark.ghc

ROOTS = Path(__file__).parent / "programs/Roots.hs"
EVERY_MAJOR = "interval=1h,holders=on"


def band_of(row):
    """The trace splits a stack into frames, which the census does not."""
    kind = row.get("kind", "")
    is_stack = kind == "STACK" or kind.startswith("RET_") or kind.endswith("_FRAME")
    return "STACK" if is_stack else row["id"].removeprefix("keys:").split("/")[0]


def assert_totals_agree(profile, spare_bytes=0):
    """Gives each census with its trace."""
    heap, holders = frames(profile), frames(profile, "holders")
    assert len(holders) == len(heap) > 0
    for counted, traced in zip(heap, holders):
        assert total(traced) == total(counted)
        missed = total(traced, name="(unattributed)")
        assert missed < max(total(counted) / 100, spare_bytes)
    return zip(heap, holders)


def assert_trace_equals_census(profile, spare_bytes=0):
    for counted, traced in assert_totals_agree(profile, spare_bytes):
        reached = [row for row in traced if row["name"] != "(unattributed)"]
        assert not bands(reached, band_of) - bands(counted, band_of)


@pytest.mark.parametrize(
    "flags, runtime_flags",
    [([], []), ([], ["-c"]), ([], ["-G3"]), (["-threaded"], ["-N2", "-qg"])],
    ids=["plain", "compacting", "three-generations", "threaded"],
)
def test_reaches_every_awkward_object(tmp_path, flags, runtime_flags):
    program = build(PROGRAMS / "Objects.hs", *flags)
    profile, _ = program.record(tmp_path, "+RTS", *runtime_flags, options=EVERY_MAJOR)
    assert_trace_equals_census(profile)


def test_traces_after_a_parallel_collection(tmp_path):
    program = build(PROGRAMS / "Objects.hs", "-threaded")
    profile, _ = program.record(tmp_path, "+RTS", "-N2", options=EVERY_MAJOR)
    # Collectors that race for an object leave a spare copy, which nothing holds.
    # The smallest heaps here are 100 KB, of which a few such copies are 1%.
    assert_trace_equals_census(profile, spare_bytes=16384)


def test_reaches_messages_that_wait_for_a_capability(tmp_path):
    program = build(PROGRAMS / "Inbox.hs", "-threaded")
    # The program collects by asking for a sample of GHC's own heap profile.
    runtime_flags = ["+RTS", "-N2", "-I0", "-qg", "-hT", "-i1000"]
    profile, _ = program.record(tmp_path, *runtime_flags, options=EVERY_MAJOR)
    assert_trace_equals_census(profile)
    # On a busy machine, waiting for the threads causes collections of its own.
    traces = frames(profile, "holders")
    assert max(total(t, "objects", name="stg_MSG_TRY_WAKEUP") for t in traces) >= 200


def test_gives_each_planted_record_its_own_route(tmp_path):
    profile, _ = build(ROOTS).record(tmp_path, options=EVERY_MAJOR)
    assert_trace_equals_census(profile)
    frame = max(frames(profile, "holders"), key=total)

    def chain(constructor):
        planted = [row for row in frame if row["name"] == f"main:Main.{constructor}"]
        assert total(planted, "objects") == 1000
        return max(planted, key=lambda row: row["bytes"])["stack"]

    for constructor in "InStable", "InArray", "InPartial", "InFrozen", "InOwner":
        assert chain(constructor)[0] == "stable pointer"
    assert "main:Main.Owner" in chain("InOwner")
    assert chain("InWeak")[0] == "weak pointer"
    assert chain("InGlobal")[0] == "global"
    assert chain("InTVar")[0] == "inTVar"
    assert chain("InThread")[0] == "forked by main"
    # The map has return addresses from GHC 9.4.
    on_stack = "Main.main" if ghc_version() >= (9, 4) else "thread"
    assert chain("InFrame")[0] == on_stack
    assert {"PAP", "AP_STACK"} <= {row.get("kind") for row in frame}


def test_splits_a_deep_stack_by_return_address(tmp_path):
    profile, _ = build(PROGRAMS / "Objects.hs").record(tmp_path, options=EVERY_MAJOR)
    stack_rows = [
        row
        for frame in frames(profile, "holders")
        for row in frame
        if row.get("kind") == "RET_SMALL"
    ]
    # 200,000 calls, each with a return address and one number.
    assert max(row["bytes"] for row in stack_rows) == pytest.approx(3200000, rel=0.01)


@pytest.mark.ghc_prof
def test_traces_a_profiling_build(tmp_path):
    program = build(PROGRAMS / "CostCentres.hs", "-prof", "-fprof-auto")
    profile, _ = program.record(tmp_path, options=EVERY_MAJOR)
    assert_totals_agree(profile)
