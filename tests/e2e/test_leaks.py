"""`heapcensus leaks`, on GHC's own profiles and on censuses with planted growth."""

import math
import random

import pytest
from harness import data, heapcensus, heapcensus_json, rows
from leak_profiles import (
    MEGABYTE,
    SECONDS,
    bands_alone,
    growing,
    level,
    member_names,
    record,
    sawtooth,
    suspects,
)
from planted import CUMULATIVE, Census, without_its_end


@pytest.mark.parametrize(
    "name, verdict, shape",
    [
        ("LazyAcc", "leak", "growing"),
        ("LazyMap", "leak", "growing"),
        ("Cache", "leak", "growing"),
        ("Slice", "leak", "growing"),
        ("Sawtooth", "no-leak", "sawtooth"),
        ("StepUp", "no-leak", "step"),
        ("Idle", "too-few-frames", "unknown"),
    ],
)
@pytest.mark.parametrize("extension", ["eventlog", "hp"])
def test_judges_the_profiles_of_ghc_itself(name, verdict, shape, extension):
    found = heapcensus_json("leaks", data(f"ghc-profiles/{name}-9.10-hi.{extension}"))
    assert (found["verdict"], found["shape"]) == (verdict, shape)
    assert len(found["suspects"]) == (verdict == "leak")


@pytest.mark.parametrize(
    "name, line, thunk_chain",
    [
        ("LazyAcc", 21, True),
        ("LazyMap", 11, True),
        ("Slice", 22, False),  # GHC has inlined the guilty function here.
        ("Cache", 21, False),
    ],
)
def test_quotes_the_line_that_an_eventlog_blames(name, line, thunk_chain):
    profile = data(f"ghc-profiles/{name}-9.10-hi.eventlog")
    [suspect] = suspects(profile, "--source", data("programs"))
    [site] = [site for site in suspect["sites"] if site["line"] == line]
    source = data(f"programs/{name}.hs").read_text().splitlines()
    assert site["source"] == source[line - 1].strip()
    assert not any(site["inferred"] for site in suspect["sites"])
    assert suspect["thunk_chain"] == thunk_chain
    text = heapcensus("leaks", profile, "--source", data("programs")).stdout
    assert site["source"] in text
    assert ("chain of thunks" in " ".join(text.split())) == thunk_chain


@pytest.mark.parametrize("runtime", ["GHC 9.10.3", "Lua 5.4", "Guile 3.0", "CPython 3"])
def test_says_how_to_get_more_frames_in_the_runtimes_own_terms(tmp_path, runtime):
    census = Census()
    census.note("runtime", runtime)
    holding = census.identity("item"), None, growing(1)
    profile = record(census, tmp_path, holding, seconds=range(5))
    found = heapcensus_json("leaks", profile)
    assert (found["verdict"], found["suspects"]) == ("too-few-frames", [])
    assert "interval=" in heapcensus("leaks", profile).stdout
    assert ("-fno-omit-yields" in found["advice"]) == runtime.startswith("GHC")


def test_a_long_gap_neither_hides_growth_nor_goes_unmentioned(tmp_path):
    profile = bands_alone(tmp_path, growing(1), seconds=[*range(1, 10), 40])
    found = heapcensus_json("leaks", profile)
    assert found["suspects"][0]["bytes_per_second"] == pytest.approx(MEGABYTE)
    assert "unsure" in found["advice"]


def test_a_profile_with_no_heap_has_too_few_frames(tmp_path):
    census = Census()
    census.frame("stacks", 1, ([census.identity("main")], 5))
    profile = census.save(tmp_path / "stacks.census")
    assert heapcensus_json("leaks", profile)["verdict"] == "too-few-frames"


def test_bands_that_grow_together_are_one_suspect(tmp_path):
    def late(second):
        return max(second - 19, 0) * MEGABYTE

    profile = bands_alone(tmp_path, growing(1), level(9), growing(2), late)
    assert member_names(profile) == [["b2", "b0"], ["b3"]]
    rates = [suspect["bytes_per_second"] / MEGABYTE for suspect in suspects(profile)]
    assert rates == pytest.approx([3, 1], rel=0.05)


def test_a_slow_leak_shows_beside_a_large_heap_and_a_sawtooth(tmp_path):
    profile = bands_alone(tmp_path, level(200), sawtooth, growing(0.01))
    assert member_names(profile) == [["b2"]]


def test_a_trickle_is_not_a_leak(tmp_path):
    assert not suspects(bands_alone(tmp_path, level(1), growing(0.001)))


