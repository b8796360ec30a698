"""`export --format folded` and `--format pprof`; the real pprof reads the latter."""

import re

import pytest
from harness import data, heapcensus, need_program, rows, run
from planted import Census

STACKS = "main;parse;<token> 70\nmain;parse 20\nmain;walk;walk;walk 10\n"

HEAP = """JOB "job"
DATE "today"
SAMPLE_UNIT "seconds"
VALUE_UNIT "bytes"
BEGIN_SAMPLE 1.0
A\t300
semi;colon\x1b[2J\t50
END_SAMPLE 1.0
BEGIN_SAMPLE 2.0
A\t100
END_SAMPLE 2.0
"""


def folded(text, *flags):
    result = heapcensus("export", "-", "--format", "folded", *flags, input=text)
    return sorted(result.stdout.splitlines())


@pytest.fixture
def pprof(tmp_path):
    """Exports a profile, and gives what pprof prints for it."""
    go = need_program("go")

    def show(profile, *flags):
        if isinstance(profile, str):
            (tmp_path / "input").write_text(profile)
            profile = tmp_path / "input"
        heapcensus("export", profile, "--format", "pprof", "-o", tmp_path / "out.pb.gz")
        everything = ["-nodefraction=0", "-nodecount=0"]
        return run(
            *(go, "tool", "pprof", *everything, *flags, tmp_path / "out.pb.gz"),
            env={"HOME": tmp_path},
        ).stdout

    return show


def top_table(text):
    """pprof's flat and cumulative figures, by name."""
    lines = re.findall(r"(?m)^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*)$", text)
    return {name: (int(flat), int(total)) for flat, total, name in lines}


def test_folded_stacks_come_back_as_they_went_in():
    assert folded(STACKS) == sorted(STACKS.splitlines())


def test_folded_heap_is_the_peak_with_names_that_cannot_split_a_line():
    assert folded(HEAP) == ["A 300", r"semi\x3bcolon\x1b[2J 50"]
    assert folded(HEAP, "--at", "last") == ["A 100"]


def test_folded_frames_carry_their_lines():
    profile = data("awkward/ipe-len-exact.eventlog")
    text = heapcensus("export", profile, "--format", "folded").stdout
    assert sorted(re.findall(r"\((.*)\) (\d+)\n", text)) == [
        ("M.hs:3", "100"),
        ("M.hs:7", "50"),
    ]


def test_pprof_shows_self_and_total_samples(pprof):
    text = pprof(STACKS, "-top")
    assert "of 100 total" in text
    assert top_table(text) == {
        "main": (0, 100),
        "parse": (20, 90),
        "<token>": (70, 70),
        "walk": (10, 10),
    }


def test_pprof_shows_a_heap_at_its_peak_with_no_control_character(pprof):
    assert top_table(pprof(HEAP, "-top")) == {
        "A": (300, 300),
        r"semi;colon\x1b[2J": (50, 50),
    }


def test_pprof_shows_names_and_lines(pprof):
    profile = data("awkward/ipe-len-exact.eventlog")
    name = {row["line"]: row["name"] for row in rows(profile, "heap")}
    assert top_table(pprof(profile, "-top", "-lines")) == {
        f"{name[3]} M.hs:3": (100, 100),
        f"{name[7]} M.hs:7": (50, 50),
    }


def test_pprof_reads_a_profile_larger_than_one_chunk(pprof):
    stacks = "".join(f"main;f{n};g{n * 7919} {n}\n" for n in range(1, 5001))
    table = top_table(pprof(stacks, "-top"))
    assert table["main"] == (0, 5000 * 5001 // 2)
    assert len(table) == 10001


@pytest.mark.parametrize(
    "series, flag, expected",
    [
        ("allocations", "-alloc_space", 900),
        ("allocations", "-alloc_objects", 9),
        ("heap", "-inuse_space", 500),
        ("heap", "-inuse_objects", 5),
        ("heap", "-sample_index=bytes", 500),
        ("stacks", "-sample_index=cpu", 60),
    ],
)
def test_pprof_finds_the_sample_types_that_it_expects(
    pprof, tmp_path, series, flag, expected
):
    census = Census()
    census.note("sample_period_ns", 20)
    go = census.identity("go")
    rows_of = {"allocations": ([go], 900, 9), "heap": (go, 500, 5), "stacks": ([go], 3)}
    census.frame(series, 1, rows_of[series])
    text = pprof(census.save(tmp_path / "a.census"), "-top", flag)
    assert top_table(text) == {"go": (expected, expected)}
