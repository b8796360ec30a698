"""heapcensus export as JSON lines and CSV, and what is safe in every format."""

import csv
import gzip
import io
import os
import resource
import subprocess

import pytest
from harness import HEAPCENSUS, heapcensus, rows
from planted import INCOMPLETE, LEVEL, Census, growing, shop

FORMATS = ["jsonl", "csv", "census", "hp", "eventlog", "pprof", "folded", "prometheus"]


@pytest.fixture
def profile(tmp_path):
    return shop(tmp_path / "shop.census")


def sheet(path, *flags):
    text = heapcensus("export", path, "--format", "csv", *flags).stdout
    return list(csv.DictReader(io.StringIO(text)))


def test_a_row_has_its_provenance_and_values(profile):
    assert rows(profile)[0] == {
        **dict(series="heap", frame=0, time=1, id="0x1000", name="Cart.add"),
        **dict(kind="THUNK", type="Int", label="add", module="Cart"),
        **dict(file="Cart.hs", line=12, bytes=100, objects=5),
    }
    assert rows(profile, "gc") == [
        dict(series="gc", frame=0, time=2, id="gc", name="gc", live_bytes=4600)
    ]


def test_csv_says_what_json_says(profile):
    cells = [{k: v for k, v in row.items() if v} for row in sheet(profile)]
    assert cells == [{k: str(v) for k, v in row.items()} for row in rows(profile)]


def test_exports_one_series_in_a_window(profile):
    selected = sheet(profile, "--series=heap", "--from=2", "--to=2")
    assert sorted(int(row["bytes"]) for row in selected) == [200, 600, 800, 3000]
    assert "live_bytes" not in selected[0]


def test_rows_carry_stacks_and_flags(tmp_path):
    census = Census()
    stack = [census.identity("main"), census.identity("go")]
    census.frame("stacks", 1, (stack, 3), flags=INCOMPLETE)
    path = census.save(tmp_path / "a.census")
    (row,), (cells,) = rows(path), sheet(path)
    assert (row["stack"], row["flags"]) == (["main", "go"], ["incomplete"])
    assert (cells["stack"], cells["flags"]) == ("main;go", "incomplete")


def test_a_profile_cannot_shadow_our_keys(tmp_path):
    census = Census()
    census.series("own", ["ii", "time", "count", LEVEL, "size", "bytes", LEVEL])
    first = census.identity("a", series="x", size="y", line="many")
    census.frame("own", 1, (first, census.identity("b"), 7, 8))
    (row,) = rows(census.save(tmp_path / "a.census"))
    assert [row[key] for key in ("series", "time", "value_time", "size")] == [
        "own",
        1,
        7,
        8,
    ]
    assert [key["name"] for key in row["keys"]] == ["a", "b"]
    assert "line" not in row


def test_no_cell_is_a_formula(tmp_path):
    census = Census()
    census.series("=series", ["ip", "+value", "count", LEVEL])
    evil = census.identity("=cmd|' /C calc'!A0", file="@x", kind='-1,"=2', type="\r=3")
    census.frame("=series", 1, (evil, [evil], 1))
    (row,) = sheet(census.save(tmp_path / "a.census"))
    assert row["name"] == "'=cmd|' /C calc'!A0"
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in [*row, *row.values()])


def test_the_extension_can_name_the_format(profile, tmp_path):
    heapcensus("export", profile, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().startswith("series,frame,time,")
    assert "needs --format" in heapcensus("export", profile, status=2).stderr


def test_refuses_a_flag_that_the_format_would_ignore(profile):
    result = heapcensus("export", profile, "-f", "csv", "--at", "last", status=2)
    assert "--at does not apply" in result.stderr


def test_never_overwrites_its_input(profile, tmp_path):
    original = profile.read_bytes()
    (tmp_path / "soft").symlink_to(profile)
    os.link(profile, tmp_path / "hard")
    for name in profile.name, "soft", "hard":
        result = heapcensus(
            "export", profile, "-f", "csv", "-o", tmp_path / name, status=2
        )
        assert "also the input" in result.stderr
    with profile.open("rb") as stdin:
        heapcensus("export", "-", "-f", "csv", "-o", profile, stdin=stdin, status=2)
    with profile.open("ab") as stdout:
        command = [HEAPCENSUS, "export", profile, "-f", "csv"]
        assert subprocess.run(command, stdout=stdout).returncode == 2
    assert profile.read_bytes() == original


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_failed_write_leaves_the_old_file_and_no_other(
    profile, tmp_path, format_name
):
    out = tmp_path / "out"
    heapcensus("export", profile, "-f", format_name, "-o", out)
    old = out.read_bytes()
    result = heapcensus(
        *["export", profile, "-f", format_name, "-o", out],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16)),
        status=2,
    )
    assert "out: cannot write: File too large" in result.stderr
    assert out.read_bytes() == old
    assert set(tmp_path.iterdir()) == {profile, out}


def write(kind, profile, *flags, **options):
    command = ["report"] if kind == "report" else ["export", "-f", kind]
    return heapcensus(*command, profile, *flags, **options)


@pytest.mark.parametrize("kind", [*FORMATS, "report"])
def test_replaces_only_a_file_of_the_kind_that_it_writes(profile, tmp_path, kind):
    others = {
        "main.lua": b"limit = 10\n",
        "index.html": b"<!doctype html><title>Mine</title>",
        "data.csv": b"name,size\n",
        "old.census.gz": gzip.compress(profile.read_bytes()),
    }
    for other in {"census", "pprof", "folded", "report"} - {kind}:
        others[other] = write(other, profile, text=False).stdout
    for name, contents in others.items():
        (tmp_path / name).write_bytes(contents)
        result = write(kind, profile, "-o", tmp_path / name, status=2)
        assert "holds something other than" in result.stderr
        assert (tmp_path / name).read_bytes() == contents
    for _ in range(2):
        write(kind, profile, "-o", tmp_path / "ours")


@pytest.mark.parametrize("kind", ["census", "hp", "eventlog", "pprof", "report"])
def test_the_arguments_of_an_older_profile_stay_out_unless_asked_for(tmp_path, kind):
    def written(notes, *flags):
        path = growing(tmp_path / f"{len(notes)}{len(flags)}.census", **notes)
        output = write(kind, path, *flags, text=False).stdout
        return gzip.decompress(output) if kind == "pprof" else output

    older = {"job": "./server --password=hunter2"}
    assert b"./server" in written(older) and b"hunter2" not in written(older)
    assert b"hunter2" in written(older, "--data")
    assert b"server.lua" in written({"job": "lua server.lua", "pid": 7})


def test_a_refused_export_leaves_no_file(profile, tmp_path):
    heapcensus("export", profile, "--series=none", "-o", tmp_path / "out.csv", status=2)
    heapcensus("export", profile, "-o", tmp_path / "absent/out.csv", status=2)
    assert list(tmp_path.iterdir()) == [profile]


def test_writes_through_a_link_and_keeps_the_mode(profile, tmp_path):
    target, link = tmp_path / "target", tmp_path / "link.csv"
    target.touch(mode=0o600)
    link.symlink_to(target)
    heapcensus("export", profile, "-o", link)
    assert link.is_symlink() and target.read_text().startswith("series,")
    assert target.stat().st_mode & 0o777 == 0o600
