"""Native leaks, waste, peaks and the memory limit, in planted censuses."""

import pytest
from harness import data, heapcensus, heapcensus_json
from leak_profiles import MEGABYTE, SECONDS, bands_alone, growing, level, record
from planted import LEVEL, Census


def process(runtime="GHC 9.10.3", **parts):
    census = Census()
    census.note("runtime", runtime)
    names = ["resident", *parts]
    census.series("process", ["", *(w for n in names for w in column(n))])
    for second in SECONDS:
        sizes = [curve(second) for curve in parts.values()]
        census.frame("process", second, (sum(sizes), *sizes))
    return census


def column(name):
    return f"{name}_bytes", "bytes", LEVEL


def variable(census, name):
    return census.identity(name, role="variable", file="Env.hs", line=8)


def level_heap(census, path):
    holding = census.identity("Row"), [variable(census, "table")], level(10)
    return record(census, path, holding)


def test_native_growth_beside_a_level_heap_points_to_heaptrack(tmp_path):
    profile = level_heap(process(live=level(10), malloc_used=growing(4)), tmp_path)
    [suspect] = heapcensus_json("leaks", profile)["suspects"]
    assert (suspect["memory"], suspect["sites"]) == ("native", [])
    assert suspect["bytes_per_second"] == pytest.approx(4 * MEGABYTE)
    assert "heap is not the cause" in suspect["summary"]
    assert "heaptrack" in suspect["summary"]
    assert "malloc, in use" in heapcensus("leaks", profile).stdout


@pytest.mark.parametrize("role, names", [("frame", []), (None, ["native stacks"])])
def test_a_stack_that_censuses_counted_is_no_native_leak(tmp_path, role, names):
    def stack(second):
        return 2 * second * MEGABYTE if second < 40 else 0

    census = process(live=level(1), stack=stack)
    fields = {"role": role} if role else {}
    counted = census.identity("count", **fields), None, stack if role else level(1)
    profile = record(census, tmp_path, counted, seconds=[*range(1, 21), 40])
    found = heapcensus_json("leaks", profile)["suspects"]
    assert [s["name"] for s in found if s["memory"] == "native"] == names


def test_the_recordings_own_tables_are_no_native_leak(tmp_path):
    profile = level_heap(process(live=level(10), recording=growing(4)), tmp_path)
    assert heapcensus_json("leaks", profile)["verdict"] == "no-leak"
    assert "the recording's tables" in heapcensus("leaks", profile).stdout


def test_native_growth_is_charged_to_the_holder_whose_handles_keep_step(tmp_path):
    census = process(live=level(10), malloc_used=growing(4))
    handle = census.identity("Buffer", owns="native")
    profile = record(
        census,
        tmp_path,
        (handle, [variable(census, "pool")], level(1)),
        (handle, [variable(census, "images")], growing(0.01)),
    )
    [suspect] = heapcensus_json("leaks", profile)["suspects"]
    assert (suspect["name"], suspect["memory"]) == ("images", "native")
    assert suspect["bytes_per_second"] == pytest.approx(4 * MEGABYTE)


def test_the_allocators_overhead_on_a_heap_leak_is_no_native_leak(tmp_path):
    census = process(live=growing(4), malloc_used=growing(1))
    profile = record(census, tmp_path, (census.identity("Row"), None, growing(4)))
    found = heapcensus_json("leaks", profile)
    assert [suspect["memory"] for suspect in found["suspects"]] == ["heap"]


@pytest.mark.parametrize(
    "curve, verdict", [(growing(1), "leak"), (level(9), "no-leak")]
)
def test_a_program_with_no_adapter_is_judged_by_its_size(tmp_path, curve, verdict):
    profile = process(other=curve).save(tmp_path / "planted.census")
    found = heapcensus_json("leaks", profile)
    assert (found["verdict"], found["certain"]) == (verdict, verdict == "leak")


def test_says_when_the_process_will_reach_its_limit(tmp_path):
    census = process(live=level(10), malloc_used=growing(2))
    census.note("memory_limit_bytes", 690 * MEGABYTE)
    [finding] = heapcensus_json("leaks", level_heap(census, tmp_path))["findings"]
    assert (finding["kind"], finding["bytes"]) == ("limit", 690 * MEGABYTE)
    assert finding["time"] == pytest.approx(340)
    assert "about 5 minutes" in finding["summary"]


@pytest.mark.parametrize("runtime, word", [("GHC 9.6.6", "+RTS"), ("Lua 5.4", "pause")])
def test_the_collectors_reserve_gets_advice_and_no_finding(tmp_path, runtime, word):
    census = process(runtime, live=level(10), collector_free=level(90))
    census.note("memory_limit_bytes", 690 * MEGABYTE)
    found = heapcensus_json("leaks", level_heap(census, tmp_path))
    assert (found["verdict"], found["certain"]) == ("no-leak", True)
    assert word in found["advice"] and not found["findings"]


