"""heapcensus diff, between runs and within one."""

import re

import pytest
from harness import data, heapcensus, heapcensus_json
from planted import NO_MAP, Census, figures, shop

CHANGE = "name", "line", "before", "after"


def diff_of_heaps(tmp_path, before, after, *flags):
    """Each heap is a list of (bytes, provenance)."""
    paths = []
    for heap in before, after:
        census = Census(first_address=0x1000 + 0x128 * len(paths))
        rows = [(census.identity(**fields), size, 1) for size, fields in heap]
        census.frame("heap", 1, *rows)
        paths.append(census.save(tmp_path / f"{len(paths)}.census"))
    return heapcensus_json("diff", *paths, *flags)


def site(name, line, file="M.hs"):
    return dict(name=name, file=file, line=line)


def addresses(*pairs):
    return [(size, dict(address=address, lookup=NO_MAP)) for address, size in pairs]


def test_matches_by_source_though_addresses_and_tables_differ():
    pair = [data(f"awkward/diff-{side}.eventlog") for side in ("before", "after")]
    result = heapcensus_json("diff", *pair)
    assert figures(result, "file", "line", "before", "after", "change") == [
        ("M.hs", 3, 900, 100, -800),
        ("M.hs", 7, 50, 50, 0),
    ]
    assert result["change"] == -800
    lines = heapcensus("diff", *pair).stdout.splitlines()
    assert lines[-2].split() == "-800 B 900 B 100 B M.go M.hs:3 THUNK".split()


def test_lists_what_came_and_went(tmp_path):
    before = [(900, site("go", 3)), (50, site("go", 7))]
    after = [(50, site("go", 7)), (400, site("go", 11))]
    assert figures(diff_of_heaps(tmp_path, before, after), *CHANGE) == [
        ("go", 3, 900, 0),
        ("go", 11, 0, 400),
        ("go", 7, 50, 50),
    ]


@pytest.mark.parametrize("key", ["site", "line"])
def test_follows_lines_that_an_edit_moved(tmp_path, key):
    before = [(900, site("load", 3, "/a/M.hs")), (50, site("save", 7, "/a/M.hs"))]
    after = [(100, site("load", 7, "/b/M.hs")), (50, site("save", 11, "/b/M.hs"))]
    result = diff_of_heaps(tmp_path, before, after, "--by", key)
    assert figures(result, "line", "former_line", "change") == [
        (7, 3, -800),
        (11, 7, 0),
    ]


def test_keeps_files_of_one_name_apart(tmp_path):
    before = [(10, site("go", 3, "a/M.hs")), (20, site("go", 3, "b/M.hs"))]
    after = [(15, site("go", 3, "a/M.hs")), (20, site("go", 3, "b/M.hs"))]
    result = diff_of_heaps(tmp_path, before, after)
    assert figures(result, "file", "change") == [("a/M.hs", 5), ("b/M.hs", 0)]


@pytest.mark.parametrize("shift", [0, 0x7000])
def test_matches_bare_addresses_of_one_build_wherever_it_is_loaded(tmp_path, shift):
    before = addresses((0x4010, 100), (0x4020, 200), (0x5030, 300))
    after = addresses((0x4010 + shift, 100), (0x4020 + shift, 250), (0x5030 + shift, 1))
    result = diff_of_heaps(tmp_path, before, after)
    assert figures(result, "before", "after") == [(300, 1), (200, 250), (100, 100)]


def test_pools_bare_addresses_of_different_builds(tmp_path):
    before = addresses((0x4010, 100), (0x4020, 200), (0x4030, 300))
    after = addresses((0x4030, 100), (0x4048, 200), (0x4058, 340))
    result = diff_of_heaps(tmp_path, before, after)
    assert figures(result, "name", "change") == [("(no name)", 40)]


def test_ignores_the_serial_numbers_of_cost_centre_stacks(tmp_path):
    before, after = [(5, dict(name="(12)go/main"))], [(8, dict(name="(40)go/main"))]
    result = diff_of_heaps(tmp_path, before, after)
    assert figures(result, "name", "change") == [("go/main", 3)]


@pytest.mark.parametrize(
    "flags, times, change",
    [
        ("", (1, 3), 900),
        ("--from 1 --to peak", (1, 2), 3300),
        ("--from 1.9 --to 2.9", (2, 3), -2400),
        ("--from open --to sale", (1, 3), 900),
        ("--from sale#2 --to sale#2", (2, 3), -2400),
    ],
)
def test_compares_two_times_of_one_run(tmp_path, flags, times, change):
    result = heapcensus_json("diff", shop(tmp_path / "a.census"), *flags.split())
    assert (result["before"]["time"], result["after"]["time"]) == times
    assert result["change"] == sum(row["change"] for row in result["rows"]) == change


@pytest.mark.parametrize("log", ["StepUp-9.10-hi", "StepUp-9.0-hT"])
def test_markers_between_two_frames_show_what_happened_there(log):
    """The program loads 90,001 entries: a Bin, a Tip and an Int each."""
    markers = "--from", "load begins", "--to", "load ends"
    result = heapcensus_json("diff", data(f"ghc-profiles/{log}.eventlog"), *markers)
    assert result["change"] == pytest.approx(90001 * (40 + 24 + 16), rel=0.01)


def test_warns_when_both_times_are_one_frame(tmp_path):
    result = heapcensus("diff", shop(tmp_path / "a.census"), "--from=1.9", "--to=2.1")
    assert "same frame" in result.stderr


def test_refuses_runs_with_nothing_in_common(tmp_path):
    (tmp_path / "b.folded").write_text("main;go 3\n")
    result = heapcensus(
        "diff", shop(tmp_path / "a.census"), tmp_path / "b.folded", status=2
    )
    assert "b.folded: no series 'heap'" in result.stderr


@pytest.mark.parametrize("piped", [False, True])
def test_one_folded_file_with_two_counts_is_before_and_after(piped):
    path = data("cases/two-counts.folded")
    source, options = ("-", {"input": path.read_text()}) if piped else (path, {})
    result = heapcensus_json("diff", source, **options)
    assert figures(result, "name", "before", "after") == [
        ("render", 50, 400),
        ("price", 200, 50),
    ]
    assert 'class="difference"' in heapcensus("report", source, **options).stdout


def test_fractions_are_shown_as_written_whatever_the_other_files_scale(tmp_path):
    path = data("cases/seconds.folded")
    assert re.search(r"\n *1\.35 +57\.4% .* parse\n", heapcensus("top", path).stdout)
    exported = heapcensus("export", path, "--format", "folded").stdout
    assert sorted(exported.splitlines()) == sorted(path.read_text().splitlines())
    (tmp_path / "whole").write_text("app;load;parse 2\n")
    text = heapcensus("diff", path, tmp_path / "whole").stdout
    assert re.search(r"\+0\.65 +1\.35 +2 +parse\n", text)