def test_growth_beside_something_that_shrinks_is_a_leak_but_not_for_sure(tmp_path):
    profile = bands_alone(tmp_path, growing(1), lambda s: (41 - s) * 2 * MEGABYTE)
    found = heapcensus_json("leaks", profile)
    assert (found["verdict"], found["certain"]) == ("leak", False)
    assert member_names(profile) == [["b0"]]
    assert "shrinks" in found["advice"]


def nodes_at_two_sites(path, growth_of_all):
    """Updates move a table's nodes to a second site while a cache warms up."""
    census = Census()
    table = census.identity("table", kind="global")
    built, updated = (census.identity("Node", file="A.hs", line=n) for n in (3, 9))
    return record(
        census,
        path,
        (built, [table], lambda s: (41 - s) * MEGABYTE),
        (updated, [table], growing(1 + growth_of_all)),
        (census.identity("Cache"), None, lambda s: min(s, 25) * MEGABYTE),
    )


def test_objects_that_move_between_sites_leak_only_if_their_sum_grows(tmp_path):
    assert not suspects(nodes_at_two_sites(tmp_path, 0))
    [suspect] = suspects(nodes_at_two_sites(tmp_path, 0.5))
    assert [site["line"] for site in suspect["sites"]] == [9]


def test_a_leak_with_a_new_identity_each_time_is_one_suspect(tmp_path):
    steps = [lambda s, start=start: (s >= start) * MEGABYTE for start in SECONDS]
    [suspect] = suspects(bands_alone(tmp_path, *steps))
    assert suspect["bytes_per_second"] == pytest.approx(MEGABYTE, rel=0.05)


def test_an_array_that_flips_between_clean_and_dirty_is_one_band(tmp_path):
    census = Census()
    forms = [census.identity(f"MUT_ARR_PTRS_{form}") for form in ("CLEAN", "DIRTY")]
    holdings = [
        (form, None, lambda s, n=n: (s % 2 == n) * s * MEGABYTE)
        for n, form in enumerate(forms)
    ]
    table = census.identity("table"), None, lambda s: sawtooth(s) * 100
    [suspect] = suspects(record(census, tmp_path, *holdings, table))
    assert suspect["name"].startswith("MUT_ARR_PTRS")


def test_a_long_run_keeps_its_rising_floor(tmp_path):
    def curve(second):
        return second % 37 * MEGABYTE + second * 4096

    [suspect] = suspects(bands_alone(tmp_path, curve, seconds=range(5000)))
    assert suspect["shape"] == "rising-floor"
    assert suspect["bytes_per_second"] == pytest.approx(4096, rel=0.1)


def test_one_type_is_blamed_on_the_holders_that_grow(tmp_path):
    census = Census()
    pair = census.identity("pair", file="app.scm", line=3)
    table, buffer, log, cache = (
        census.identity(name, kind="global", file="app.scm", line=line)
        for line, name in enumerate(["table", "buffer", "log", "cache"], 10)
    )
    profile = record(
        census,
        tmp_path,
        (pair, [table], level(50)),
        (pair, [buffer], lambda s: sawtooth(s) * 9),
        (pair, [log], growing(0.1)),
        (pair, [cache], growing(0.2)),
    )
    first, second = suspects(profile)
    assert (first["name"], second["name"]) == ("cache", "log")
    assert [(s["role"], s["file"], s["line"]) for s in first["sites"]] == [
        ("allocates", "app.scm", 3),
        ("holds", "app.scm", 13),
    ]


def test_rare_traces_do_not_overrule_the_band_that_they_sample(tmp_path):
    census = Census()
    row, buffer = census.identity("Row"), census.identity("buffer", kind="global")
    for second in range(1, 121):
        size = second % 11 * MEGABYTE
        census.frame("heap", second, (row, size, 1))
        if second % 12 == 0:  # Each trace is a second later in its tooth.
            census.frame("holders", second, (row, [buffer], size, 1))
    assert not suspects(census.save(tmp_path / "planted.census"))


def test_a_holder_that_moves_between_stack_frames_is_one_suspect(tmp_path):
    census = Census()
    cell = census.identity("Cell")
    one, other = (census.identity(name, kind="RET_SMALL") for name in ("f", "g"))
    record_type = census.identity("Record")
    profile = record(
        census,
        tmp_path,
        (cell, [one], lambda s: (s % 3 == 0) * s * MEGABYTE),
        (cell, [other], lambda s: (s % 3 == 1) * s * MEGABYTE),
        (cell, [other, record_type], lambda s: (s % 3 == 2) * s * MEGABYTE),
    )
    [suspect] = suspects(profile)
    assert suspect["bytes_per_second"] == pytest.approx(MEGABYTE, rel=0.05)


