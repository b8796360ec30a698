"""The names and lines that the plugin and the adapter record, on a program whose
holders are filled by known amounts."""

import re
import time
from collections import Counter
from pathlib import Path
from subprocess import PIPE

import pytest
from ghc_checks import total
from ghc_harness import build, has_info_table_map, run_beside_ghc, started_beside_ghc
from harness import frames, heapcensus, rows

pytestmark = pytest.mark.ghc

FOLDER = Path(__file__).parent / "programs"
NAMED = FOLDER / "Named.hs"
SECRET = "ada@example.org"
REQUESTS = 20000
LIST_CELL, RECORD, MAP_NODE, KEY = 24, 24, 48, 16


def line_of(mark):
    lines = NAMED.read_text().split("\n")
    return next(n for n, line in enumerate(lines, 1) if line.endswith(f"-- {mark}"))


def named():
    return build(NAMED, "-threaded", "-dcore-lint")


def record(folder, *runtime_flags):
    arguments = [SECRET, "+RTS", "-I0", *runtime_flags]
    return named().record(folder, *arguments, options="holders=on,interval=1h")[0]


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    return record(tmp_path_factory.mktemp("named"))


def full_traces(profile, **options):
    traces = frames(profile, "holders", **options)
    return [t for t in traces if total(t, "objects", name="main:Main.Both") == REQUESTS]


def fullest(profile, series):
    """The rows of the series once every request has been served. The first such
    trace may have caught the last request under way, and a third the program's end."""
    moment = full_traces(profile)[:2][-1][0]["time"]
    return [row for row in rows(profile, series) if row["time"] == moment]


def holders_of(frame, constructor):
    counts = Counter()
    for row in frame:
        if row["name"] == f"main:Main.{constructor}":
            counts[" > ".join(row["stack"])] += row["objects"]
    return counts


