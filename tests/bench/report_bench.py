"""The report of a very large profile.

many_bands writes two censuses of 5,000 frames, one of 20,000 bands and one of 100.
Every band has its own name and provenance, and changes at random in every frame, so
that nothing packs well. Memory is the peak resident size of `heapcensus report`.
"Ready" is the time from the start of loading in headless Chromium until the chart and
the tables have been drawn: the median of nine loads of each page, taken in turn.
"""

import statistics
import sys

from measure import HEAPCENSUS, ROOT, built, cost, report, scratch

sys.path.append(str(ROOT / "tests/e2e"))
from browser import Browser  # noqa: E402

FRAMES = 5000
FEW, MANY = 100, 20000
LOADS = 9


def write_page(bands):
    folder = scratch("report")
    census, page = folder / f"{bands}.census", folder / f"{bands}.html"
    cost(built("//tests/bench/report:many_bands"), census, bands, FRAMES)
    try:
        return page, cost(HEAPCENSUS, "report", census, "-o", page)
    finally:
        census.unlink()


def check_table(browser):
    assert f"of {MANY:,} bands" in browser.find("#bands [role=status]").text
    browser.type("#bands input", f"handleRequest{MANY - 1}")
    assert len(browser.table("#bands")) == 1
    assert browser.complaints() == []


def main():
    small, _ = write_page(FEW)
    large, writing = write_page(MANY)
    title = f"report of {MANY:,} bands by {FRAMES:,} frames"
    report(f"{title}: size", large.stat().st_size / 1e6, at_most=15, unit="MB")
    report(
        f"{title}: memory to write",
        writing.peak_bytes / 1e6,
        at_most=500,
        unit="MB",
        detail=f"in {writing.cpu:.1f} s",
    )
    browser = Browser()
    try:
        loads = [(browser.open(small), browser.open(large)) for _ in range(LOADS)]
        check_table(browser)
    finally:
        browser.driver.quit()
    few, many = (statistics.median(times) for times in zip(*loads))
    report(
        f"{title}: ready, over {FEW} bands",
        many / few,
        at_most=3,
        detail=f"{many * 1000:.0f} ms and {few * 1000:.0f} ms",
    )


if __name__ == "__main__":
    main()
