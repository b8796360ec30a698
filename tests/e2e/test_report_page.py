"""The report's page, in headless Chromium."""

import random
import statistics

import pytest
from ghc_harness import build
from harness import BUILT, ROOT, data, heapcensus_json, run
from planted import ESTIMATED, Census
from report_harness import report_opener  # noqa: F401
from report_harness import (
    assert_bands_equal_top,
    assert_sites_equal_top,
    heights,
    legend,
    names,
    top,
    write_hp,
)

Keys = pytest.importorskip("selenium.webdriver").Keys

pytestmark = pytest.mark.browser

SESSIONS = ROOT / "examples/haskell/Sessions.hs"
MARKUP = ["</script><!--", "<img src=x onerror=alert(1)>", "\"'><b>&amp;", "__proto__"]


def test_ghc_census_opens_on_the_leak_and_agrees_with_top(open_report, tmp_path):
    program = build(SESSIONS, "-prof", "-fprof-auto")
    profile, _ = program.run_command(tmp_path)
    page = open_report(profile, "--source", program.folder)

    suspect = heapcensus_json("leaks", profile, "--source", program.folder)["suspects"][
        0
    ]
    assert page.texts(".verdict") == ["Leak"]
    assert page.texts("#leaks [open] .name") == [suspect["name"]]
    assert page.texts("#leaks [open] ol li") == suspect["holders"]
    quoted = page.texts("#leaks [open] .site code")
    assert quoted and all(line in SESSIONS.read_text() for line in quoted)

    for key in ("site", "name", "kind", "module", "label", "id"):
        assert_bands_equal_top(page, profile, key)
    page.click("#heap .switcher button", "Objects")
    assert_bands_equal_top(page, profile, "kind", value="objects")
    assert_sites_equal_top(page, profile, "cost-centres", "allocated_bytes")
    assert_sites_equal_top(page, profile, "holders", "bytes", "--by", "holder")

    page.type("#bands input", suspect["name"])
    assert names(page) and "STACK" not in names(page)


def test_info_table_profile_regroups_by_provenance(open_report):
    profile = data("ghc-profiles/Cache-9.10-hi.eventlog")
    page = open_report(profile)
    assert {row["provenance"] for row in page.table("#bands")} == {"found", "missing"}
    assert page.texts(".legend .gauges .name") == [
        "Live bytes",
        "Block size",
        "Heap size",
    ]
    curves = len(heights(page, 0))
    page.click(".legend [data-key=heap_bytes]")
    assert len(heights(page, 0)) == curves + 1

    for key in ("type", "line", "module"):
        assert_bands_equal_top(page, profile, key)
    page.click("#bands .band .name", "Main")
    page.click("#bands .details button:last-child")
    (main,) = [row for row in top(profile, "--by", "module") if row["name"] == "Main"]
    assert sum(row["atPeak"] for row in page.table("#bands")) == main["bytes"]

    page.click("#heap .chip")
    page.choose("#heap [name=group]", "site")
    page.type("#bands input", "constr cache.hs:30")
    assert names(page) == legend(page) == ["I# (Cache.hs:30)"]


def test_cost_centre_log_zooms_and_has_a_flame_graph(open_report):
    profile = data("ghc-profiles/LazyMap-9.6-hc-p.eventlog")
    page = open_report(profile)
    assert_bands_equal_top(page, profile, "site")
    assert_sites_equal_top(page, profile, "heap", "bytes")

    page.drag(1.0, 2.0)
    start, end = page.chart("[chart.scales.x.min, chart.scales.x.max]")
    assert [start, end] == pytest.approx([1.0, 2.0], abs=0.02)
    assert_bands_equal_top(page, profile, "name", "--from", start, "--to", end)
    page.pointer_at(1.5).double_click().perform()
    assert_bands_equal_top(page, profile, "name")

    page.click("#series-heap .flame .name", "record")
    assert page.texts("#series-heap .flame .name") == ["all", "main", "batch", "record"]
    page.press(Keys.ESCAPE)
    assert "requests" in page.texts("#series-heap .flame .name")


