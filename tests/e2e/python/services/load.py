"""What the services share: a steady load, and a large table that is innocent.

A leaking service says `# holder: NAME`, and `# guilty` on the lines to blame.
"""

import time

CATALOG = {f"sku-{n}": (n, f"item number {n}", n * 0.25) for n in range(30000)}


def requests(count=6000, seconds=2.0):
    began = time.monotonic()
    for number in range(count):
        yield number
        if number % 50 == 0:
            time.sleep(max(0, began + seconds * number / count - time.monotonic()))


def render(number):
    rows = [CATALOG[f"sku-{(number * 7 + n) % 30000}"] for n in range(12)]
    return "\n".join(f"{name}: {price:.2f}" for _, name, price in rows)
