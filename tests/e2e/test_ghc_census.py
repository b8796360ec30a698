"""The census of GHC's heap, against GHC's own figures and planted objects."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from ghc_checks import bands, exact_frames, hp_samples, info, major_live_bytes, total
from ghc_harness import CHOSEN_GHC, PROGRAMS, build, ghc_version, has_info_table_map
from harness import data, frames, heapcensus, heapcensus_json, rows

pytestmark = pytest.mark.ghc

WORD = 8
EVERY_MAJOR = "interval=1h"
LABELLED = ["LazyAcc", "LazyMap", "Cache", "Slice", "Sawtooth", "StepUp", "Idle"]
WAYS = {
    "plain": ([], []),
    "parallel": (["-threaded"], ["-N2"]),
    "compacting": ([], ["-c"]),
}
BAND_OF = {
    "-hT": lambda row: row["name" if row["kind"].startswith("CONSTR") else "kind"],
    "-hi": lambda row: row["id"],
}


def compare_with_ghc(program, folder, breakdown, runtime_flags):
    folder.mkdir()
    # GHC's timer hardly runs in a program that sleeps.
    period = "-i0" if program.path.name.startswith("Idle") else "-i0.05"
    profile, _ = program.record(folder, "+RTS", breakdown, period, *runtime_flags)
    ours = exact_frames(profile)
    theirs = hp_samples(folder / f"{program.path.name}.hp")
    assert len(ours) == len(theirs)
    band_of = BAND_OF[breakdown]
    for frame, sample in zip(ours, theirs):
        movable = [row for row in frame if row["kind"] != "ARR_WORDS"]
        # GHC miscounts blocks of small pinned arrays, differently in each
        # version, and these programs have only a few of those blocks. GHC 9.0
        # also rounds each large pinned array up to whole blocks.
        for row in frame:
            if row["kind"] == "ARR_WORDS":
                blocks = 8 + (row["objects"] if ghc_version() < (9, 2) else 0)
                assert abs(row["bytes"] - sample.pop(band_of(row), 0)) <= blocks * 4096
        assert bands(movable, band_of) == sample


# Later versions repeat only a part, to keep a run of every version short.
@pytest.mark.parametrize("name", LABELLED[1:4] if CHOSEN_GHC else LABELLED)
def test_frames_equal_those_of_ghc(name, tmp_path):
    source = data(f"programs/{name}.hs")
    cases = [
        (build(source, *flags), tmp_path / (way + breakdown), breakdown, runtime_flags)
        for way, (flags, runtime_flags) in WAYS.items()
        for breakdown in (BAND_OF if has_info_table_map() else ["-hT"])
    ]
    # The programs run by the clock, so together they take little longer.
    with ThreadPoolExecutor(len(cases)) as pool:
        list(pool.map(lambda case: compare_with_ghc(*case), cases))


class Planted:
    """A run of Objects.hs."""

    def __init__(self, folder, *flags, runtime_flags=(), options=""):
        self.statistics = folder / "statistics"
        self.profile, self.result = build(PROGRAMS / "Objects.hs", *flags).record(
            folder,
            *["+RTS", f"-S{self.statistics}", *runtime_flags],
            options=f"{EVERY_MAJOR},{options}",
        )
        self.frames = frames(self.profile)
        self.times = {m["text"]: m["time"] for m in info(self.profile)["markers"]}

    def frame(self, marker):
        return next(f for f in self.frames if f[0]["time"] >= self.times[marker])

    def gain(self, marker, value="bytes", **wanted):
        """Against the first frame, which is taken before anything is planted."""
        before = total(self.frames[0], value, **wanted)
        return total(self.frame(marker), value, **wanted) - before


@pytest.fixture(scope="module", params=WAYS)
def planted(request, tmp_path_factory):
    flags, runtime_flags = WAYS[request.param]
    if "-N2" in runtime_flags:
        # A parallel collection may copy an immutable closure twice.
        runtime_flags = [*runtime_flags, "-qg"]
    folder = tmp_path_factory.mktemp("planted")
    return Planted(folder, *flags, runtime_flags=runtime_flags)


def test_counts_each_kind_of_object_truly(planted):
    assert planted.result.stderr == ""
    records = [r for r in planted.frame("records") if r["name"] == "main:Main.Planted"]
    assert (total(records, "objects"), total(records)) == (10000, 10000 * 3 * WORD)

    arrays = {"kind": "ARR_WORDS"}
    assert planted.gain("pinned", **arrays) == pytest.approx(1000 * 1016, rel=0.02)
    # A block of small pinned arrays counts from when it is full, and as one.
    slack = {"abs": 3 * 4096}
    assert planted.gain("large", **arrays) == pytest.approx(1000160, **slack)
    assert planted.gain("large pinned", **arrays) == pytest.approx(1000160, **slack)
    assert planted.gain("shrunk small", **arrays) == pytest.approx(3200, **slack)
    # A large array keeps its blocks when it shrinks.
    assert planted.gain("shrunk large", **arrays) == pytest.approx(1000016, **slack)
    slots = [r for r in planted.frame("shrunk large") if "SMALL_MUT" in r["kind"]]
    assert (total(slots), total(slots, "objects")) == (100002 * WORD, 1)

    assert planted.gain("compact", kind="COMPACT_NFDATA") == int(planted.result.stdout)
    assert planted.gain("stm", "objects", kind="TVAR") == 50
    assert planted.gain("stm", "objects", kind="TREC_CHUNK") >= 50
    assert planted.gain("weak", "objects", kind="WEAK") == pytest.approx(1000, abs=5)
    assert planted.gain("deep", kind="STACK") >= 200000 * 2 * WORD - 32768
    assert total(planted.frame("deadlocked"), "objects", kind="TSO") > 100
    if ghc_version() >= (9, 6):
        assert planted.gain("continuations", "objects", kind="CONTINUATION") == 20


@pytest.mark.parametrize(
    "flags, runtime_flags, options, oldest",
    [
        ([], [], "", 1),
        ([], ["-c"], "", 1),
        ([], ["-G1"], "", 0),
        ([], ["-G3"], "threads=3", 2),
        (["-threaded"], ["-N4", "-I0"], "threads=2", 1),
    ],
    ids=["plain", "compacting", "one generation", "three generations", "parallel"],
)
def test_every_major_collection_adds_up(
    tmp_path, flags, runtime_flags, options, oldest
):
    run = Planted(tmp_path, *flags, runtime_flags=runtime_flags, options=options)
    live = major_live_bytes(run.statistics, oldest)
    # The last collection comes after the program has ended.
    assert [total(frame) for frame in exact_frames(run.profile)] == live[:-1]


def test_gc_series_follows_the_runtime(planted):
    lines = planted.statistics.read_text().splitlines()
    allocated, at_majors = 0, []
    for line in (line for line in lines if "(Gen:" in line):
        allocated += int(line.split()[0])
        if "(Gen:  1)" in line:
            at_majors.append(allocated)
    gauges = rows(planted.profile, "gc")
    assert [row["allocated_bytes"] for row in gauges] == at_majors[:-1]
    assert all(r["live_bytes"] < r["block_bytes"] < r["heap_bytes"] for r in gauges)


def test_can_count_thunks_only(tmp_path):
    run = Planted(tmp_path, options="closures=thunks,holders=on")
    kinds = {row["kind"] for frame in run.frames for row in frame}
    assert all(kind.startswith(("THUNK", "AP")) for kind in kinds)
    largest = max(run.frame("thunks"), key=lambda row: row["objects"])
    assert largest["objects"] == 7000
    assert not any(series["flags"] for series in info(run.profile)["series"])


def test_several_threads_walk_a_large_heap(tmp_path):
    program = build(PROGRAMS / "Service.hs", "-threaded")
    arguments = ["churn", "+RTS", "-N2", "-qg"]
    profile, _ = program.record(tmp_path, *arguments, options=EVERY_MAJOR)
    largest = max(exact_frames(profile), key=total)
    nodes = [row for row in largest if row["name"].endswith("Data.Map.Internal.Bin")]
    assert total(nodes, "objects") == pytest.approx(400000, abs=5)


def test_provenance_comes_from_the_best_source(tmp_path):
    run = Planted(tmp_path)
    # GHC may give the first record a table of its own. The largest row wins.
    rising = sorted(run.frame("records"), key=lambda row: row["bytes"])
    by_name = {row["name"]: row for row in rising}
    record = by_name["main:Main.Planted"]
    assert (record["kind"], record["module"]) == ("CONSTR_0_2", "Main")
    handle = next(row for name, row in by_name.items() if name.endswith("Handle__"))
    assert handle["module"].endswith("IO.Handle.Types")
    # Only a symbol can tell this from other closures of the type PRIM.
    assert "stg_TVAR_WATCH_QUEUE" in {row["name"] for row in run.frame("stm")}

    answer = heapcensus("where", run.profile, handle["id"], status=None)
    if has_info_table_map():
        lines = (PROGRAMS / "Objects.hs").read_text().splitlines()
        assert record["file"] == "Objects.hs"
        assert "Planted unknown" in lines[record["line"] - 1]
        assert "not in the map" in answer.stdout + answer.stderr
    else:
        assert "no map" in answer.stdout + answer.stderr


def test_keeps_awkward_names_and_markers(tmp_path):
    program = build(data("programs/Names.hs"))
    profile, _ = program.record(tmp_path, options="interval=100ms")
    top = heapcensus_json("top", profile, "--by", "name")
    names = {row["name"] for row in top["rows"]}
    assert {"main:Main.Größe", "main:Main.Ｔ木", "main:Main.:<&>"} <= names
    assert [marker["text"] for marker in info(profile)["markers"]] == [
        'phase "två" </script> 木',
        "two\nlines",
    ]


# It is the longest test by far, so later versions run it in one way only.
@pytest.mark.parametrize("way", ["plain"] if CHOSEN_GHC else ["plain", "parallel"])
def test_survives_stress(tmp_path, way):
    flags, runtime_flags = WAYS[way]
    program = build(data("programs/Stress.hs"), *flags)
    statistics = tmp_path / "statistics"
    arguments = ["+RTS", *runtime_flags, f"-S{statistics}"]
    profile, result = program.record(
        tmp_path, *arguments, options="interval=10ms", timeout=900
    )
    assert (result.stdout, result.stderr) == ("ok\n", "")
    # Of the program's 60 calls to collect, GHC drops each that meets another thread's
    # collection. Its own last one comes after the recording.
    collections = len(major_live_bytes(statistics)) - 1
    assert len(exact_frames(profile)) >= collections >= (10 if flags else 60)