def test_ticky_log_gives_each_counter_s_share(open_report):
    profile = data("ghc-profiles/LazyAcc-9.10-ticky.eventlog")
    page = open_report(profile)
    assert page.texts("nav a")[-3:] == ["Ticky counters", "Memory", "Job"]
    assert_sites_equal_top(page, profile, "ticky", "allocated_bytes")
    shares = page.texts("[data-column='own allocated_bytes'] .share")
    assert shares[0] == f"{top(profile)[0]['share']:.1%}"

    page.click("#series-ticky th button", "Entries")
    assert (
        names(page, "#series-ticky")[0] == top(profile, "--value", "entries")[0]["name"]
    )
    page.type("#series-ticky input", "wloop")
    assert names(page, "#series-ticky") == ["Main.$wloop{v r2vA} (fun)"]


def test_scheme_stacks_agree_with_top(open_report, tmp_path):
    (tmp_path / "main.scm").write_text(
        """(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))
(define (heavy) (+ 1 (fib 23)))
(define (light) (+ 1 (fib 22)))
(do ((round 0 (+ round 1))) ((= round 60)) (heavy) (light))"""
    )
    profile = tmp_path / "run.census"
    options = {"HEAPCENSUS": f"out={profile},sample=1ms"}
    run(BUILT / "examples/scheme/scheme", "main.scm", env=options, cwd=tmp_path)
    page = open_report(profile)
    assert_sites_equal_top(page, profile, "stacks", "samples")
    shown = page.table("#series-stacks")
    assert sorted((row["name"], row["inclusive samples"]) for row in shown) == sorted(
        (row["name"], row["total"]["samples"])
        for row in top(profile, "--series", "stacks")
    )

    page.type("#series-stacks input", "heavy")
    assert "heavy" in page.texts("#series-stacks .match .name")
    assert "light" in page.texts("#series-stacks .no-match .name")
    page.click("#series-stacks .match .name", "heavy")
    assert "light" not in page.texts("#series-stacks .flame .name")
    page.press(Keys.ARROW_DOWN)
    assert page.texts(".flame :focus .name") == ["fib"]


def test_holders_join_their_pieces_and_count_recursion_once(open_report, tmp_path):
    census = Census()
    root, cache, slot = (
        census.identity(name, kind="path") for name in ("_G", ".cache", "[*]")
    )
    stack, tree, node = (census.identity(name) for name in ("stack", "tree", "node"))
    rows = [
        (node, [root, cache, slot], 700, 7),
        (node, [root, slot], 200, 2),
        (node, [stack, tree, node, tree], 60, 1),
        (node, [stack, tree, node], 40, 1),
    ]
    census.frame("holders", 1, *rows, flags=ESTIMATED)
    page = open_report(census.save(tmp_path / "run.census"))
    table = page.table("#series-holders")
    assert {r["name"]: (r["own bytes"], r["inclusive bytes"]) for r in table} == {
        "_G": (0, 900),
        "_G.cache": (0, 700),
        "_G.cache[*]": (700, 700),
        "_G[*]": (200, 200),
        "stack": (0, 100),
        "tree": (60, 100),
        "node": (40, 100),
    }
    assert "Not exact: estimated" in page.texts("#series-holders .remark")[0]


def test_a_window_ranks_the_bands_again(open_report):
    page = open_report(data("awkward/spike.hp"))
    page.choose("[name=order]", "integral")
    assert "spike" not in legend(page)
    page.type("[name=from]", "49")
    page.type("[name=to]", "51")
    assert legend(page)[0] == names(page)[0] == "spike"
    assert page.find(".legend .caption b").get_attribute("data-value") == "35190"

    page.choose("[name=order]", "peak")
    assert legend(page)[0] == "spike"
    page.type("[name=to]", "49.5")
    assert "spike" not in names(page)
    page.type("[name=from]", "49.2")
    assert page.texts(".legend .caption") == ["There is no census in this window."]


