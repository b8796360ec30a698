"""Censuses in which a test chooses every number, for tests of the command."""

from harness import BUILT, run

FOUND, MISSING, NO_MAP = range(3)
LEVEL, DELTA, CUMULATIVE = range(3)
ESTIMATED, INCOMPLETE = 1, 2
MIB = 1 << 20

HEAP_VALUES = ["bytes", "bytes", LEVEL, "objects", "count", LEVEL]
SERIES = {
    "heap": ["i", *HEAP_VALUES],
    "holders": ["ip", *HEAP_VALUES],
    "stacks": ["p", "samples", "count", DELTA],
    "ticky": ["i", "entries", "count", DELTA, "allocated_bytes", "bytes", DELTA],
    "cost-centres": [
        *["p", "allocated_bytes", "bytes", CUMULATIVE],
        *["ticks", "count", CUMULATIVE],
    ],
    "gc": ["", "live_bytes", "bytes", LEVEL],
    "allocations": ["p", "allocated_bytes", "bytes", DELTA, "objects", "count", DELTA],
    "process": [
        *["", "resident_bytes", "bytes", LEVEL],
        *["live_bytes", "bytes", LEVEL, "other_bytes", "bytes", LEVEL],
    ],
    "threads": ["ii", "threads", "count", LEVEL, "bytes", "bytes", LEVEL],
    "waste": ["ip", "bytes", "bytes", LEVEL, "used_bytes", "bytes", LEVEL],
}


def nanoseconds(seconds):
    return round(seconds * 1e9)


class Census:
    def __init__(self, first_address=0x1000):
        self.lines = []
        self.declared = set()
        self.next_address = first_address

    def identity(self, name=None, lookup=FOUND, address=None, **fields):
        if address is None:
            address = self.next_address
            self.next_address += 0x10
        pairs = {"name": name, **fields} if name else fields
        words = [word for pair in pairs.items() for word in pair]
        self.lines.append(["identity", address, lookup, *words])
        return address

    def series(self, name, shape):
        self.declared.add(name)
        self.lines.append(["series", name, *shape])

    def frame(self, series, seconds, *rows, flags=0, live=None):
        """A row is its keys and then its values; a path is a list."""
        if series not in self.declared:
            self.series(series, SERIES[series])
        self.lines.append(["begin", series, nanoseconds(seconds), flags])
        for row in rows:
            words = [",".join(map(str, w)) if isinstance(w, list) else w for w in row]
            self.lines.append(["row", *words])
        if live is not None:
            self.lines.append(["live", live])
        self.lines.append(["end"])

    def marker(self, seconds, text):
        self.lines.append(["marker", nanoseconds(seconds), text])

    def note(self, key, text):
        self.lines.append(["note", key, text])

    def save(self, path):
        script = "".join("\t".join(map(str, line)) + "\n" for line in self.lines)
        run(BUILT / "tests/command/plant", path, input=script)
        return path


def shop(path):
    """A heap of three frames, 1,300, 4,600 and 2,200 bytes, with two markers."""
    census = Census()
    census.note("job", "./shop --all")
    census.note("runtime", "GHC 9.10.3")
    cart = dict(module="Cart", file="Cart.hs", line=12, label="add")
    thunk = census.identity("Cart.add", kind="THUNK", type="Int", **cart)
    item = census.identity("Item", kind="CONSTR", type="Item", **cart)
    page = census.identity("Page", kind="CONSTR", module="Web", file="Web.hs", line=7)
    array = census.identity("ARR_WORDS", MISSING, kind="ARR_WORDS")
    census.marker(0.9, "open")
    census.frame("heap", 1, (thunk, 100, 5), (page, 1200, 30))
    census.frame(
        "heap", 2, (thunk, 3000, 150), (item, 600, 25), (page, 800, 20), (array, 200, 1)
    )
    census.frame("gc", 2, (4600,))
    census.marker(2.1, "sale")
    census.marker(2.9, "sale")
    census.frame("heap", 3, (thunk, 2000, 100), (array, 200, 1))
    return census.save(path)


def growing(path, *holders, seconds=range(1, 31), **notes):
    """A level heap of 8 MiB, in which each holder gains 1 MiB a second."""
    census = Census()
    for key, text in notes.items():
        census.note(key, text)
    root = census.identity("_G", kind="path")
    table = census.identity("Table")
    links = [census.identity(f".{name}", kind="path") for name in ("fixed", *holders)]
    items = [table] + [census.identity(f"Item of {name}") for name in holders]
    for second in seconds:
        sizes = [8 * MIB] + [second * MIB] * len(holders)
        census.frame("heap", second, *zip(items, sizes, [n // 64 for n in sizes]))
        rows = zip(items, links, sizes)
        census.frame(
            "holders", second, *((i, [root, link], n, n // 64) for i, link, n in rows)
        )
    return census.save(path)


def without_its_end(path):
    """As a killed run leaves it."""
    path.write_bytes(path.read_bytes()[:-1])
    return path


def figures(result, *keys):
    """The rows of `top --json` or `diff --json`, as tuples."""
    return [tuple(row.get(key) for key in keys) for row in result["rows"]]
