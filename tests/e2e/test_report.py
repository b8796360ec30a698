"""The `report` command, without a browser."""

import gzip

from harness import heapcensus, shared


def test_a_page_is_the_same_from_a_compressed_pipe(tmp_path):
    profile = shared("awkward/spike.hp")
    heapcensus("report", profile, "-o", tmp_path / "page.html")
    piped = heapcensus(
        "report", "-", input=gzip.compress(profile.read_bytes()), text=False
    )
    named = piped.stdout.replace(b"standard input", bytes(profile))
    assert named == (tmp_path / "page.html").read_bytes()


def test_a_page_carries_the_chart_library_s_licence():
    page = heapcensus("report", shared("awkward/spike.hp")).stdout
    assert "Chart.js Contributors" in page
    assert "Permission is hereby granted" in page


def test_damage_is_in_the_status_and_on_the_page():
    profile = shared("awkward/spliced-real.eventlog")
    result = heapcensus("report", profile, status=3)
    (warning,) = result.stderr.splitlines()
    assert warning.split(f"{profile}: ")[1] in result.stdout


def test_a_failure_leaves_the_earlier_page(tmp_path):
    page, stacks = tmp_path / "page.html", tmp_path / "stacks.folded"
    page.write_text("earlier")
    stacks.write_text("main;work 3\n")
    heap = shared("awkward/spike.hp")
    for operands, cause in [
        ([tmp_path / "absent"], "absent"),
        ([heap, stacks], "no series"),
        (["-", "-"], "standard input"),
    ]:
        assert cause in heapcensus("report", *operands, "-o", page, status=2).stderr
    assert page.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == [page, stacks]
