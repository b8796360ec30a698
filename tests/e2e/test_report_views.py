"""Moving about in the report's page: the address, windows, searches and legends."""

import pytest
from harness import data, heapcensus_json
from planted import MIB, MISSING, Census, growing, without_its_end
from report_harness import report_opener  # noqa: F401
from report_harness import (
    assert_sites_equal_top,
    heights,
    legend,
    names,
    whole_table,
    write_hp,
)

pytestmark = pytest.mark.browser

READ_VIEW = """
const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
return [
  all("input, select", (node) => node.type === "checkbox" ? node.checked : node.value),
  all("[aria-pressed], th", (node) => node.ariaPressed ?? node.ariaSort),
  all("tr.row, .chip, .flame button", (node) => node.textContent),
  all("details", (node) => node.open),
  all("canvas:not(details:not([open]) *)",
      (node) => Chart.getChart(node)?.data.datasets.map((set) => set.data)),
];
"""


def shifting_holders(path):
    """`early` holds all at the peak, and `late` all at the end."""
    census = Census()
    item, root = census.identity("Item"), census.identity("_G", kind="path")
    early, late = (census.identity(name, kind="path") for name in (".early", ".late"))
    first, second = census.identity("first"), census.identity("second")
    for time in range(1, 11):
        holder, size = (early, 9000 - time) if time <= 5 else (late, 100 * time)
        census.frame("heap", time, (item, size, 1))
        census.frame("holders", time, (item, [root, holder], size, 1))
        stack = [first] if time <= 5 else [first, second]
        census.frame("allocations", time, (stack, 1000 * time, time))
        census.frame("cost-centres", time, ([first], 50 * time * time, time))
    census.marker(7, "evening")
    return census.save(path)


def test_the_address_and_the_history_keep_every_view(open_report, tmp_path):
    runs = [growing(tmp_path / f"{name}.census", "a", "b") for name in ("old", "new")]
    page = open_report(*runs)
    steps = [
        lambda: page.click("header button", "After"),
        lambda: page.drag(5, 20),
        lambda: page.choose("#heap [name=group]", "id"),
        lambda: page.type("#bands input", "Item"),
        lambda: page.click("#heap .switcher button", "Lines"),
        lambda: page.click(".legend .bands button"),
        lambda: page.click("#bands th button", "Band"),
        lambda: page.click("#leaks summary .rate"),
        lambda: page.click("#series-holders .flame .name", "_G.a"),
    ]
    views = [page.script(READ_VIEW)]
    for number, step in enumerate(steps):
        step()
        views.append(page.script(READ_VIEW))
        assert views[-1] != views[-2], number
    address = page.script("return location.hash")

    for view in reversed(views[:-1]):
        page.go(-1)
        assert page.script(READ_VIEW) == view
    page.go(len(steps))
    assert page.script(READ_VIEW) == views[-1]

    page.open(tmp_path / "page.html", address)
    assert page.script(READ_VIEW) == views[-1]
    assert page.is_in_sight("#series-holders h2")


def test_an_address_that_does_not_fit_gives_the_usual_view(open_report, tmp_path):
    page = open_report(shifting_holders(tmp_path / "run.census"))
    usual = page.script(READ_VIEW)
    keys = "tab group measure style order count only sort at holders.zoom"
    for value in ("__proto__", "9999", "-1"):
        address = "&".join(f"{key}={value}" for key in keys.split())
        page.open(tmp_path / "page.html", f"#{address}")
        assert page.script(READ_VIEW) == usual


