"""Which holder and which line `leaks` names, in planted censuses."""

import pytest
from harness import ROOT, heapcensus, heapcensus_json
from leak_profiles import MEGABYTE, SECONDS, growing, level, record, sawtooth, suspects
from planted import CUMULATIVE, HEAP_VALUES, LEVEL, Census


def names(profile, *flags):
    return [suspect["name"] for suspect in suspects(profile, *flags)]


def sites(suspect):
    return [(site["role"], site["line"]) for site in suspect["sites"]]


def path(census, *pieces):
    return [census.identity(piece, kind="path") for piece in pieces]


def link(census, name, role, line, **fields):
    return census.identity(
        name, role=role, origin="user", file="Env.hs", line=line, **fields
    )


def line(census, number):
    return census.identity("handle", file="Handlers.hs", line=number)


def writes(census, *rows):
    """A row is a holder, a line, and the megabytes added, removed and kept."""
    values = [("added", CUMULATIVE), ("removed", CUMULATIVE), ("kept", LEVEL)]
    shape = [word for name, kind in values for word in (f"{name}_bytes", "bytes", kind)]
    census.series("writes", ["ii", *shape])
    planted = [
        (holder, line(census, number), *(size * MEGABYTE for size in sizes))
        for holder, number, *sizes in rows
    ]
    census.frame("writes", 40, *planted)


def test_the_headline_has_the_field_its_cell_the_rate_and_the_growing_writer(tmp_path):
    census = Census()
    node, text = census.identity("Bin"), census.identity("Text", file="A.hs", line=3)
    by_user = link(census, "Env.byUser", "cell", 21, type="IORef")
    by_room = link(census, "Env.byRoom", "cell", 22, type="IORef")
    note = link(census, "Entry.note", "field", 5)
    writes(
        census,
        (by_user, 39, 900, 900, 0),
        (by_user, 40, 120, 0, 0),
        (by_room, 41, 500, 0, 0),
    )
    profile = record(
        census,
        tmp_path,
        (node, [by_room], level(500)),
        (node, [by_user], growing(1)),
        (text, [by_user, note], growing(2)),
    )
    found = heapcensus_json("leaks", profile)
    assert found["certain"] and found["summary"].startswith(
        "Leak: `Env.byUser` (the IORef made at Env.hs:21) grows by 3.00 MiB a "
        "second; Handlers.hs:40 puts the data there."
    )
    [suspect] = found["suspects"]
    assert sites(suspect) == [("writes", 40), ("allocates", 3), ("holds", 21)]
    assert (suspect["memory"], suspect["bytes"]) == ("heap", 3 * 39 * MEGABYTE)
    assert found["growers"][0]["name"] == "Env.byUser"


def test_what_a_writer_still_keeps_counts_before_what_it_added(tmp_path):
    census = Census()
    cell = link(census, "cache", "cell", 2)
    writes(census, (cell, 7, 900, 0, 1), (cell, 8, 40, 0, 39))
    profile = record(census, tmp_path, (census.identity("Bin"), [cell], growing(1)))
    assert sites(suspects(profile)[0])[0] == ("writes", 8)


def test_a_field_is_named_inside_a_cell_whichever_thread_reaches_it(tmp_path):
    census = Census()
    node = census.identity("Bin")
    cell = link(census, "state", "cell", 30)
    kept, done = link(census, "S.kept", "field", 7), link(census, "S.done", "field", 8)
    one, other = (link(census, name, "thread", 1) for name in ("main", "worker"))
    profile = record(
        census,
        tmp_path,
        (node, [one, cell, kept], lambda s: 10 * sawtooth(s)),
        (node, [one, cell, done], lambda s: s % 2 * s * MEGABYTE),
        (node, [other, cell, done], lambda s: (1 - s % 2) * s * MEGABYTE),
    )
    [suspect] = suspects(profile)
    assert (suspect["name"], sites(suspect)[0]) == ("state > S.done", ("holds", 8))
    assert suspect["bytes_per_second"] == pytest.approx(MEGABYTE)


