"""Every command reads the files of a rotated recording as one run."""

import gzip

import pytest
from harness import heapcensus, heapcensus_json, rows
from planted import MIB, growing, without_its_end


def part(path, number, **notes):
    seconds = range(10 * number - 9, 10 * number + 1)
    notes = {"run": "r", "profile": "ab12", "part": number, **notes}
    return growing(path, "cache", seconds=seconds, **notes)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "a [b]{c,d}*"
    folder.mkdir()
    return folder


@pytest.fixture
def live(folder):
    for number in 1, 2:
        part(folder / f"a.part-ab12-{number}.census", number, continued="yes")
    return part(folder / "a.census", 3)


def test_a_set_reads_as_the_run_would_in_one_file(live, tmp_path):
    whole = growing(tmp_path / "whole.census", "cache")
    assert rows(live) == rows(whole)
    for command in "top", "leaks":
        assert heapcensus_json(command, live) == heapcensus_json(command, whole)
    assert heapcensus_json("diff", live)["change"] == 29 * MIB
    assert heapcensus_json("info", live)["finished"]
    heapcensus("export", live, "-o", tmp_path / "copy.census")
    assert rows(tmp_path / "copy.census") == rows(whole)
    heapcensus("check", tmp_path / "copy.census", "--max-peak=1G")


def test_each_part_is_checked_once_however_it_is_named(live):
    files = sorted(live.parent.iterdir())
    assert len(heapcensus_json("check", *files, "--max-peak=1G")["checks"]) == 1


def test_an_earlier_part_is_not_the_whole_run(live):
    first = live.with_name("a.part-ab12-1.census")
    assert heapcensus_json("top", first)["time"] == 10
    heapcensus("check", first, "--max-peak=1G", status=2)


@pytest.mark.parametrize("gone, start", [(1, 11), (2, 21)])
def test_check_knows_that_the_start_is_gone(live, gone, start):
    live.with_name(f"a.part-ab12-{gone}.census").unlink()
    assert rows(live)[0]["time"] == start
    assert "--from first" in heapcensus("check", live, "--max-peak=1G", status=2).stderr
    heapcensus("check", live, "--max-peak=1G", "--from=first")
    heapcensus("check", live, "--max-peak=1G", f"--from={start}")


def test_logrotates_copies_are_parts_too(folder):
    oldest = without_its_end(part(folder / "plain", 1))
    (folder / "a.census.2.gz").write_bytes(gzip.compress(oldest.read_bytes()))
    without_its_end(part(folder / "a.census.1", 2))
    part(folder / "a.census.3", 2, profile="other")
    result = heapcensus("top", part(folder / "a.census", 3), "--at=first")
    assert "(frame 1 of 30)" in result.stdout and result.stderr == ""