def test_each_view_draws_the_right_heights(open_report, tmp_path):
    small = {f"small{i}": 10 for i in range(6)}
    frames = [{"a": 100, "b": 40, **small}, {"a": 300, "b": 40, **small}]
    page = open_report(write_hp(tmp_path, frames))
    page.choose("[name=count]", "5")
    assert legend(page)[-1] == "The rest (3)"
    stacked = [300, 340, 350, 360, 370, 400]
    for view, expected in {
        "Normalised": [edge / 400 for edge in stacked],
        "Stream": [edge - 200 for edge in stacked],
        "Lines": [300, 40, 10, 10, 10, 30],
        "Stacked": stacked,
    }.items():
        page.click("#heap .switcher button", view)
        assert heights(page, 1) == pytest.approx(expected)

    page.pointer_at(1.9, 320).perform()
    assert page.find("#heap .tooltip").text.split("\n")[:2] == ["b", "40 B, 10.0%"]

    page.click("[name=fixed]")
    ceiling = page.chart("chart.scales.y.max")
    page.click(".legend .name", "a")
    assert heights(page, 1)[-1] == 100 and page.chart("chart.scales.y.max") == ceiling
    page.type("[name=ceiling]", "2 KiB")
    assert page.chart("chart.scales.y.max") == 2048


def test_figures_and_orders_follow_their_definitions(open_report, tmp_path):
    histories = {
        "big": [9000] * 8,
        "jumpy": [10, 4000, 10, 4000, 4000, 10, 4000, 10],
        "rising": [100, 250, 300, 420, 500, 610, 700, 800],
        "Falling": [90, 80, 70, 65, 50, 40, 30, 20],
    }
    frames = [dict(zip(histories, sizes)) for sizes in zip(*histories.values())]
    page = open_report(write_hp(tmp_path, frames))
    for first in (0, 3):
        page.type("[name=from]", str(first + 1) if first else "")
        assert sorted(names(page)) == sorted(histories)
        for row in page.table("#bands"):
            sizes = histories[row["name"]][first:]
            times = range(len(sizes))
            varies = len(set(sizes)) > 1
            expected = {
                "peak": max(sizes),
                "integral": sum(sizes) - (sizes[0] + sizes[-1]) / 2,
                "deviation": statistics.pstdev(sizes),
                "growth": statistics.linear_regression(times, sizes).slope,
                "fit": statistics.correlation(times, sizes) ** 2 if varies else 0,
            }
            if row["shape"] == "growing" and not first:
                del expected["growth"]  # That of `leaks`, as another test shows.
            shown = {key: row[key] for key in expected}
            assert shown == pytest.approx(expected, rel=2e-4, abs=1e-3)

    page.click(".chip")
    for order, leader in {"deviation": "jumpy", "growth": "rising"}.items():
        page.choose("[name=order]", order)
        assert legend(page)[0] == names(page)[0] == leader
    page.choose("[name=order]", "name")
    assert legend(page) == names(page) == ["big", "Falling", "jumpy", "rising"]
    page.click("#bands th button", "Band")
    assert names(page)[0] == "rising"


def test_thinning_keeps_a_spike_that_the_total_hides(open_report, tmp_path):
    noise = random.Random(1)
    frames = [{"noisy": noise.randrange(5000, 9000)} for _ in range(5000)]
    frames[2500] = {"noisy": 100, "spike": 3000}
    profile = write_hp(tmp_path, frames)
    page = open_report(profile)
    assert "5,000 censuses are thinned" in page.find("#heap").text
    assert_bands_equal_top(page, profile, "site")
    page.type("[name=from]", "2490")
    page.type("[name=to]", "2510")
    assert {row["name"]: row["peak"] for row in page.table("#bands")}["spike"] == 3000
    page.click("#heap .switcher button", "Lines")
    assert 3000 in page.chart("chart.data.datasets[2].data.map((point) => point.y)")


