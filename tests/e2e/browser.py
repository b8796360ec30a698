"""Headless Chromium, for pages that are opened from files."""

import json
import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = [
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]

READ_TABLE = """
return [...document.querySelectorAll(arguments[0] + " tr.row")].map((row) =>
  Object.fromEntries([...row.cells].map((cell) => [
    cell.dataset.column,
    cell.dataset.value ? Number(cell.dataset.value)
      : (cell.querySelector(".name") ?? cell).textContent])));
"""

IS_IN_SIGHT = """
const node = arguments[0], {left, right, top, bottom} = node.getBoundingClientRect();
const isAt = (x, y) => node.contains(document.elementFromPoint(x, y));
return node.scrollWidth <= Math.ceil(right - left)
  && isAt(left + 3, top + 3) && isAt(right - 3, bottom - 3);
"""


class Browser:
    def __init__(self, width=1280, height=720):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS:
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        logs = {"browser": "ALL", "performance": "ALL"}
        options.set_capability("goog:loggingPrefs", logs)
        service = Service(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)
        screen = {"width": width, "height": height, "deviceScaleFactor": 1}
        self.driver.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride", {**screen, "mobile": False}
        )

    def open(self, page, fragment=""):
        """Gives the seconds from the start of loading until the page was drawn."""
        # Otherwise the time would include discarding the page before.
        self.driver.get("about:blank")
        self.driver.get(Path(page).resolve().as_uri() + fragment)
        marks = "return performance.getEntriesByName('ready').map((m) => m.startTime)"
        wait = WebDriverWait(self.driver, 30, poll_frequency=0.05)
        return wait.until(lambda _: self.script(marks))[0] / 1000

    def complaints(self):
        """Console messages, and requests for anything but a page, since last asked."""
        found = [entry["message"] for entry in self.driver.get_log("browser")]
        for entry in self.driver.get_log("performance"):
            event = json.loads(entry["message"])["message"]
            if event["method"] != "Network.requestWillBeSent":
                continue
            request = event["params"]
            url = request["request"]["url"]
            from_a_page = request["documentURL"].startswith("file:")
            if (
                from_a_page
                and url != request["documentURL"].split("#")[0]
                and url != "data:,"
            ):
                found.append(f"requested {url}")
        return found

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        source = "return [...document.querySelectorAll(arguments[0])]"
        return self.script(source + ".map((node) => node.textContent)", selector)

    def centre(self, node):
        """Scrolls a node clear of the page's fixed header."""
        self.script("arguments[0].scrollIntoView({block: 'center'})", node)
        return node

    def click(self, selector, text=None):
        """Clicks the first match, or the one that shows `text`."""
        index = 0 if text is None else self.texts(selector).index(text)
        self.centre(self.driver.find_elements(By.CSS_SELECTOR, selector)[index]).click()

    def choose(self, selector, value):
        Select(self.centre(self.find(selector))).select_by_value(value)

    def type(self, selector, text):
        replace = (Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE)
        self.find(selector).send_keys(*replace, text, Keys.ENTER)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def table(self, section):
        """The rows on show: each figure exactly, and each other cell's text."""
        return self.script(READ_TABLE, section)

    def chart(self, expression, section="#heap"):
        """Evaluates JavaScript in which `chart` is a section's Chart.js object."""
        return self.script(
            f"const chart = Chart.getChart(arguments[0]); return {expression}",
            self.find(f"{section} canvas"),
        )

    def pointer_at(self, seconds, value=0, section="#heap"):
        """Actions that start by moving the pointer to a point of the chart."""
        canvas = self.centre(self.find(f"{section} canvas"))
        x = f"chart.scales.x.getPixelForValue({seconds}) - chart.width / 2"
        y = f"chart.scales.y.getPixelForValue({value}) - chart.height / 2"
        offset = map(round, self.chart(f"[{x}, {y}]", section))
        actions = ActionChains(self.driver, duration=0)
        return actions.move_to_element_with_offset(canvas, *offset)

    def drag(self, start, end, section="#heap"):
        self.pointer_at(start, 0, section).click_and_hold().perform()
        self.pointer_at(end, 0, section).release().perform()

    def is_in_sight(self, selector):
        """Whether all of the first match is on the screen, uncovered and uncut."""
        return self.script(IS_IN_SIGHT, self.find(selector))

    def go(self, steps):
        """Moves through the history, as Back and Forward do."""
        self.driver.execute_async_script(
            "addEventListener('popstate', () => arguments[1](), {once: true});"
            "history.go(arguments[0])",
            steps,
        )