def test_a_path_names_the_container(tmp_path):
    census = Census()
    table, text = census.identity("table"), census.identity("string")
    root, cache, sessions, entry, name = (
        census.identity(piece, kind="path")
        for piece in ["_G", ".cache", ".sessions", "[*]", ".name"]
    )
    profile = record(
        census,
        tmp_path,
        (table, [root, cache], level(1)),
        (table, [root, cache, sessions, entry], growing(1)),
        (text, [root, cache, sessions, entry, name], growing(2)),
    )
    assert [suspect["name"] for suspect in suspects(profile)] == ["_G.cache.sessions"]


def two_lazy_fields(path, second_line):
    census = Census()
    stats = census.identity("Stats", kind="CONSTR", file="A.hs", line=14)
    thunks = [
        census.identity("bump", kind="THUNK", file="A.hs", line=line)
        for line in (7, second_line)
    ]
    return record(census, path, *[(t, [stats, t], growing(1)) for t in thunks])


def test_what_one_holder_keeps_is_one_suspect(tmp_path):
    for line, blamed in (7, {7}), (8, {7, 8}):
        [suspect] = suspects(two_lazy_fields(tmp_path, second_line=line))
        assert suspect["bytes_per_second"] == pytest.approx(2 * MEGABYTE, rel=0.05)
        sites = suspect["sites"]
        assert {s["line"] for s in sites if s["role"] == "allocates"} == blamed


def test_only_a_bare_address_begins_with_0x(tmp_path):
    profile = two_lazy_fields(tmp_path, second_line=8)
    assert all(row["id"].startswith("0x") for row in rows(profile, "heap"))
    assert not any(row["id"].startswith("0x") for row in rows(profile, "holders"))


def test_says_how_to_name_a_bare_address():
    found = heapcensus_json("leaks", data("ghc-profiles/Cache-9.6-hi.hp"))
    assert "--exe" in found["advice"]


def test_does_not_ask_for_a_map_that_the_build_has():
    for name in "Cache-9.10-hi.eventlog", "Cache-9.6-hi.hp":
        found = heapcensus_json("leaks", data(f"ghc-profiles/{name}"))
        assert "-finfo-table-map" not in found["advice"]


@pytest.mark.parametrize("name", ["Cache-9.10-hr", "LazyMap-9.10-he"])
def test_a_leak_whose_bands_take_turns_is_found_in_their_sum(name):
    assert suspects(data(f"ghc-profiles/{name}.hp"))


def test_two_snapshots_give_growers_and_no_verdict(tmp_path):
    profile = bands_alone(tmp_path, level(9), growing(1), growing(3), seconds=[1, 5])
    found = heapcensus_json("leaks", profile)
    assert (found["verdict"], found["certain"]) == ("too-few-frames", False)
    growers = [(g["name"], g["bytes"] / MEGABYTE) for g in found["growers"]]
    assert growers == [("b2", 12), ("b1", 4)]
    assert "+12.0 MiB" in heapcensus("leaks", profile).stdout


def test_a_leak_that_has_just_begun_is_never_a_certain_no_leak(tmp_path):
    profile = bands_alone(tmp_path, lambda s: (1 + max(s - 36, 0)) * MEGABYTE)
    found = heapcensus_json("leaks", profile)
    assert found["verdict"] == "leak" or not found["certain"]
    assert "--from" in found["advice"]


def test_a_window_is_judged_alone(tmp_path):
    census = Census()
    census.marker(20, "full")
    filling = census.identity("Row"), None, lambda s: min(s, 20) * MEGABYTE
    profile = record(census, tmp_path, filling)
    assert not suspects(profile) and not suspects(profile, "--from", "full")
    assert suspects(profile, "--to", "full")[0]["to"] == 20


@pytest.mark.parametrize(
    "note, is_certain",
    [("missed.heap.hook", False), ("missed.stacks.hook", True), ("skipped.a", True)],
)
def test_what_was_missed_of_the_heap_makes_the_verdict_uncertain(
    tmp_path, note, is_certain
):
    census = Census()
    census.note(note, "a hook took our place")
    profile = record(census, tmp_path, (census.identity("Row"), None, level(1)))
    found = heapcensus_json("leaks", profile)
    assert (found["verdict"], found["certain"]) == ("no-leak", is_certain)
    assert is_certain or "a hook took our place" in found["advice"]


def test_a_profile_that_stops_early_is_certain_only_as_far_as_it_goes(tmp_path):
    profile = without_its_end(bands_alone(tmp_path, level(1)))
    assert not heapcensus_json("leaks", profile)["certain"]
    assert heapcensus_json("leaks", profile, "--to", "last")["certain"]