def test_bands_kept_only_in_outline_still_rank_in_a_window(open_report, tmp_path):
    # Band `i` lives for one frame; there are too many for all to be in detail.
    frames = [
        {f"band{i}": 10000 - i for i in range(f, 6000, 1000)} for f in range(1000)
    ]
    page = open_report(write_hp(tmp_path, frames))
    assert "only an outline" in page.find("#heap").text
    assert "of 6,000 bands" in page.find("#bands").text
    page.type("[name=from]", "490")
    page.type("[name=to]", "510")
    page.type("#bands input", "d5500")
    assert page.texts("#bands [data-column=peak]") == ["≈ 4.39 KiB"]
    page.type("#bands input", "d5600")
    assert names(page) == []


def test_markup_in_names_stays_text(open_report, tmp_path):
    frames = [{name: 500000 * i for name in MARKUP} for i in range(1, 30)]
    page = open_report(write_hp(tmp_path, frames, job=MARKUP[1]), "--data")
    assert sorted(names(page)) == sorted(legend(page)) == sorted(MARKUP)
    assert page.texts("#leaks .name") and MARKUP[1] in page.texts("#job dd")
    page.click("#bands .band .name", MARKUP[1])
    page.click("#bands .details button")
    page.pointer_at(20, 5_000_000).perform()
    assert page.texts(".tooltip b") == [MARKUP[1]]
    assert page.texts("img") == []

    (tmp_path / "stacks.folded").write_text(f"{MARKUP[0]};{MARKUP[1]} 5\n")
    page = open_report(tmp_path / "stacks.folded")
    assert page.texts(".flame .name") == ["all", *MARKUP[:2]]
    assert page.texts("img") == []


def test_markers_stay_text_and_can_be_filtered(open_report):
    profile = data("awkward/block-order.eventlog")
    page = open_report(profile)
    markers = heapcensus_json("info", profile)["markers"]

    def marker_at(index):
        page.pointer_at(markers[index]["time"], 10).perform()
        return page.texts(".tooltip .marker")

    assert [marker_at(0), marker_at(1)] == [["first"], ["second </script> 木"]]
    page.type("[aria-label='Filter markers']", "</script>")
    assert [marker_at(0), marker_at(1)] == [[], ["second </script> 木"]]


def test_two_runs_show_their_difference(open_report):
    before = data("awkward/diff-before.eventlog")
    page = open_report(before, data("awkward/diff-after.eventlog"))
    assert "falls from 950 B to 150 B" in page.find(".headline").text
    page.choose("#changes select", "line")
    changes = [(r["name"], r["before"], r["after"]) for r in page.table("#changes")]
    assert changes == [("M.hs:3", 900, 100), ("M.hs:7", 50, 50)]
    for side, largest in {"Before": 900, "After": 100}.items():
        page.click("header button", side)
        assert page.table("#bands")[0]["peak"] == largest


def test_the_keyboard_reaches_the_theme_and_the_chart(open_report, tmp_path):
    page = open_report(write_hp(tmp_path, [{"a": 1}, {"a": 3}, {"a": 2}]))

    def tab_to(selector):
        for _ in range(40):
            page.press(Keys.TAB)
            if page.texts(f"{selector}:focus"):
                return
        pytest.fail(f"Tab does not reach {selector}")

    def colours():
        background = page.find("body").value_of_css_property("background-color")
        return {background, page.chart("chart.options.scales.x.ticks.color")}

    first_colours = colours()
    tab_to("#theme")
    page.press(Keys.ENTER)
    assert not colours() & first_colours
    tab_to("#heap canvas")
    page.press(Keys.END, Keys.ARROW_LEFT)
    assert page.find("#heap .tooltip").text == "3 B in all at 2.000 s"
    page.press(Keys.TAB, Keys.SPACE)
    assert page.texts(".legend :focus[aria-pressed=false] .name") == ["a"]


def test_a_profile_without_a_census_says_how_to_get_one(open_report, tmp_path):
    page = open_report(write_hp(tmp_path, []))
    assert page.texts("nav a") == ["Verdict", "Job"]
    assert page.texts(".verdict") == ["Too few frames to judge"]
    assert page.texts("#verdict .remark")
