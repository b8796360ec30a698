"""`heapcensus leaks`, on GHC's own profiles and on censuses with planted growth."""

import os

import pytest
from harness import data, heapcensus, heapcensus_json, rows
from planted import Census

MEGABYTE = 1 << 20
SECONDS = range(1, 41)


def growing(megabytes_a_second):
    return lambda second: int(megabytes_a_second * MEGABYTE * second)


def level(megabytes):
    return lambda second: megabytes * MEGABYTE


def sawtooth(second):
    return second % 7 * MEGABYTE


def record(census, path, *holdings, seconds=SECONDS):
    """A holding is an identity, its chain or None, and its bytes by time."""
    for second in seconds:
        heap = {}
        for identity, _, curve in holdings:
            heap[identity] = heap.get(identity, 0) + curve(second)
        census.frame("heap", second, *[(i, n, n // 64) for i, n in heap.items()])
        sizes = [(i, chain, curve(second)) for i, chain, curve in holdings if chain]
        held = [(i, chain, n, n // 64) for i, chain, n in sizes]
        if held:
            census.frame("holders", second, *held)
    return census.save(path / "planted.census")


def bands_alone(path, *curves, **options):
    census = Census()
    holdings = [(census.identity(f"b{n}"), None, c) for n, c in enumerate(curves)]
    return record(census, path, *holdings, **options)


def suspects(profile, *flags, **options):
    return heapcensus_json("leaks", profile, *flags, **options)["suspects"]


def member_names(profile):
    return [[m["name"] for m in suspect["members"]] for suspect in suspects(profile)]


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


def leak_at(path, file, line=2, name="leak", notes=()):
    census = Census()
    for note in notes:
        census.note(*note)
    return record(
        census, path, (census.identity(name, file=file, line=line), None, growing(1))
    )


@pytest.mark.parametrize(
    "place", ["beside the profile", "current", "given", "directory", "job"]
)
def test_finds_the_source_file(tmp_path, place):
    folder = tmp_path if place == "beside the profile" else tmp_path / "project"
    (folder / "src").mkdir(parents=True)
    (folder / "src/app.lua").write_bytes(b"first\r\n\t second\r\nthird")
    notes = {"directory": folder, "job": f"{folder}/build/a b/app --all"}
    profile = leak_at(
        tmp_path, "src/app.lua", notes=[n for n in notes.items() if n[0] == place]
    )
    flags = ["--source", folder] if place == "given" else []
    [suspect] = suspects(profile, *flags, cwd=folder if place == "current" else "/")
    assert suspect["sites"][0]["source"] == "second"


@pytest.mark.parametrize(
    "file", ["absent.hs", "short.hs", "pipe.hs", ".hidden.hs", "key"]
)
def test_quotes_nothing_but_a_line_of_a_source_file(tmp_path, file):
    os.mkfifo(tmp_path / "pipe.hs")
    (tmp_path / "short.hs").write_text("one line\n")
    for secret in ".hidden.hs", "key":
        (tmp_path / secret).write_text("one\ntwo\n")
    [suspect] = suspects(leak_at(tmp_path, file))
    assert (suspect["sites"][0]["line"], suspect["sites"][0]["source"]) == (2, None)


def test_text_from_the_profile_and_the_source_cannot_drive_a_terminal(tmp_path):
    (tmp_path / "app.hs").write_text("\nclear \x1b[2J here\n")
    text = heapcensus("leaks", leak_at(tmp_path, "app.hs", name="\x1b[31mred")).stdout
    assert "\x1b" not in text
    assert "[31mred" in text and "[2J here" in text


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
