"""The series beside the heap, in top, diff, info and the exports."""

import re

import pytest
from harness import heapcensus, heapcensus_json, need_program, rows, run
from planted import CUMULATIVE, LEVEL, Census, figures

BYTES = ["bytes", "bytes", LEVEL]


def plant(path, factor=1):
    census = Census()
    census.note("job", 'odd "name\\')
    census.note("memory_limit_bytes", 9000)
    cell = census.identity("Env.byUser", role="cell", file="Env.hs", line=21)
    other = census.identity("timers", role="variable")
    login = census.identity("login", file="Handlers.hs", line=40)
    touch = census.identity("touch", file="Handlers.hs", line=55)
    thread = census.identity("delivery", kind="blocked", file="Main.hs", line=8)
    census.series("shared", ["pp", *BYTES])
    census.series("writes", ["ii", "added_bytes", "bytes", CUMULATIVE])
    census.series("origins", ["ip", *BYTES])
    census.series("threads", ["i", *BYTES, "threads", "count", LEVEL])
    size = 100 * factor
    census.frame("heap", 1, (login, size, 1), (census.identity('"\\\udcff'), 1, 1))
    census.frame("gc", 1, (size,))
    census.frame("holders", 1, (login, [cell], size, 1))
    census.frame("shared", 1, ([other], [cell], size))
    census.frame("writes", 1, (cell, login, size), (cell, touch, 1))
    census.frame("origins", 1, (login, [cell], size))
    census.frame("threads", 1, (thread, size, 4))
    census.frame("waste", 1, (login, [cell], size, 1))
    census.frame("allocations", 1, ([touch, login], size, 1))
    census.frame("process", 1, (10 * size, size, 9 * size))
    return census.save(path)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("series")
    return plant(folder / "before.census"), plant(folder / "after.census", 3)


@pytest.mark.parametrize(
    "series, name, value",
    [
        ("shared", "timers", "bytes"),
        ("writes", "login (Handlers.hs:40) to Env.byUser (Env.hs:21)", "added_bytes"),
        ("origins", "login", "bytes"),
        ("threads", "delivery", "bytes"),
        ("waste", "login", "bytes"),
        ("allocations", "login", "allocated_bytes"),
    ],
)
def test_each_series_has_a_first_row_that_tells(runs, series, name, value):
    flags = "--series", series
    top = heapcensus_json("top", runs[0], *flags)
    assert figures(top, "name", value)[0] == (name, 100)
    assert name in heapcensus("top", runs[0], *flags).stdout
    changes = heapcensus_json("diff", *runs, *flags)
    assert figures(changes, "name", "change")[0] == (name, 200)
    folded = heapcensus("export", runs[0], "-f", "folded", *flags).stdout
    assert re.search(rf"{name.split()[0]}.* 100\n", folded)


def test_a_row_of_writes_has_the_writers_line(runs):
    assert sorted(row["keys"][1]["line"] for row in rows(runs[0], "writes")) == [40, 55]


def test_top_and_info_show_the_parts_of_the_process(runs):
    text = heapcensus("top", runs[0], "--series=process").stdout
    assert "1,000 B resident" in text.replace("1000", "1,000")
    assert re.search(r"900 B +other_bytes", text)
    peak = heapcensus_json("info", runs[0])["resident"]["peak"]
    assert (peak["resident_bytes"], peak["live_bytes"]) == (1000, 100)
    assert "Resident memory" in heapcensus("info", runs[0]).stdout


def test_diff_compares_the_resident_size_and_the_waste(runs):
    totals = heapcensus_json("diff", *runs)["totals"]
    assert {name: each["change"] for name, each in totals.items()} == dict(
        resident_bytes=2000, live_bytes=200, other_bytes=1800, waste_bytes=200
    )
    for flags in [], ["--series=process"]:
        text = heapcensus("diff", *runs, *flags).stdout
        assert re.search(r"\+200 B +100 B +300 B +live_bytes", text)


def test_promtool_accepts_the_metrics(runs, tmp_path):
    heapcensus("export", runs[0], "-o", tmp_path / "a.prom")
    text = (tmp_path / "a.prom").read_text()
    result = run(need_program("promtool"), "check", "metrics", input=text)
    assert result.stdout + result.stderr == ""
    samples = dict(re.findall(r"(?m)^heapcensus_(.*) (\d+)$", text))
    own = 'profile="before.census"'
    assert samples[f"resident_bytes{{{own}}}"] == "1000"
    assert samples[f'resident_part_bytes{{{own},part="other_bytes"}}'] == "900"
    assert samples[f"memory_limit_bytes{{{own}}}"] == "9000"
    assert samples[f'holder_top_bytes{{{own},name="Env.byUser (Env.hs:21)"}}'] == "100"


def test_lines_come_from_sampled_allocations_where_there_are_any(runs):
    assert "--by line" in heapcensus("top", runs[0]).stdout
    result = heapcensus_json("top", runs[0], "--by=line")
    assert (result["series"], result["rows"][0]["name"]) == (
        "origins",
        "Handlers.hs:40",
    )