def test_a_comparison_has_the_command_s_warnings(open_report, tmp_path):
    before = growing(tmp_path / "before.census", runtime="Lua 5.4")
    killed = without_its_end(growing(tmp_path / "after.census", runtime="Guile 3"))
    damaged = growing(tmp_path / "damaged.census")
    contents = bytearray(damaged.read_bytes())
    contents[len(contents) // 2] ^= 0xFF
    damaged.write_bytes(contents)
    for after, status in [(killed, 0), (damaged, 3)]:
        page = open_report(before, after, status=status)
        warning = page.stderr.splitlines()[0].split(f"{after}: ")[1]
        assert warning in page.find(".side:last-child .warnings").text
        assert page.is_in_sight(".side:last-child .warnings")
        assert page.texts(".side:first-child .warnings") == []
    page = open_report(before, killed)
    assert "the runtimes differ (Lua 5.4 and Guile 3)" in page.find("#summary").text


def test_a_window_applies_to_every_series(open_report, tmp_path):
    profile = shifting_holders(tmp_path / "run.census")
    page = open_report(profile)
    assert names(page, "#series-holders") == ["_G", "_G.early"]
    page.drag(6.5, 8.5)
    assert names(page, "#series-holders") == ["_G", "_G.late"]
    assert page.texts("#series-holders .flame .name") == [
        "all",
        "_G",
        "_G.late",
        "Item",
    ]
    assert "8.000 s" in page.texts("#series-holders .remark")[0]
    window = ["--from", "6.5", "--to", "8.5"]
    assert_sites_equal_top(page, profile, "holders", "bytes", *window)
    for series, total in {"allocations": 15000, "cost-centres": 50 * (64 - 36)}.items():
        assert_sites_equal_top(page, profile, series, "allocated_bytes", *window)
        assert page.table(f"#series-{series}")[0]["own allocated_bytes"] == total

    page.type("[name=from]", "8.2")
    assert "None of its frames is in this window" in page.find("#series-holders").text
    assert names(page, "#series-holders") == []


def test_many_frames_of_holders_keep_their_peak_and_their_sums(open_report, tmp_path):
    census = Census()
    item, holder = census.identity("Item"), census.identity("cache")
    for time in range(1, 3001):
        census.frame("holders", time, (item, [holder], 999 if time == 1700 else 5, 1))
        census.frame("allocations", time, ([holder], 10, 1))
    page = open_report(census.save(tmp_path / "run.census"))
    assert page.table("#series-holders")[0]["own bytes"] == 999
    assert page.table("#series-allocations")[0]["own allocated_bytes"] == 30000
    page.type("[name=to]", "1600")
    assert page.table("#series-holders")[0]["own bytes"] == 5
    assert "only in groups of 3" in page.find("#series-allocations").text


def test_each_name_in_a_finding_leads_to_its_rows(open_report, tmp_path):
    page = open_report(growing(tmp_path / "run.census", "cache"))
    for search, section, rows in [
        ("#bands input", "#bands", ["Item of cache"]),
        ("#series-holders input", "#series-holders", ["_G.cache"]),
    ]:
        page.type(search, page.texts("#leaks .name")[0])
        assert names(page, section) == rows
        page.type(search, "")

    for index, name in enumerate(page.texts("#leaks a")):
        page.centre(
            page.driver.find_elements("css selector", "#leaks a")[index]
        ).click()
        if name == "Item of cache":
            assert names(page) == legend(page) == [name]
            assert page.is_in_sight("#heap h2")
        else:
            assert "_G.cache" in names(page, "#series-holders")
            assert page.is_in_sight("#series-holders h2")
        page.go(-1)
    assert index >= 2


def test_a_suspect_s_chart_has_all_that_it_holds_and_no_more(open_report, tmp_path):
    census = Census()
    root, cache, other = (
        census.identity(name, kind="path") for name in ("_G", ".cache", ".other")
    )
    kinds = [census.identity(f"Kind{i}") for i in range(12)]
    for time in range(1, 31):
        held = [(kind, [root, cache], time * MIB, time * 99) for kind in kinds]
        census.frame("holders", time, *held, (kinds[0], [root, other], 50 * MIB, 1))
        census.frame("heap", time, *((kind, *rest) for kind, _, *rest in held))
    page = open_report(census.save(tmp_path / "run.census"))
    assert heights(page, -1, "#leaks")[-1] == 12 * 30 * MIB
    assert page.texts("#leaks .keys > span")[-1] == "The rest (4)"
    page.type("#bands input", page.texts("#leaks .name")[0])
    assert len(names(page)) == 12


def test_each_holder_has_the_figure_of_its_boxes(open_report, tmp_path):
    census = Census()
    stack, other, tree, node = map(census.identity, ("stack", "other", "tree", "node"))
    rows = [
        (node, [stack, tree], 500, 1),
        (node, [stack, node], 70, 1),
        (tree, [other, tree, node], 30, 1),
    ]
    census.frame("holders", 1, *rows)
    page = open_report(census.save(tmp_path / "run.census"))
    boxes = page.script(
        "return [...document.querySelectorAll('.flame .link')]"
        ".map((box) => [box.firstChild.textContent, Number(box.dataset.value)])"
    )
    table = {r["name"]: r["inclusive bytes"] for r in page.table("#series-holders")}
    assert table == {"stack": 570, "tree": 530, "node": 100, "other": 30}
    assert table == {name: sum(n for box, n in boxes if box == name) for name in table}
    assert "530 B" in page.find(".flame [title^='tree']").get_attribute("title")
    page.type("#series-holders input", "node")
    assert page.texts(".flame + .remark") == ["Matches: 100 B, 16.7%"]


def test_a_finding_and_its_band_have_the_command_s_rate(open_report, tmp_path):
    # A leak that starts late: a line through all of it would be far less steep.
    sizes = [MIB + max(0, time - 25) * MIB + time % 3 * 999 for time in range(60)]
    profile = write_hp(tmp_path, [{"late": size, "level": MIB} for size in sizes])
    (suspect,) = heapcensus_json("leaks", profile)["suspects"]
    page = open_report(profile)
    assert page.table("#bands")[0]["growth"] == suspect["bytes_per_second"]
    assert page.texts("#leaks .rate") == page.texts("[data-column=growth]")[:1]
    headings = {title.lower() for title in page.texts("#bands th")}
    assert set(page.texts("[name=order] option")) - headings == {"name"}


def test_a_window_that_is_none_gets_a_message(open_report, tmp_path):
    page = open_report(shifting_holders(tmp_path / "run.census"))

    def message_after(bound, text):
        page.type(f"[name={bound}]", text)
        return page.find(".window [role=alert]").text

    assert "“soon” is not a time" in message_after("from", "soon")
    assert page.is_in_sight(".window [role=alert]")
    assert "from 1.000 s to 10.000 s" in message_after("from", "99")
    assert message_after("from", "evening") == ""
    assert "must come after the start" in message_after("to", "3")
    assert page.chart("[chart.scales.x.min, chart.scales.x.max]") == [7, 10]
    assert message_after("to", "8500ms") == ""
    assert page.chart("[chart.scales.x.min, chart.scales.x.max]") == [7, 8.5]

    page.click("[name=fixed]")
    page.type("[name=ceiling]", "lots")
    assert "“lots” is not a size" in page.find(".axis [role=alert]").text


def test_the_legend_keeps_names_and_the_rest_in_sight(open_report, tmp_path):
    census = Census()
    file = "packages/server/src/" + "Deeply/Nested/" * 6 + "Handlers.hs"
    bands = [census.identity(f"handle{i}", file=file, line=i + 1) for i in range(60)]
    for time in (1, 2):
        census.frame("heap", time, *((band, 9000 - band, 1) for band in bands))
        census.frame("gc", time, (1000,))
    page = open_report(census.save(tmp_path / "run.census"))
    for count in ("15", "50"):
        page.choose("[name=count]", count)
        page.centre(page.find(".legend"))
        assert page.texts(".legend .what")[0] == "handle0"
        assert page.is_in_sight(".legend .what")
        assert page.is_in_sight(".legend [data-key=rest] .what")


def test_what_has_no_name_says_why_and_what_to_do(open_report, tmp_path):
    runs = []
    for first_address in (0x1000, 0x77777):
        census = Census(first_address)
        bands = [census.identity(lookup=MISSING) for _ in range(3)]
        named = census.identity("Order", module="Shop")
        census.frame("heap", 1, *((band, 90, 1) for band in (*bands, named)), live=999)
        runs.append(census.save(tmp_path / f"{first_address}.census"))
    page = open_report(*runs)
    assert "(no name)" in names(page, "#changes")
    assert "(no name): These have only addresses" in page.find("#changes").text
    assert "--exe PROGRAM" in page.find("#changes").text
    page.click("header button", "After")
    assert "--exe PROGRAM" in page.find("#heap").text
    page.choose("#heap [name=group]", "module")
    for explanation in ("(no module): The profile has no", "(unattributed): The"):
        assert explanation in page.find("#heap").text


def test_a_hidden_band_shows_in_its_own_chart(open_report, tmp_path):
    page = open_report(write_hp(tmp_path, [{"a": 30, "b": 10}] * 2))
    page.click(".legend .name", "a")
    page.click("#bands .band .name", "a")
    page.click("#bands .details button")
    assert heights(page, 0) == [30]


def test_the_normalised_tooltip_has_the_share_that_is_drawn(open_report, tmp_path):
    page = open_report(write_hp(tmp_path, [{"a": 60, "b": 30, "c": 10}] * 3))
    page.click("#heap .switcher button", "Normalised")
    page.click(".legend .name", "a")
    page.pointer_at(2, 0.5).perform()
    assert heights(page, 1) == [0.75, 1]
    assert "75.0% of the chart, 30.0% of the heap" in page.find("#heap .tooltip").text


def test_two_runs_share_a_y_axis_that_fits_the_window(open_report, tmp_path):
    runs = []
    for name, sizes in {"old": [10, 10, 10, 4000], "new": [20, 20, 20, 500]}.items():
        (tmp_path / name).mkdir()
        runs.append(write_hp(tmp_path / name, [{"a": size} for size in sizes]))
    page = open_report(*runs)
    reach = page.chart("chart.scales.y.max", "#summary")
    assert 4000 <= reach < 4400
    for side in ("Before", "After"):
        page.click("header button", side)
        assert page.chart("chart.scales.y.max") == reach
    page.click("header button", "Difference")
    page.type("[name=to]", "3")
    assert 20 <= page.chart("chart.scales.y.max", "#summary") < 25


def test_two_counts_are_a_before_and_an_after(open_report):
    page = open_report(data("cases/two-counts.folded"))
    changes = {r["name"]: (r["before"], r["after"]) for r in page.table("#changes")}
    assert (changes["price"], changes["render"]) == ((200, 50), (50, 400))
    for side, price in {"Before": 200, "After": 50}.items():
        page.click("header button", side)
        (row,) = [
            r for r in whole_table(page, "#series-stacks") if r["name"] == "price"
        ]
        assert row == {
            "name": "price",
            "own samples": price,
            "inclusive samples": price,
        }


def test_fractional_counts_are_shown_as_they_were_written(open_report):
    page = open_report(data("cases/seconds.folded"))
    assert names(page, "#series-stacks")[0] == "parse"
    assert page.texts("[data-column='own samples']")[0].startswith("1.35 ")
