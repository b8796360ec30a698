"""Eventlogs with planted contents, sound and damaged."""

import random
import struct

import eventlogs as ev
import pytest
from harness import HEAPCENSUS
from import_harness import AB, ask, read

AB_SAMPLES = [ev.sample(time, bands) for time, bands in AB]


def test_a_code_generators_label_is_not_taken_for_a_function():
    log = ev.log(
        ev.heap_profile(8),
        ev.provenance(0x10, "block_c7iU_info", ":", label=""),
        ev.provenance(0x20, "block_c7iV_info", ":", label="block"),
        ev.sample(1, {"0x10": 1, "0x20": 2}),
    )
    assert [row["name"] for row in read(log).rows] == ["M.(anonymous)", "M.block"]


def test_provenance_may_follow_its_samples_and_unused_entries_can_be_asked_for():
    log = ev.log(
        ev.heap_profile(8),
        ev.sample(1, {"0x10": 1, "0x20": 2, "0x30": 3, "0x40": 4}),
        ev.provenance(0x10, "sat_s1Ab_info", "C:/a b/M.hs:(3,1)-(4,9)"),
        ev.provenance(0x20, "Just_M_12_con_info", "M.hs:5:6", closure="2"),
        ev.provenance(0x30, "loop_s2Xy_info", ":", closure="999", label=""),
        ev.provenance(0x50, "unused_info", "M.hs:8:1-2"),
    )
    keys = ["id", "name", "kind", "file", "line"]
    assert [[row.get(key) for key in keys] for row in read(log).rows] == [
        ["0x10", "M.go", "THUNK", "C:/a b/M.hs", 3],
        ["0x20", "Just", "CONSTR_1_0", "M.hs", 5],
        ["0x30", "M.loop", "999", None, None],
        ["0x40", "0x40", None, None, None],
    ]
    assert ask("where", log, "0x50")["line"] == 8


def test_bands_may_be_identifiers_and_not_addresses():
    first, second = 1 << 32, 2 << 32 | 5
    log = ev.log(
        ev.heap_profile(8),
        ev.provenance(first, "a_info", "M.hs:3:1"),
        ev.provenance(second, "b_info", "N.hs:7:1"),
        ev.sample(1, {hex(first): 1, hex(second): 2, "0x0": 3}),
    )
    reading = read(log, "--exe", HEAPCENSUS)
    assert [row.get("line") for row in reading.rows] == [3, 7, None]
    assert reading.rows[2]["name"] == "(not in the map)"
    assert "identifiers, not addresses" in reading.warnings


def test_lookup_has_three_answers():
    samples = [ev.heap_profile(8), ev.sample(1, {"0x10": 1, "0x20": 2})]
    mapped = ev.log(*samples, ev.provenance(0x10, "a_info", ":"))
    answers = [
        ask("where", log, band, status=None)["lookup"]
        for log, band in [
            (mapped, "0x10"),
            (mapped, "0x20"),
            (ev.log(*samples), "0x10"),
        ]
    ]
    assert answers == ["found", "missing", "no-map"]


@pytest.mark.parametrize("tail", [b"", b"\0", b"unit\0"])
@pytest.mark.parametrize("lie", [0, 1])
def test_provenance_is_read_whatever_its_length_says(tail, lie):
    first, last = (
        ev.provenance(address, "a_info", f"M.hs:{address}:1", tail=tail, lie=lie)
        for address in (1, 2)
    )
    log = ev.log(first, ev.sample(1, {"0x1": 5, "0x2": 6}), last)
    assert read(log, "--strict").bands("line") == [(1, {1: 5, 2: 6})]


def test_large_map_is_searched_to_its_end():
    entries = (ev.provenance(n, "a_info", f"M.hs:{n}:1") for n in range(1, 60001))
    log = ev.log(*entries, ev.sample(1, {hex(1): 5, hex(60000): 6}))
    assert read(log).bands("line") == [(1, {1: 5, 60000: 6})]


@pytest.mark.parametrize(
    "breakdown, band, facts",
    [
        (2, "Data.Map", {"module": "Data.Map"}),
        (3, "<main:A.B.sat_s1>", {"module": "A.B", "label": "sat_s1"}),
        (4, "Map", {"type": "Map"}),
        (7, "ARR_WORDS", {"kind": "ARR_WORDS"}),
        (7, "ghc-prim:GHC.Types.:", {"kind": "CONSTR", "module": "GHC.Types"}),
        (7, "base:Data.Functor.:.:", {"unit": "base", "module": "Data.Functor"}),
        (9, "12", {"name": "12"}),
        (8, "000000000040A0D0", {"id": "0x40a0d0"}),
    ],
)
def test_band_tells_what_its_name_does(breakdown, band, facts):
    [row] = read(ev.log(ev.heap_profile(breakdown), ev.sample(1, {band: 8}))).rows
    assert facts.items() <= row.items()


def test_names_that_differ_only_in_invalid_bytes_stay_apart():
    bands = {b"T\xe9": 1, b"T\xea": 2, b"T\\xe9": 3}
    [(_, sizes)] = read(ev.log(ev.sample(1, bands))).bands()
    assert sorted(sizes.values()) == [1, 2, 3]


def test_stacks_are_outermost_first_and_the_empty_one_is_main():
    log = ev.log(
        ev.sample(1, {(2, 1): 10, (): 20}),
        ev.cost_centre(1, "main"),
        ev.cost_centre(2, "go", "M.hs:7:1-9"),
    )
    rows = read(log).rows
    assert [row["stack"] for row in rows] == [["main", "go"], ["MAIN"]]
    assert (rows[0]["name"], rows[0]["line"]) == ("go", 7)


