"""Whether the report's first screen gives each leaking service's holder and line.

Each service is run once, and its page is opened at 1280 by 720 with no click. The
page must show the labelled holder and, first, a labelled line; its figures must be
those of `leaks`; and each name in the finding must lead to rows with one click.
"""

import json
import subprocess
from collections import Counter

import services_bench as services
from measure import HEAPCENSUS, report

import ghc_truth  # isort: skip
from browser import Browser  # isort: skip

CARD = "#leaks [open]"


def shown_suspect(page):
    """As much of `leaks --json` as a reader sees."""
    name = page.texts(f"{CARD} .name")[0] if page.is_in_sight(f"{CARD} .name") else ""
    sites = []
    for place in page.texts(f"{CARD} .site b")[:1]:
        file, line = place.rsplit(":", 1)
        if page.is_in_sight(f"{CARD} .site b"):
            sites.append({"role": "first", "file": file, "line": int(line)})
    return {"name": name, "sites": sites}


def links_lead_to_rows(page):
    for index in range(len(page.texts(f"{CARD} a"))):
        page.centre(
            page.driver.find_elements("css selector", f"{CARD} a")[index]
        ).click()
        section = page.script("return document.activeElement.id")
        if not page.table("#bands" if section == "heap" else f"#{section}"):
            return False
        page.go(-1)
    return True


def judge(page, truth):
    services.build(truth)
    profile = services.FOLDER / f"{truth.name}-page.census"
    line = [HEAPCENSUS, "run", "--json", "-o", profile, services.executable(truth)]
    findings = json.loads(
        subprocess.check_output([*line, *truth.arguments], stderr=subprocess.DEVNULL)
    )
    html = profile.with_suffix(".html")
    subprocess.run([HEAPCENSUS, "report", profile, "-o", html], check=True)
    page.open(html)
    if not findings["suspects"]:
        return {"holder": False}
    shown = shown_suspect(page)
    rate = float(page.find(f"{CARD} .rate").get_attribute("data-value"))
    figures = [rate, page.table("#resident")[-1]["peak"]]
    peak = findings["resident"]["peak"]["resident_bytes"]
    return {
        "holder": ghc_truth.names_holder(truth, shown),
        "line": ghc_truth.blames_guilty_line(truth, shown),
        "figures": figures == [findings["suspects"][0]["bytes_per_second"], peak],
        "links": links_lead_to_rows(page),
    }


def main():
    truths = [truth for truth in ghc_truth.services() if truth.verdict == "leak"]
    page, right = Browser(), Counter()
    try:
        for truth in truths:
            answers = judge(page, truth)
            right.update(what for what in answers if answers[what])
            if not all(answers.values()):
                print(f"  {truth.name}: {answers}", flush=True)
    finally:
        page.driver.quit()
    for what in ("holder", "line", "figures", "links"):
        report(
            f"leaking services whose page has the right {what}",
            100 * right[what] / len(truths),
            at_least=100,
            unit="%",
            detail=f"{right[what]} of {len(truths)}",
        )


if __name__ == "__main__":
    main()
