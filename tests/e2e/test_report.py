"""The `report` command, without a browser."""

import gzip
import json
import re

from harness import data, heapcensus, heapcensus_json
from planted import Census


def data_blocks(*profiles):
    page = heapcensus("report", *profiles).stdout
    blocks = re.findall(r'<script type="application/json".*?>(.*?)</script>', page)
    return [json.loads(block) for block in blocks]


def test_every_grouping_of_a_difference_adds_up_to_that_of_diff():
    profiles = [data(f"ghc-profiles/Cache-{v}-hi.eventlog") for v in ("9.6", "9.10")]
    *_, difference = data_blocks(*profiles)
    changes = {
        sum(after[0] - before[0] for _, before, after in grouping["changes"])
        for grouping in difference["groupings"]
    }
    assert changes == {heapcensus_json("diff", *profiles)["change"]}


def test_a_page_is_the_same_from_a_compressed_pipe(tmp_path):
    profile = data("awkward/spike.hp")
    heapcensus("report", profile, "-o", tmp_path / "page.html")
    piped = heapcensus(
        "report", "-", input=gzip.compress(profile.read_bytes()), text=False
    )
    named = piped.stdout.replace(b"standard input", bytes(profile))
    assert named == (tmp_path / "page.html").read_bytes()


def test_a_page_carries_the_chart_library_s_licence():
    page = heapcensus("report", data("awkward/spike.hp")).stdout
    assert "Chart.js Contributors" in page
    assert "Permission is hereby granted" in page


def test_damage_is_in_the_status_and_on_the_page():
    profile = data("awkward/spliced-real.eventlog")
    result = heapcensus("report", profile, status=3)
    (warning,) = result.stderr.splitlines()
    assert warning.split(f"{profile}: ")[1] in result.stdout


def test_a_failure_leaves_the_earlier_page(tmp_path):
    page, stacks = tmp_path / "page.html", tmp_path / "stacks.folded"
    stacks.write_text("main;work 3\n")
    heap = data("awkward/spike.hp")
    heapcensus("report", heap, "-o", page)
    earlier = page.read_text()
    for operands, cause in [
        ([tmp_path / "absent"], "absent"),
        ([heap, stacks], "no series"),
        (["-", "-"], "standard input"),
    ]:
        assert cause in heapcensus("report", *operands, "-o", page, status=2).stderr
    assert page.read_text() == earlier
    assert sorted(tmp_path.iterdir()) == [page, stacks]


def test_many_markers_are_thinned_evenly(tmp_path):
    census = Census()
    for time in range(10000):
        census.marker(time, f"tick {time}")
    (run,) = data_blocks(census.save(tmp_path / "run.census"))
    assert run["markers"]["count"] == 10000
    assert [item["time"] for item in run["markers"]["items"]] == [*range(0, 10000, 4)]