def test_the_holder_is_inside_the_elements_if_only_that_multiplies(tmp_path):
    census = Census()
    table = census.identity("table")
    chain = path(census, "app", ".rooms", "[*]", ".history", "[*]")
    profile = record(
        census, tmp_path, (table, chain[:3], level(1)), (table, chain, growing(1))
    )
    assert names(profile) == ["app.rooms[*].history"]


def test_a_linked_list_is_named_by_its_head(tmp_path):
    census = Census()
    chain = path(census, "app", ".head", ".next", "...")
    profile = record(census, tmp_path, (census.identity("table"), chain, growing(1)))
    assert names(profile) == ["app.head"]


@pytest.mark.parametrize("under", [[], ["app"]])
def test_tables_that_are_each_built_once_are_no_leak(tmp_path, under):
    census = Census()
    node = census.identity("Bin")
    above = path(census, *under)
    holdings = [
        (node, above + path(census, f".t{n}"), lambda s, n=n: (s > 4 * n) * MEGABYTE)
        for n in range(1, 10)
    ]
    found = heapcensus_json("leaks", record(census, tmp_path, *holdings))
    assert (found["verdict"], found["certain"]) == ("no-leak", True)
    assert len(found["growers"]) == 5


@pytest.mark.parametrize("traced", [[40], [3, 38], [1, 14, 27, 40]])
def test_a_few_traces_name_the_holder_of_what_many_censuses_see_grow(tmp_path, traced):
    census = Census()
    row = census.identity("Row")
    fixed, log = link(census, "fixed", "variable", 1), link(
        census, "log", "variable", 2
    )
    for second in SECONDS:
        census.frame("heap", second, (row, (4 + second) * MEGABYTE, 1))
        if second in traced:
            rows = (row, [fixed], 4 * MEGABYTE, 1), (row, [log], second * MEGABYTE, 1)
            census.frame("holders", second, *rows)
    [suspect] = suspects(census.save(tmp_path / "planted.census"))
    assert suspect["name"] == "log"
    assert suspect["bytes_per_second"] == pytest.approx(MEGABYTE, rel=0.1)
    assert suspect["members"][0]["bytes"] == suspect["bytes"]
    assert suspect["alone_bytes"] == pytest.approx(40 * MEGABYTE, rel=0.02)


def two_holders(folder, references):
    """`_G.timers` owns each session, and `_G.all` refers to them too."""
    census = Census()
    counts = ["references", "count", LEVEL, "distinct_bytes", "bytes", LEVEL]
    census.series("shared", ["pp", *HEAP_VALUES, *counts])
    root, timers, everyone, entry = path(census, "_G", ".timers", ".all", "[*]")
    owner, holder = [root, timers, entry], [root, everyone, entry]
    for second in SECONDS:
        size = second * MEGABYTE
        census.frame(
            "shared", second, (holder, owner, size, 1, references(second), size)
        )
    session = census.identity("Session")
    return record(
        census,
        folder,
        (session, owner, growing(1.25)),
        (session, holder[:2], lambda second: 16 * references(second)),
    )


def test_both_holders_of_growing_objects_are_listed_with_what_they_share(tmp_path):
    profile = two_holders(tmp_path, lambda second: 100 * second)
    timers, everyone = suspects(profile)
    assert (timers["name"], everyone["name"]) == ("_G.timers", "_G.all")
    assert (timers["alone_bytes"], timers["shared_bytes"]) == (10 << 20, 40 << 20)
    assert everyone["shared_bytes"] == 40 << 20 > 100 * everyone["alone_bytes"]
    assert everyone["bytes_per_second"] == pytest.approx(MEGABYTE, rel=0.01)
    assert timers["other_holders"] == [{"name": "_G.all", "bytes": 40 << 20}]
    assert everyone["other_holders"] == [{"name": "_G.timers", "bytes": 40 << 20}]
    heapcensus("check", profile, "--max-holder", "_G.all=30M", status=1)