def assert_every_holder_is_named(profile):
    frame = fullest(profile, "holders")
    assert holders_of(frame, "Left'") == {"Env.left": REQUESTS}
    assert holders_of(frame, "Right'") == {"Env.right": REQUESTS // 2}
    assert holders_of(frame, "Kept") == {
        "tables > Tables.passing": 9,
        "tables > Tables.staying": 9 + REQUESTS // 4,
    }


def test_tells_cells_of_one_line_and_fields_of_one_type_apart(profile):
    assert_every_holder_is_named(profile)


@pytest.mark.parametrize(
    "runtime_flags",
    [["-c"], ["-G1", "-A16m"], ["-G3", "-A64k", "-N2", "-qg"]],
    ids=["compacting", "one-generation", "three-generations"],
)
def test_follows_cells_through_each_collector(tmp_path, runtime_flags):
    assert_every_holder_is_named(record(tmp_path, *runtime_flags))


@pytest.mark.parametrize(
    "flags", [[], ["--nonmoving-gc"]], ids=["copying", "non-moving"]
)
def test_names_cells_in_a_snapshot(tmp_path, flags):
    profile = tmp_path / "run.census"
    env = {"HEAPCENSUS": f"out={profile},holders=on,interval=50ms,snapshots=on"}
    line = [named().path, "+RTS", "-I0", *flags]
    with started_beside_ghc(*line, cwd=tmp_path, env=env, stdin=PIPE) as (process, _):
        deadline = time.monotonic() + 60
        while len(full_traces(profile, status=None)) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        process.communicate()
    assert_every_holder_is_named(profile)


def key(row, name):
    return next(each for each in row["keys"] if each["key"] == name)


def writers_of(profile, holder):
    """The rows of `writes` for a holder, added up by the writer's line."""
    lines = {}
    for row in fullest(profile, "writes"):
        if key(row, "cell")["name"] == holder:
            figures = lines.setdefault(key(row, "writer")["line"], Counter())
            figures.update(
                {k: v for k, v in row.items() if re.search("_bytes|^writes", k)}
            )
    return lines


def test_gives_a_cell_its_type_and_the_line_that_made_it(profile):
    cells = {r["name"]: r for r in fullest(profile, "writes") if r["role"] == "cell"}
    for name, kind, mark in [
        ("Env.left", "IORef", "MADE"),
        ("Env.second", "TVar", "MADE"),
        ("tables", "MVar", "TABLES"),
    ]:
        cell = cells[name]
        assert (cell["type"], cell["origin"]) == (kind, "user")
        assert (cell["file"], cell["line"]) == ("Named.hs", line_of(mark))


def test_measures_what_a_line_adds(profile):
    ((line, figures),) = writers_of(profile, "Env.left").items()
    assert line == line_of("LEFT")
    # The writes since the last sample are not counted yet.
    assert 0.9 * REQUESTS < figures["writes"] <= REQUESTS
    assert figures["added_bytes"] == figures["writes"] * (LIST_CELL + RECORD)
    assert figures["removed_bytes"] == 0
    assert figures["kept_bytes"] == figures["added_bytes"]


def test_blames_the_line_whose_entries_stay_and_not_the_busy_one(profile):
    lines = writers_of(profile, "Tables.staying")
    busy, rare = lines[line_of("BUSY")], lines[line_of("RARE")]
    assert busy["added_bytes"] > 2 * rare["added_bytes"]
    expected = REQUESTS // 4 * (MAP_NODE + KEY + RECORD)
    assert rare["kept_bytes"] == pytest.approx(expected, rel=0.25)
    assert busy["kept_bytes"] < expected / 2


def test_names_both_holders_of_what_two_cells_share(profile):
    (row,) = [r for r in fullest(profile, "shared") if r["bytes"] > REQUESTS]
    holders = {key(row, name)["stack"][0] for name in ("holder", "owner")}
    assert holders == {"Env.first", "Env.second"}
    assert row["bytes"] == pytest.approx(REQUESTS * RECORD, rel=0.1)


def test_counts_threads_by_entry_label_and_state(profile):
    last = max(frames(profile, "threads"), key=lambda frame: total(frame, "threads"))
    found = {row["name"]: row for row in last}
    waiter, guest = found["waiter"], found["guest *"]
    assert (waiter["threads"], waiter["line"]) == (30, line_of("ENTRY") + 1)
    assert key(waiter, "state")["name"] == "blocked on an MVar"
    assert (guest["threads"], key(guest, "state")["name"]) == (
        7,
        "blocked in a transaction",
    )
    assert list(writers_of(profile, "waiter")) == [line_of("FORK")]


def test_keeps_a_users_data_out_of_a_threads_name(profile):
    assert SECRET not in heapcensus("export", profile, "--format", "jsonl").stdout


def test_says_whose_each_closure_is_and_what_for(profile):
    frame = {row["name"]: row for row in fullest(profile, "holders")}
    node = next(row for name, row in frame.items() if name.endswith("Internal.Bin"))
    assert node["role"] == "spine"
    assert frame["main:Main.Kept"]["origin"] == "user"
    assert frame["TSO"]["role"] == "thread"
    if not has_info_table_map():
        assert node["origin"] == "library"
    assert not [name for name in frame if re.search(r"\$[ws]|\bsat\b|sat_", name)]


def test_plugin_changes_neither_results_nor_the_live_heap(tmp_path):
    source, flags = FOLDER / "Unchanged.hs", ["+RTS", "-T", "-K256k"]
    # The collector does not share small numbers that have tables of their own.
    mapped = ["-finfo-table-map", "-fdistinct-constructor-tables"]
    plain = build(source, *(mapped if has_info_table_map() else []), adapter=False)
    probed = build(source, "-dcore-lint")
    expected = run_beside_ghc(plain.path, *flags, cwd=tmp_path).stdout
    idle = run_beside_ghc(probed.path, *flags, cwd=tmp_path).stdout
    _, recorded = probed.record(tmp_path, *flags, options="holders=on,periodic=off")

    def live_bytes(output):
        return [int(figure) for figure in re.findall(r"live (\d+)", output)]

    assert len(live_bytes(expected)) == 4
    for output in idle, recorded.stdout:
        assert re.sub(r"live \d+", "", output) == re.sub(r"live \d+", "", expected)
        assert live_bytes(output) == pytest.approx(live_bytes(expected), abs=256)


def test_names_a_field_however_its_record_is_built(tmp_path):
    program = build(FOLDER / "Styles.hs", "-dcore-lint")
    profile, _ = program.record(tmp_path, options="holders=on,interval=1h")
    places = range(1, 21)
    assert holders_of(frames(profile, "holders")[-1], "Kept") == {
        "Env.wanted": sum(places),
        "Env.other": sum(100 + place for place in places),
        "Boxes.wrapped": 2000,
        "Boxes.perhaps": 4000,
    }