def with_a_rest(path, surviving):
    """25 seconds of load, and then 15 in which all but a share expires."""
    census = Census()
    census.series("gc", ["", "allocated_bytes", "bytes", CUMULATIVE])
    for second in SECONDS:
        census.frame("gc", second, (min(second, 25) * 100 * MEGABYTE + second,))

    def curve(second):
        expired = min(max(second - 25, 0) / 10, 1) * (1 - surviving)
        return int(min(second, 25) * (1 - expired) * MEGABYTE)

    return record(census, path, (census.identity("Session"), None, curve))


def test_a_spell_without_load_is_judged_by_what_survives_it(tmp_path):
    profile = with_a_rest(tmp_path, 0.05)
    assert not suspects(profile)
    found = heapcensus_json("leaks", profile, "--to", "25")
    assert found["verdict"] == "leak" and "spell without load" in found["advice"]
    for share in 0.5, 1:
        [suspect] = suspects(with_a_rest(tmp_path, share))
        assert suspect["bytes"] == pytest.approx(share * 24 * MEGABYTE, rel=0.05)


@pytest.mark.parametrize("growth, verdict", [(MEGABYTE, "leak"), (8, "no-leak")])
def test_with_no_heap_profile_the_live_bytes_are_judged(tmp_path, growth, verdict):
    census = Census()
    for tenth in range(200):  # Only every tenth collection is a full one.
        census.frame("gc", tenth / 10, (MEGABYTE + tenth // 10 * growth,))
    found = heapcensus_json("leaks", census.save(tmp_path / "gc.census"))
    assert (found["verdict"], found["frames"]) == (verdict, 20)
    assert verdict == "no-leak" or "what grows" in found["advice"]


@pytest.mark.parametrize("program_slows", [True, False])
def test_a_rise_that_fades_leaks_if_the_work_fades_with_it(tmp_path, program_slows):
    def fading(second):
        return int(40 * (1 - math.exp(-second / 20)) * MEGABYTE)

    census = Census()
    census.series("gc", ["", "allocated_bytes", "bytes", CUMULATIVE])
    for second in SECONDS:
        work = fading(second) if program_slows else second * MEGABYTE
        census.frame("gc", second, (10 * work,))
    profile = record(census, tmp_path, (census.identity("Row"), None, fading))
    found = heapcensus_json("leaks", profile)
    assert (found["verdict"] == "leak", found["certain"]) == (program_slows,) * 2


@pytest.mark.parametrize("seed", range(8))
def test_series_of_any_shape_get_an_answer(tmp_path, seed):
    dice = random.Random(seed)
    census = Census()
    roles = "spine cell suspension frame thread root field variable key other".split()
    kinds = [{"role": role} for role in roles] + [{"kind": "path"}, {"file": "a"}, {}]
    links = [
        census.identity(dice.choice(["...", "[*]", ".a", None]), line=1, **kind)
        for kind in kinds
    ]

    def key(kind):
        is_path = kind == "p"
        return (
            dice.choices(links, k=dice.randint(1, 5)) if is_path else dice.choice(links)
        )

    for series in "heap holders shared origins writes threads waste process gc".split():
        keys = dice.choice(["", "i", "p", "ip", "ip", "pp", "ipi"])
        values = ["bytes", *dice.sample(["objects", "references", "resident_bytes"], 2)]
        census.series(series, [keys, *(w for v in values for w in (v, "bytes", 0))])
        buckets = [[key(kind) for kind in keys] for _ in range(9 if keys else 1)]
        for second in range(dice.choice([1, 2, 7, 20])):
            sizes = [0, 1, second << 20, second << 20, second << 50]
            rows = [(*b, *[sizes[n % 5]] * 3) for n, b in enumerate(buckets, seed)]
            census.frame(series, second, *rows)
    profile = census.save(tmp_path / "odd.census")
    found = heapcensus_json("leaks", profile)
    assert found["summary"].split(":")[0] in heapcensus("leaks", profile).stdout


@pytest.mark.parametrize(
    "earlier, later",
    [
        (lambda s: (41 - s) * MEGABYTE, growing(1)),
        (lambda s: (s < 24) * s * MEGABYTE, lambda s: max(s - 23, 0) * 2 * MEGABYTE),
    ],
    ids=["conversion", "phases"],
)
def test_what_takes_the_place_of_something_is_probably_no_leak(
    tmp_path, earlier, later
):
    found = heapcensus_json("leaks", bands_alone(tmp_path, earlier, later))
    assert (found["verdict"], found["certain"]) == ("no-leak", False)
    assert "`b1`" in found["advice"]