def test_ignoring_a_holder_never_hides_another(tmp_path):
    profile = two_holders(tmp_path, lambda second: 100 * second)
    assert names(profile, "--ignore", "_G.timers") == ["_G.all"]
    assert names(profile, "--ignore", "all", "--ignore", "_G.time") == ["_G.timers"]
    (tmp_path / "known").write_text("# both\n_G.timers\n\n_G.all\n")
    found = heapcensus_json("leaks", profile, "--ignore-file", tmp_path / "known")
    assert (found["verdict"], found["ignored"]) == ("no-leak", 2)


@pytest.mark.parametrize("references", [1, 50])
def test_an_alias_or_a_fixed_index_is_no_suspect(tmp_path, references):
    assert names(two_holders(tmp_path, lambda second: references)) == ["_G.timers"]


def test_the_line_that_inserts_comes_before_those_that_allocate(tmp_path):
    census = Census()
    census.series("origins", ["ipi", *HEAP_VALUES])
    table = census.identity("Session", file="class.lua", line=1)
    root, cache, fixed, entry = path(census, "_G", ".cache", ".fixed", "[*]")
    made, inserted, loaded, small = (line(census, n) for n in (10, 20, 30, 40))
    for second in SECONDS:
        census.frame(
            "origins",
            second,
            (small, [root, cache, entry], table, second * 100_000, 1),
            (made, [root, cache, entry], table, second * 900_000, 1),
            (loaded, [root, cache, entry], table, 99 * MEGABYTE, 1),
            (inserted, [root, cache], table, 1024 << second.bit_length(), 1),
            (loaded, [root, fixed], table, second * MEGABYTE, 1),
        )
    profile = record(census, tmp_path, (table, [root, cache, entry], growing(1)))
    blamed = [("writes", 20), ("allocates", 10), ("allocates", 40)]
    assert sites(suspects(profile)[0]) == blamed


def test_threads_that_pile_up_have_their_name_state_and_start(tmp_path):
    census = Census()
    thread = link(census, "delivery", "thread", 9)
    state = census.identity("blocked on an MVar", label="box")
    for second in SECONDS:
        census.frame("threads", second, (thread, state, 100 * second, 0))
    writes(census, (thread, 8, 40, 0, 40))
    frame = census.identity("deliver", role="frame", file="Env.hs", line=12)
    [suspect] = suspects(record(census, tmp_path, (frame, [thread], growing(1))))
    assert suspect["name"] == "delivery threads"
    assert "4,000, and all are blocked on an MVar (`box`)" in suspect["summary"]
    assert sites(suspect)[0] == ("starts", 8)


def test_a_stack_that_grows_names_the_function_that_recurses(tmp_path):
    census = Census()
    thread = link(census, "main", "thread", 1)
    frame = census.identity("count", role="frame", file="deep.scm", line=7)
    [suspect] = suspects(record(census, tmp_path, (frame, [thread], growing(1))))
    assert suspect["name"] == "the stack of count"
    assert sites(suspect)[0] == ("recurses", 7)


def test_only_ghcs_profiles_are_read_by_its_closure_types(tmp_path):
    for runtime, is_chain in ("GHC 9.10.3", True), ("CPython 3.11", False):
        census = Census()
        census.note("runtime", runtime)
        holding = census.identity("THUNK"), None, growing(1)
        [suspect] = suspects(record(census, tmp_path, holding))
        assert suspect["thunk_chain"] == is_chain


def test_a_table_from_the_start_up_is_innocent_though_no_trace_follows_it(tmp_path):
    census = Census()
    text, row = census.identity("str"), census.identity("tuple")
    module = census.identity("app", role="root", kind="module")
    table, seen, entry = path(census, ".table", ".seen", "[*]")
    for second in range(41):
        loaded = min(second, 1) * 60 * MEGABYTE
        leaked = second * MEGABYTE
        census.frame("heap", second, (text, loaded + leaked, 1), (row, loaded, 1))
        if second in (0, 40):
            rows = [(kind, [module, table, entry], loaded, 1) for kind in (text, row)]
            rows.append((text, [module, seen, entry], leaked, 1))
            census.frame("holders", second, *rows)
    assert names(census.save(tmp_path / "planted.census")) == ["app.seen"]


def test_a_stack_frame_is_not_called_the_holder_of_what_an_object_holds():
    [name] = names(ROOT / "tests/golden/v1/release-ghc.census")
    assert name == "Main.Session held by Main.Logins"


