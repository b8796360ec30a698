"""What the report's page says first: the verdict, the resident size, the findings."""

import pytest
from harness import data, heapcensus_json
from planted import MIB, Census, growing, without_its_end
from report_harness import report_opener  # noqa: F401
from report_harness import heights, names

Keys = pytest.importorskip("selenium.webdriver").Keys

pytestmark = pytest.mark.browser

SOURCE = """data Env = Env
  { byUser :: IORef [Session] }
handle env = modifyIORef (byUser env) (session :)
"""


def service(folder):
    """`Env.byUser` gains 2 MiB a second, from line 3; `Env.slow` a quarter of that."""
    (folder / "Env.hs").write_text(SOURCE)
    census = Census()
    census.note("memory_limit_bytes", 150 * MIB)
    user = dict(origin="user", file="Env.hs")
    root = census.identity("server", role="thread")
    fast = census.identity("Env.byUser", role="field", line=2, **user)
    slow = census.identity("Env.slow", role="field")
    session = census.identity("Session", line=3, **user)
    entry = census.identity("Entry")
    waiting = census.identity("blocked on an MVar")
    pinned = census.identity("pinned blocks", kind="waste", label="pinned-blocks")
    handle = census.identity("handle", line=3, **user)
    for time in range(1, 31):
        sizes = [(session, 2 * time * MIB, 99 * time), (entry, time * MIB // 2, time)]
        live = sum(size for _, size, _ in sizes)
        census.frame("heap", time, *sizes)
        chains = zip(sizes, ([root, fast], [root, slow]))
        census.frame("holders", time, *((i, path, *n) for (i, *n), path in chains))
        census.frame("process", time, (live + 40 * MIB, live, 40 * MIB))
        census.frame("threads", time, (root, waiting, 3, 3000))
        census.frame("waste", time, (pinned, [root, slow], 30 * MIB, MIB))
        census.frame("allocations", time, ([root, handle], 5 * MIB, 9))
    return census.save(folder / "run.census")


def test_the_first_screen_leads_from_the_verdict_to_the_line(open_report, tmp_path):
    arguments = [service(tmp_path), "--source", tmp_path]
    page = open_report(*arguments)
    assert page.texts("#verdict .verdict, .certainty") == ["Leak", "certain"]
    assert page.texts("#leaks [open] .name") == ["Env.byUser"]
    assert page.texts("#leaks [open] .rate") == ["+2.00 MiB/s"]
    assert page.texts("#leaks [open] ol li") == ["server", "Env.byUser (Env.hs:2)"]
    lines = SOURCE.splitlines()
    assert page.texts("#leaks [open] .site b") == ["Env.hs:3", "Env.hs:2"]
    assert page.texts("#leaks [open] .site code") == [lines[2], lines[1].strip()]
    for selector in (".verdict", "#resident canvas", "#leaks ol", "#leaks .site code"):
        assert page.is_in_sight(selector), selector
    assert page.script("return document.documentElement.scrollWidth <= innerWidth")

    rates = [
        s["bytes_per_second"] for s in heapcensus_json("leaks", *arguments)["suspects"]
    ]
    shown = page.driver.find_elements("css selector", "#leaks .rate")
    assert [float(node.get_attribute("data-value")) for node in shown] == rates

    page.find("#leaks .card:last-child summary").send_keys(Keys.ENTER)
    assert page.texts("#leaks [open] .name") == ["Env.byUser", "Env.slow"]
    assert heights(page, -1, "#leaks .card:last-child") == [15 * MIB]


def test_the_resident_size_is_drawn_in_parts_under_its_limit(open_report, tmp_path):
    page = open_report(service(tmp_path))
    assert [(r["name"], r["last"]) for r in page.table("#resident")] == [
        ("not accounted for", 40 * MIB),
        ("live heap", 75 * MIB),
        ("total", 115 * MIB),
    ]
    assert heights(page, -1, "#resident") == [75 * MIB, 115 * MIB, 150 * MIB]
    page.pointer_at(10, MIB, "#resident").perform()
    assert "live heap: 25.0 MiB" in page.find("#resident .tooltip").text
    page.drag(10, 20, "#resident")
    assert page.chart("chart.scales.x.max") == pytest.approx(20, abs=0.1)


def test_waste_threads_and_allocations_have_their_places(open_report, tmp_path):
    page = open_report(service(tmp_path))
    assert page.texts("#findings-waste .size") == ["30.0 MiB"]
    assert "Env.slow" in page.texts("#findings-waste ol li")
    (waste,) = page.table("#series-waste")
    assert (waste["name"], waste["own bytes"]) == ("pinned blocks", 30 * MIB)
    (threads,) = page.table("#series-threads")
    assert (threads["name"], threads["own threads"]) == ("server", 3)
    assert "blocked on an MVar" in page.find("#series-threads .row").text
    assert page.texts("#series-allocations .flame .name") == ["all", "server", "handle"]
    assert page.table("#series-allocations")[0]["own allocated_bytes"] == 150 * MIB
    for title in ("Limit", "Waste", "Threads", "Allocations"):
        page.click("nav a", title)
        assert page.is_in_sight(f"section[aria-label='{title}'] h2")


def test_a_peak_is_a_finding_of_a_healthy_run(open_report):
    page = open_report(data("cases/plateau-then-empty.hp"))
    assert page.find(".verdict").get_attribute("data-verdict") == "no-leak"
    assert page.texts("#findings-peak .size") == ["100 MiB"]
    page.click("#findings-peak .chain a")
    assert names(page) == ["THUNK"]


def test_a_doubt_and_what_was_missed_come_with_the_verdict(open_report, tmp_path):
    missed = {"missed.heap.hook": "The program took the hook."}
    page = open_report(without_its_end(growing(tmp_path / "run.census", **missed)))
    assert page.texts(".certainty") == ["not certain"]
    for words in ("The program took the hook.", "the file stops early"):
        assert words in page.find("#verdict").text


def test_an_ignored_suspect_is_set_aside(open_report, tmp_path):
    profile = growing(tmp_path / "run.census", "known", "new")
    assert open_report(profile, "--ignore", "_G.known").texts("#leaks .name") == [
        "_G.new"
    ]


@pytest.mark.parametrize("named", [1, 2, 3])
def test_a_run_s_processes_share_a_page_worst_first(open_report, tmp_path, named):
    jobs = {"driver": [], "worker": ["queue"], "helper": []}
    files = [
        growing(tmp_path / f"{job}.census", *held, run="r", profile=job, job=job, pid=7)
        for job, held in jobs.items()
    ]
    growing(
        tmp_path / "other.census", "cache", run="s", profile="x", job="other", pid=8
    )
    page = open_report(*files[:named])
    table = page.table("#processes")
    assert [row["process"].split()[0] for row in table] == [
        "worker",
        "driver",
        "helper",
    ]
    assert page.texts("#leaks .name") == [table[0]["name"]] == ["_G.queue"]
    page.click("#processes a", "driver (7)")
    assert page.texts("#verdict .verdict") == ["No leak"]
    assert page.find("header select").get_attribute("value") == "2"
    page.go(-1)
    assert page.texts("#verdict .verdict") == ["Leak"]
    if named == 1:
        assert open_report(files[0], "--alone").texts("#processes") == []


def test_a_long_path_gives_way_to_its_file_and_line(open_report, tmp_path):
    census = Census()
    file = "/home/ada/projects/shop/server/src/Handlers.hs"
    order = census.identity("Order", file=file, line=11)
    for time in range(1, 31):
        census.frame("heap", time, (order, time * MIB, time))
    page = open_report(census.save(tmp_path / "run.census"))
    assert page.texts("#leaks .site b") == ["…/src/Handlers.hs:11"]
    assert page.find("#leaks .site b").get_attribute("title") == f"{file}:11"
    page.click("#leaks .name a")
    assert names(page) == [f"Order ({file}:11)"]
    assert page.texts("#leaks [open]")