def wasting(path, curve, heap=level(40)):
    census = process(live=level(40))
    what = census.identity("slices", label="slices", file="Handlers.hs", line=15)
    ids = variable(census, "recentIds")
    for second in filter(curve, SECONDS):
        census.frame("waste", second, (what, [ids], curve(second), 16_000))
    return record(census, path, (census.identity("bytes"), [ids], heap))


def test_waste_has_its_size_its_holder_its_line_and_a_remedy(tmp_path):
    found = heapcensus_json("leaks", wasting(tmp_path, level(30)))
    [finding] = found["findings"]
    assert (found["verdict"], finding["kind"]) == ("no-leak", "waste")
    assert (finding["cause"], finding["name"]) == ("slices", "recentIds")
    assert finding["bytes"] == 30 * MEGABYTE and "`copy`" in finding["summary"]
    assert [site["line"] for site in finding["sites"]] == [15, 8]


@pytest.mark.parametrize("curve", [level(3), lambda s: (s in (9, 40)) * 30 * MEGABYTE])
def test_waste_that_is_small_or_brief_is_no_finding(tmp_path, curve):
    assert not heapcensus_json("leaks", wasting(tmp_path, curve))["findings"]


@pytest.mark.parametrize("seconds", [SECONDS, [2, 30, 40]])
def test_a_peak_has_what_filled_it_its_holder_and_its_line(tmp_path, seconds):
    census = Census()
    row = census.identity("Row", file="Export.hs", line=11)
    profile = record(
        census,
        tmp_path,
        (census.identity("Word"), [variable(census, "dictionary")], level(35)),
        (row, [variable(census, "export")], lambda s: (s <= 30) * s * MEGABYTE),
        seconds=seconds,
    )
    found = heapcensus_json("leaks", profile)
    [peak] = found["findings"]
    assert not found["suspects"]
    assert (peak["kind"], peak["name"], peak["time"]) == ("peak", "export", 30)
    assert peak["bytes"] == 65 * MEGABYTE
    assert [(m["name"], m["bytes"]) for m in peak["members"]] == [("Row", 30 << 20)]
    assert peak["sites"][0]["line"] == 11


def test_a_heap_that_emptied_does_not_level_off():
    found = heapcensus_json("leaks", data("cases/plateau-then-empty.hp"))
    [peak] = found["findings"]
    assert (found["verdict"], found["shape"]) == ("no-leak", "spike")
    assert (peak["name"], peak["bytes"]) == ("THUNK", 100 * MEGABYTE + 24_000)


@pytest.mark.parametrize("curve", [level(50), growing(1)])
def test_what_is_dropped_at_the_exit_is_no_peak(tmp_path, curve):
    profile = bands_alone(tmp_path, lambda s: (s < 40) * curve(s), level(1))
    assert not heapcensus_json("leaks", profile)["findings"]


def test_a_container_that_was_emptied_is_waste_and_a_peak_but_no_leak(tmp_path):
    census = Census()
    what, pending = census.identity("empty-table"), variable(census, "pending")
    for second in range(33, 41):
        census.frame("waste", second, (what, [pending], 32 * MEGABYTE, 56))
    profile = record(
        census,
        tmp_path,
        (census.identity("table"), [pending], lambda s: MEGABYTE << min(s // 6, 5)),
        (census.identity("string"), [pending], lambda s: (s < 33) * s * 2 * MEGABYTE),
    )
    found = heapcensus_json("leaks", profile)
    assert found["verdict"] == "no-leak"
    assert [finding["kind"] for finding in found["findings"]] == ["peak", "waste"]


def test_a_run_that_goes_on_long_after_its_last_census_is_not_sure(tmp_path):
    census = process(live=level(40))
    holding = census.identity("Row"), None, growing(1)
    found = heapcensus_json(
        "leaks", record(census, tmp_path, holding, seconds=range(20))
    )
    assert not found["certain"] and "not counted" in found["advice"]


def test_what_is_freed_somewhere_in_a_long_last_gap_is_probably_a_peak(tmp_path):
    profile = bands_alone(
        tmp_path, lambda s: s % 40 * MEGABYTE, seconds=[*range(1, 23), 40]
    )
    found = heapcensus_json("leaks", profile)
    assert (found["verdict"], found["certain"]) == ("no-leak", False)
    assert [finding["kind"] for finding in found["findings"]] == ["peak"]


def test_a_leak_that_is_nearly_all_waste_blames_the_line_that_wastes(tmp_path):
    found = heapcensus_json("leaks", wasting(tmp_path, growing(0.99), growing(1)))
    assert found["suspects"][0]["sites"][0]["line"] == 15


@pytest.mark.parametrize("stopped, verdict", [(10, "no-leak"), (39, "leak")])
def test_growth_is_a_warm_up_if_the_program_then_ceased_to_allocate(
    tmp_path, stopped, verdict
):
    census = process("LuaJIT 2.1", live=lambda second: growing(1)(min(second, stopped)))
    census.note("last_allocation_ns", stopped * 10**9)
    holding = census.identity("table"), [variable(census, "world")], growing(1)
    profile = record(census, tmp_path, holding, seconds=range(1, stopped + 1))
    assert heapcensus_json("leaks", profile)["verdict"] == verdict