@pytest.mark.parametrize("on_loan", [(7, 19, 20, 33), (9, 40)])
def test_a_thread_that_works_on_a_cells_value_is_not_its_holder(tmp_path, on_loan):
    census = Census()
    node = census.identity("Bin")
    cell, worker = link(census, "state", "cell", 30), link(census, "work", "thread", 1)
    profile = record(
        census,
        tmp_path,
        (node, [cell], lambda s: (s not in on_loan) * s * MEGABYTE),
        (node, [worker], lambda s: (s in on_loan) * s * MEGABYTE),
    )
    [suspect] = suspects(profile)
    assert (suspect["name"], suspect["shape"]) == ("state", "growing")
    assert suspect["bytes_per_second"] == pytest.approx(MEGABYTE)


def test_a_chain_that_is_being_evaluated_in_the_last_frame_is_still_a_leak(tmp_path):
    census = Census()
    thunk = census.identity("max", role="suspension")
    frame = census.identity("update", role="frame")
    profile = record(
        census,
        tmp_path,
        (thunk, [link(census, "slowest", "cell", 8)], lambda s: s % 40 * MEGABYTE),
        (frame, [link(census, "main", "thread", 1)], lambda s: s // 40 * 90 * MEGABYTE),
    )
    assert names(profile) == ["slowest"]


def test_one_kind_does_not_leak_by_a_floor_that_its_holder_lacks(tmp_path):
    census = Census()
    cache = [link(census, "cache", "variable", 1)]

    def teeth(share):
        return lambda second: sawtooth(second) + int((20 + share * second) * MEGABYTE)

    table, text = census.identity("table"), census.identity("string")
    holdings = (table, cache, teeth(0.3)), (text, cache, teeth(-0.3))
    assert not suspects(record(census, tmp_path, *holdings))


@pytest.mark.parametrize("falling", [{40: 25}, {36: 24, 40: 11}])
def test_a_heap_that_falls_after_the_last_trace_has_a_peak(tmp_path, falling):
    census = Census()
    cell, items = census.identity("cons"), link(census, "items", "variable", 10)
    for second in range(1, 29):
        census.frame("heap", second, (cell, second * MEGABYTE, 1))
        census.frame("holders", second, (cell, [items], second * MEGABYTE, 1))
    for second, size in falling.items():
        census.frame("heap", second, (cell, size * MEGABYTE, 1))
    found = heapcensus_json("leaks", census.save(tmp_path / "planted.census"))
    assert found["verdict"] == "no-leak"
    assert [(f["kind"], f["name"]) for f in found["findings"]] == [("peak", "items")]


def test_a_field_of_records_that_multiply_is_not_their_holder(tmp_path):
    """Traces are few, and the program slows down at its end."""
    census = Census()
    census.series("gc", ["", "allocated_bytes", "bytes", CUMULATIVE])
    table, field = link(census, "table", "field", 1), link(census, "cart", "field", 2)
    session, cart = census.identity("Session"), census.identity("Cart")
    counts = {1: 0, 3: 0, 7: 1700, 14: 5900, 22: 11400, 32: 18400, 35: 18800, 38: 0}
    for second, count in counts.items():
        held = [(session, [table], 32 * count), (cart, [table, field], 336 * count)]
        census.frame("gc", second, (MEGABYTE + 440 * min(count or second, 18800),))
        census.frame("heap", second, *[(kind, size, count) for kind, _, size in held])
        census.frame("holders", second, *[(*row, count) for row in held])
    assert names(census.save(tmp_path / "planted.census")) == ["table"]


def test_the_line_of_a_stack_frame_is_not_said_to_make_what_it_holds(tmp_path):
    census = Census()
    thread = link(census, "main", "thread", 1)
    frame = census.identity("work", role="frame", file="Work.hs", line=7)
    held = (census.identity("Text"), [thread], growing(4))
    [suspect] = suspects(record(census, tmp_path, held, (frame, [thread], growing(1))))
    assert ("allocates", 7) not in sites(suspect)
