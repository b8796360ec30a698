"""What the tests of the report's page share: one browser, and ways to read it."""

import atexit
import functools
from collections import Counter

import pytest
from harness import heapcensus, heapcensus_json, need_program


@functools.cache
def chromium():
    need_program("chromium")
    need_program("chromedriver")
    browser = pytest.importorskip("browser").Browser()
    atexit.register(browser.driver.quit)
    return browser


@pytest.fixture(name="open_report")
def report_opener(tmp_path):
    """Every test also checks for console messages and network requests."""
    browser = chromium()

    def open_page(*arguments, status=0):
        page = tmp_path / "page.html"
        browser.stderr = heapcensus(
            "report", *arguments, "-o", page, status=status
        ).stderr
        browser.open(page)
        return browser

    browser.complaints()
    yield open_page
    assert browser.complaints() == []


def write_hp(folder, frames, job="test"):
    """Frame `i` is at `i + 1` seconds."""
    lines = [f'JOB "{job}"', 'DATE "today"', 'SAMPLE_UNIT "seconds"']
    lines += ['VALUE_UNIT "bytes"']
    for time, bands in enumerate(frames, 1):
        lines += [f"BEGIN_SAMPLE {time}.0"]
        lines += [f"{name}\t{size}" for name, size in bands.items()]
        lines += [f"END_SAMPLE {time}.0"]
    (folder / "run.hp").write_text("\n".join(lines) + "\n")
    return folder / "run.hp"


def whole_table(page, section):
    while page.texts(f"{section} [data-key=more]"):
        page.click(f"{section} [data-key=more]")
    return page.table(section)


def names(page, section="#bands"):
    return [row["name"] for row in page.table(section)]


def legend(page):
    return page.texts(".legend .bands .name")


def top(profile, *flags):
    return heapcensus_json("top", profile, *flags)["rows"]


def label(row, key):
    """What the page calls a row of `top --by KEY`."""
    place = f"{row['file']}:{row['line']}" if "line" in row else row.get("file")
    if key == "site" and place:
        return f"{row['name']} ({place})"
    return row["id"] if key == "id" else row["name"]


def assert_bands_equal_top(page, profile, key, *flags, value="bytes"):
    page.choose("#heap [name=group]", key)
    shown = {r["name"]: r["atPeak"] for r in whole_table(page, "#bands") if r["atPeak"]}
    rows = top(profile, "--by", key, "--value", value, *flags)
    assert shown and shown == {
        label(row, key): row[value] for row in rows if row[value]
    }


def assert_sites_equal_top(page, profile, series, value, *flags):
    table = whole_table(page, f"#series-{series}")
    shown = Counter((r["name"], r[f"own {value}"]) for r in table if r[f"own {value}"])
    rows = top(profile, "--series", series, *flags)
    assert shown and shown == Counter((r["name"], r[value]) for r in rows if r[value])


def heights(page, column, section="#heap"):
    """The upper edge of each curve of the chart."""
    return page.chart(
        f"chart.data.datasets.map((s) => s.data.at({column}).y)", section
    )[section == "#heap" :]