def test_capabilities_of_one_tick_share_a_frame():
    ticks = (
        ev.event(167, tick, struct.pack(">IQ", capability, tick) + ev.stack([1]))
        for tick, capability in [(1, 0), (1, 1), (2, 0)]
    )
    rows = read(ev.log(ev.cost_centre(1, "f"), *ticks)).rows
    assert [(row["time"], row["samples"]) for row in rows] == [(1, 2), (2, 1)]


def test_totals_form_a_tree_in_any_order():
    centres = [ev.cost_centre(n, name) for n, name in enumerate("Mfg", start=1)]
    stacks = [(30, 3, 20, 7, 8, 9), (10, 1, 0, 1, 2, 3), (20, 2, 10, 4, 5, 6)]
    rows = read(ev.log(*centres, ev.totals(1, *stacks))).series("cost-centres")
    assert {
        "".join(row["stack"]): (row["allocated_bytes"], row["entries"], row["ticks"])
        for row in rows
    } == {"M": (1, 2, 3), "Mf": (4, 5, 6), "Mfg": (7, 8, 9)}


def test_totals_with_a_cycle_keep_their_sum():
    stacks = [(1, 1, 2, 10, 0, 0), (2, 2, 1, 20, 0, 0), (3, 3, 3, 40, 0, 0)]
    rows = read(ev.log(ev.totals(1, *stacks))).rows
    assert sorted(row["allocated_bytes"] for row in rows) == [10, 20, 40]


def test_another_event_with_the_number_of_totals_is_skipped():
    others = [ev.event(170, 1), ev.event(171, 1, bytes(8)), ev.event(172, 1)]
    reading = read(ev.log(*others, *AB_SAMPLES, sizes={**ev.SIZES, 171: 8}))
    assert (reading.bands(), reading.series("cost-centres")) == (AB, [])


def test_gauges_of_all_capabilities_merge_in_time_order():
    # Enough readings that they are sorted in several runs, through a file.
    times = range(1, 50001)
    second = b"".join(ev.gauge(49, t, 10 * t) for t in times)
    first = b"".join(ev.gauge(49, t, t) + ev.gauge(51, t + 0.5, 7 * t) for t in times)
    rows = read(ev.log(ev.block(1, second), ev.block(0, first))).series("gc")
    assert [(r["time"], r["live_bytes"], r["allocated_bytes"]) for r in rows] == [
        (t + 0.5, 7 * t, 11 * t) for t in times
    ]
    assert "heap_bytes" not in rows[0]


def test_samples_in_blocks_out_of_order_come_in_time_order():
    log = ev.log(ev.block(1, AB_SAMPLES[1]), ev.block(0, AB_SAMPLES[0]))
    assert read(log).bands() == AB


def test_cut_sample_is_left_out():
    log = ev.log(*AB_SAMPLES, ev.sample(3, {"A": 1, "B": 2}))[:-25]
    reading = read(log)
    assert reading.bands() == AB
    assert f"begins at byte {len(ev.log(*AB_SAMPLES)) - 2}" in reading.warnings
    read(log, "--strict", status=3)


def test_cut_after_bytes_like_an_end_marker_is_still_a_cut():
    log = ev.log(*AB_SAMPLES, ev.gauge(51, 3, 0xFFFF00))[:-3]
    assert "without its end marker" in read(log).warnings


@pytest.mark.parametrize("seed", range(10))
def test_garbage_costs_only_the_sample_that_it_is_in(seed):
    chance = random.Random(seed)
    frames = [(time, {"A": time, "B": 50}) for time in range(1, 9)]
    samples = [ev.sample(*frame) for frame in frames]
    hit = chance.randrange(len(frames))
    middle = len(samples[hit]) // 2
    garbage = b"\x77" + chance.randbytes(chance.randrange(3000))
    samples[hit] = samples[hit][:middle] + garbage + samples[hit][middle:]
    del frames[hit]
    assert read(ev.log(ev.block(0, *samples)), status=3).bands() == frames


def test_hole_of_zeros_does_not_pass_for_events():
    whole = ev.sample(1.5, {"A": 1, "Lost and gone, it is": 2, "B": 3})
    holed = whole[:41] + bytes(42) + whole[83:]
    assert read(ev.log(AB_SAMPLES[0], holed, AB_SAMPLES[1]), status=3).bands() == AB


def test_damaged_length_is_not_taken_for_a_cut():
    marker = ev.event(58, 1.5, b"text", extra_length=5000)
    reading = read(ev.log(AB_SAMPLES[0], marker, AB_SAMPLES[1]), status=3)
    assert reading.bands() == AB


def test_end_marker_in_the_middle_is_damage():
    reading = read(ev.log(AB_SAMPLES[0], ev.END, AB_SAMPLES[1]), status=3)
    assert reading.bands() == AB


def test_second_log_is_not_mixed_with_the_first():
    reading = read(ev.log(*AB_SAMPLES) * 2, status=3)
    assert (reading.bands(), "second log" in reading.warnings) == (AB, True)


def test_newline_after_the_end_is_harmless():
    assert read(ev.log(*AB_SAMPLES) + b"\r\n", "--strict").bands() == AB


def test_damaged_header_is_refused_with_its_place():
    log = ev.log(*AB_SAMPLES).replace(b"ete\0", b"eXe\0", 1)
    assert "byte 24" in read(log, status=2).warnings
