"""A census of GHC's heap in a clone of the process, after a minor collection."""

import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from ghc_checks import major_live_bytes, total, wait_for_frame_with
from ghc_harness import PROGRAMS, build, run_beside_ghc, started_beside_ghc
from harness import frames, heapcensus_json

pytestmark = pytest.mark.ghc

COUNT = 2000


def memory():
    return build(PROGRAMS / "Memory.hs", "-threaded")


def buckets(frame):
    found = Counter()
    for row in frame:
        # A collection changes the table of what it finds clean, or dead.
        changing = re.search(
            r"\w+(?=_CLEAN|_DIRTY)|WEAK", row["kind"] + " " + row["name"]
        )
        for value in ("bytes", "objects"):
            found[changing[0] if changing else (row["id"], row["name"]), value] += row[
                value
            ]
    return found


@pytest.mark.parametrize(
    "options, runtime_flags",
    [("", []), ("holders=on", []), ("holders=on", ["-c"])],
)
def test_a_snapshot_equals_the_collection_that_follows_it(
    tmp_path, options, runtime_flags
):
    profile, statistics = tmp_path / "run.census", tmp_path / "statistics"
    env = {"HEAPCENSUS": f"out={profile},interval=1h,signal=USR1,force=off,{options}"}
    # With so much room, nothing but the program starts a major collection.
    line = [memory().path, "aged", COUNT, "+RTS", "-I1000", "-O1g", "-A64m"]
    # A thread that the timer put back would first run after the snapshot. The first
    # tick does that whatever -C says, and comes after the least of -V, -i and -I.
    line += ["-C1000", "-V2", "-i2", f"-S{statistics}", *runtime_flags]
    with started_beside_ghc(
        *line, cwd=tmp_path, env=env, stdin=subprocess.PIPE
    ) as started:
        # Growth may bring a snapshot before the program drops half of its keys.
        wait_for_frame_with(profile, "main:Main.Kept", objects=COUNT + COUNT // 2)
        started[0].communicate("\n", timeout=60)
    collections = re.findall(
        r"^ *\d+ +\d+ +(\d+) .*Gen:  (\d)", statistics.read_text(), re.M
    )
    major = [at for at, (_, age) in enumerate(collections) if age == "1"][1]
    before, after = int(collections[major - 1][0]), int(collections[major][0])
    assert before > 1.3 * after, "the old generation should hold much garbage"

    snapshot, collected = frames(profile)[-2:]
    assert buckets(snapshot) == buckets(collected)
    assert total(snapshot) == after
    if "holders" in options:
        assert total(frames(profile, "holders")[-2]) == after


def test_the_program_never_sees_the_child(tmp_path):
    options = "interval=10ms,snapshots=on,holders=on"
    profile, result = memory().record(tmp_path, "childless", options=options)
    assert (result.stdout, result.stderr) == ("(0,[])\n", "")
    assert len(frames(profile)) >= 2


def test_force_off_brings_no_major_collection(tmp_path):
    statistics = tmp_path / "statistics"
    arguments = ["childless", "+RTS", "-I0", f"-S{statistics}"]
    profile, _ = memory().record(tmp_path, *arguments, options="force=off")
    assert len(frames(profile)) >= 2
    recorded = major_live_bytes(statistics)
    run_beside_ghc(memory().path, *arguments, cwd=tmp_path)
    assert len(recorded) == len(major_live_bytes(statistics))


@pytest.mark.by_the_clock
@pytest.mark.parametrize(
    "flags, collector",
    [([], "--nonmoving-gc"), (["-threaded"], "--nonmoving-gc"), ([], "-w")],
)
def test_counts_a_heap_that_cannot_be_walked(tmp_path, flags, collector):
    program = build(PROGRAMS / "Service.hs", *flags)
    profile, _ = program.record(
        tmp_path, "grow", "300", "+RTS", collector, options="interval=50ms,holders=on"
    )
    requests = [total(f, "objects", name="main:Main.Request") for f in frames(profile)]
    if requests[-1] < requests[-2]:
        requests.pop()  # It caught the program letting go of them, at its end.
    assert requests == sorted(requests)
    assert 200000 < requests[-1] <= 300000
    assert heapcensus_json("leaks", profile)["verdict"] == "leak"


@pytest.mark.parametrize("collector", ["--nonmoving-gc", "-w"])
def test_such_a_heap_is_counted_exactly(tmp_path, collector):
    arguments = ["sizes", "100000", "+RTS", collector]
    profile, _ = memory().record(tmp_path, *arguments, options="interval=100ms")
    kept = [total(f, "objects", name="main:Main.Kept") for f in frames(profile)]
    assert max(kept) == 100000


def test_the_heap_is_offered_to_huge_pages_only_when_asked(tmp_path):
    def offered(options):
        program = build(PROGRAMS / "Service.hs")
        env = {"HEAPCENSUS": f"out={tmp_path}/run.census,{options}"}
        with started_beside_ghc(
            program.path, "sleep", cwd=tmp_path, env=env
        ) as started:
            process, pid = started
            assert process.stdout.readline() == "ready\n"
            areas = Path(f"/proc/{pid}/smaps").read_text()
        return bool(re.search(r"^VmFlags:.* hg\b", areas, re.M))

    assert (offered(""), offered("hugepages=on")) == (False, True)
