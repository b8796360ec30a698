"""heapcensus check passes only what the profile has seen."""

import pytest
from harness import heapcensus, heapcensus_json
from planted import (
    INCOMPLETE,
    MISSING,
    NO_MAP,
    Census,
    growing,
    shop,
    without_its_end,
)

LIMITS = ["--max-peak=1G", "--max-name=Table=1G", "--max-holder=_G=1G", "--no-leak"]


def refusal(*arguments):
    """The reason for status 2, which text and JSON must agree on."""
    result = heapcensus("check", *arguments, status=2)
    assert not result.stdout.startswith("ok")
    answer = heapcensus_json("check", *arguments, status=2)
    (reason,) = [c["unanswered"] for c in answer["checks"] if not c["passed"]]
    assert answer["passed"] is False and reason in result.stderr
    return reason


@pytest.mark.parametrize("limit", LIMITS)
def test_a_cut_profile_answers_only_as_far_as_it_goes(tmp_path, limit):
    path = without_its_end(growing(tmp_path / "a.census"))
    assert "--to last" in refusal(path, limit)
    assert "stops at 30.000 s" in refusal(path, limit, "--to=31")
    heapcensus("check", path, limit, "--to=last")
    heapcensus("check", path, limit, "--to=25")


@pytest.mark.parametrize("limit", ["--max-peak=9M", "--no-leak"])
def test_a_cut_profile_still_fails_on_what_it_shows(tmp_path, limit):
    path = without_its_end(growing(tmp_path / "a.census", "cache"))
    heapcensus("check", path, limit, "--max-name=Absent=1", status=1)


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("note", ["missed.heap.hook", "missed.process.fork", "filter"])
def test_a_profile_that_left_some_out_cannot_answer(tmp_path, limit, note):
    path = growing(tmp_path / "a.census", **{note: "the reason"})
    assert "the reason" in refusal(path, limit, "--to=last")


@pytest.mark.parametrize("note", ["missed.stacks.coroutine", "skipped.snapshot"])
def test_what_does_not_bear_on_the_heap_does_not_stop_it(tmp_path, note):
    heapcensus("check", growing(tmp_path / "a.census", **{note: "why"}), *LIMITS)


def heap_of(path, other, lookup, **options):
    census = Census()
    own = census.identity("Main.Config", lookup, module="Main")
    unknown = census.identity("other", MISSING if lookup != NO_MAP else NO_MAP, **other)
    census.frame("heap", 1, (own, 24, 1), (unknown, 5000, 1), **options)
    return census.save(path)


@pytest.mark.parametrize(
    "other, lookup, status",
    [
        ({}, NO_MAP, 2),
        ({"role": "suspension", "origin": "runtime"}, 0, 2),
        ({"origin": "runtime"}, NO_MAP, 0),
        ({"module": "Data.Map"}, NO_MAP, 0),
        ({}, 0, 0),  # Main is in the map, and this is not.
    ],
)
def test_what_has_no_module_may_be_of_any(tmp_path, other, lookup, status):
    path = heap_of(tmp_path / "a.census", other, lookup)
    heapcensus("check", path, "--max-module=Main=1000", status=status)
    heapcensus("check", path, "--max-module=Main=5024")
    heapcensus("check", path, "--max-module=Main=23", status=1)


def test_a_census_that_did_not_reach_everything(tmp_path):
    path = heap_of(tmp_path / "a.census", {}, 0, flags=INCOMPLETE)
    assert "did not reach" in refusal(path, "--max-peak=1G")
    path = heap_of(tmp_path / "b.census", {}, 0, flags=INCOMPLETE, live=9024)
    heapcensus("check", path, "--max-peak=9024", "--max-name=Main.Config=4024")
    assert "up to 3.93 KiB" in refusal(path, "--max-name=Main.Config=4023")


@pytest.mark.parametrize("band", ["(overflow)", "0x40a0d0"])
def test_what_has_no_name_may_have_any(tmp_path, band):
    path = tmp_path / "a.hp"
    samples = f"BEGIN_SAMPLE 1\nOrder\t10\n{band}\t500\nEND_SAMPLE 1\n"
    ending = "BEGIN_SAMPLE 2\nEND_SAMPLE 2\n"
    header = 'JOB "a"\nDATE ""\nSAMPLE_UNIT "seconds"\nVALUE_UNIT "bytes"\n'
    path.write_text(header + samples + ending)
    assert "up to 510 B" in refusal(path, "--max-name=Order=509")
    assert "up to 500 B" in refusal(path, "--max-name=Absent=0")
    heapcensus("check", path, "--max-name=Order=510", "--max-peak=510")


@pytest.mark.parametrize("notes, status", [({"pid": 7}, 1), ({}, 2)])
def test_a_peak_that_only_the_collector_saw(tmp_path, notes, status):
    census = Census()
    for key, text in notes.items():
        census.note(key, text)
    item = census.identity("Item")
    census.frame("heap", 1, (item, 100, 1))
    census.frame("gc", 2, (9000,))
    census.frame("heap", 3, (item, 100, 1))
    path = census.save(tmp_path / "a.census")
    heapcensus("check", path, "--max-peak=8999", status=status)
    assert "between two censuses" in refusal(path, "--max-name=Item=8999")
    heapcensus("check", path, "--max-peak=9000")


def test_damage_is_no_pass(tmp_path):
    path = shop(tmp_path / "a.census")
    damaged = bytearray(path.read_bytes())
    damaged[-30] ^= 0xFF
    path.write_bytes(damaged)
    assert heapcensus_json("check", path, "--max-peak=1G", status=3)["passed"] is False


@pytest.mark.parametrize("limit", ["--max-growth=1G", "--no-leak"])
def test_a_baseline_must_be_whole_and_of_the_same_runtime(tmp_path, limit):
    path = growing(tmp_path / "a.census", runtime="Lua 5.4.4")
    other = growing(tmp_path / "guile.census", runtime="Guile 3.0.8")
    assert "another runtime, Guile 3.0.8" in refusal(path, limit, "--baseline", other)
    cut = without_its_end(growing(tmp_path / "cut.census", runtime="Lua 5.4.4"))
    assert "in the baseline" in refusal(path, limit, "--baseline", cut)
    older = growing(tmp_path / "older.census", runtime="Lua 5.3.6")
    result = heapcensus("check", path, limit, "--baseline", older)
    assert "the baseline is of Lua 5.3.6" in result.stderr


def test_checks_each_file_and_the_other_processes_of_its_run(tmp_path):
    first = growing(tmp_path / "a.census", run="r1", profile="p1", job="master")
    stranger = growing(tmp_path / "b.census", "old", run="r0", profile="p0")
    heapcensus("check", first, "--no-leak")
    heapcensus("check", first, stranger, "--no-leak", status=1)
    worker = growing(tmp_path / "a.9.census", "jobs", run="r1", profile="p2")
    for files in [first], [first, worker]:
        result = heapcensus_json("check", *files, "--no-leak", status=1)
        passed = [(check["file"], check["passed"]) for check in result["checks"]]
        assert passed == [(str(first), True), (str(worker), False)]
    heapcensus("check", first, "--no-leak", "--alone")
    heapcensus("check", first, "--max-name=Item of jobs=1G")
