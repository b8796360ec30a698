"""Real and awkward profiles give the figures that other readers found."""

import csv
import re
from collections import Counter

import pytest
from harness import SHARED_DATA, data, heapcensus, heapcensus_json, shared
from import_harness import AB, read


def expected_profiles():
    with open(data("ghc-profiles/EXPECTED.tsv"), newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def files(pattern):
    paths = [pytest.param(p, id=p.name) for p in sorted(SHARED_DATA.glob(pattern))]
    absent = pytest.mark.skip(f"other people's test files are not in {SHARED_DATA}")
    return pytest.mark.parametrize("path", paths or [pytest.param(None, marks=absent)])


@pytest.mark.parametrize("expected", expected_profiles(), ids=lambda row: row["file"])
def test_profile_gives_its_expected_figures(expected):
    reading = read(data("ghc-profiles") / expected["file"])
    totals = [sum(sizes) for sizes in reading.sizes()]
    bands = {row["id"] for row in reading.series("heap")}
    assert [len(totals), len(bands), max(totals, default=0), sum(totals)] == [
        int(expected[key]) for key in ("frames", "bands", "peak_bytes", "sum_bytes")
    ]
    assert ("killed" in reading.warnings) == ("killed" in expected["file"])
    if totals and "killed" not in expected["file"]:
        assert reading.warnings == ""


class Reference:
    """What ghc-events printed for a log."""

    def __init__(self, log):
        self.text = log.with_suffix(".eventlog.reference").read_text()

    def find(self, pattern):
        return re.findall(rf"^(\d+): (?:cap \d+: )?{pattern}$", self.text, re.M)

    def cost_centres(self):
        found = self.find(r"cost centre (\d+) (\S+) in (\S+) at (.*?)(?: CAF)?")
        return {number: facts for _, number, *facts in found}

    def stack(self, numbers):
        centres = self.cost_centres()
        return tuple(
            f"{module}.CAF" if label == "CAF" else label
            for label, module, _ in map(centres.get, numbers.split(", ")[::-1])
        )

    def heap(self):
        frames = []
        pattern = r"start heap prof sample \d+(?: at time (\d+))?"
        pattern += r"|heap prof sample 0, residency (\d+), (label|cost centre stack)"
        for time, own_time, size, form, band in self.find(f"(?:{pattern} ?(.*))"):
            if not size:
                frames.append((int(own_time or time), Counter()))
            elif form == "label":
                frames[-1][1][band] += int(size)
            else:
                frames[-1][1][self.stack(band) if band else ("MAIN",)] += int(size)
        return [(time, dict(bands)) for time, bands in frames if bands]


def nanoseconds(row):
    return round(row["time"] * 10**9)


@files("ghc-events/*.eventlog")
def test_log_gives_the_samples_of_its_reference(path):
    reference, reading = Reference(path), read(path)
    assert reference.heap() == [
        (
            nanoseconds(frame[0]),
            {tuple(r.get("stack", "")) or r["name"]: r["bytes"] for r in frame},
        )
        for frame in reading.frames()
    ]
    ticks = reference.find(r"cap no \d+, prof sample \d+, cost centre stack ?(.*)")
    assert [
        (int(time), reference.stack(stack) if stack else ("MAIN",), 1)
        for time, stack in ticks
    ] == [
        (nanoseconds(row), tuple(row["stack"]), row["samples"])
        for row in reading.series("stacks")
    ]
    counts = r"ticky counter sample (\d+): entry count: (\d+), (\d+) allocs, (\d+) \w+"
    assert [(f"counter:{n}", *map(int, v)) for _, n, *v in reference.find(counts)] == [
        (row["id"], row["entries"], row["allocated_bytes"], row["closure_bytes"])
        for row in reading.series("ticky")
    ]


@files("ghc-events/*.eventlog")
def test_log_gives_the_gauges_and_texts_of_its_reference(path):
    reference, gauges = Reference(path), read(path).series("gc")
    for key, words in [
        ("live_bytes", "live data in heap"),
        ("heap_bytes", "size of heap"),
        ("block_bytes", "blocks size of heap"),
    ]:
        sizes = {int(n) for _, n in reference.find(rf"{words} capset 0: (\d+) bytes")}
        assert sizes == {row[key] for row in gauges if row.get(key)}
    allocated = r"^\d+: cap (\d+): allocated on heap capset 0: (\d+) total"
    latest = dict(re.findall(allocated, reference.text, re.M))
    total = gauges[-1]["allocated_bytes"] if gauges else 0
    assert total == sum(map(int, latest.values()))

    info = heapcensus_json("info", path)
    markers = [text for _, text in reference.find("marker: (.*)")]
    assert [marker["text"] for marker in info["markers"]] == markers
    for message in info["messages"]:
        line = f"{nanoseconds(message)}: cap 0: "
        assert line + message["text"] in reference.text or (
            line + "binary message" in reference.text
        )
    for _, runtime in reference.find(r'capset 0: RTS version "(.*)"'):
        assert info["runtime"] == runtime


def span_of(facts):
    end = f"-{facts['end_column']}" * (facts["end_column"] != facts["column"])
    return f"{facts['file']}:{facts['line']}:{facts['column']}{end}"


@files("ghc-events/*.eventlog")
def test_log_gives_the_definitions_of_its_reference(path):
    reference = Reference(path)
    tables = reference.find(r"Info Table: (\w+):(\d+):(\S+) - (.*)")
    for _, address, closure, table, span in tables:
        facts = heapcensus_json("where", path, f"0x{address}")
        assert (facts["table"], span_of(facts)) == (table, span)
        assert (closure == "21") == (facts["kind"] == "THUNK_STATIC")
    # Most of a program's cost centres are the CAFs of its libraries.
    for number, (label, module, span) in list(reference.cost_centres().items())[-6:]:
        facts = heapcensus_json("where", path, f"cost-centre:{number}")
        assert (facts["label"], facts["module"]) == (label, module)
        assert span_of(facts) == span if "file" in facts else span.startswith("<")
    counters = r"ticky counter definition (\d+), arity: (\d+), def kinds: (.*), "
    for _, number, arity, kinds, name in reference.find(
        counters + r"name: (.*), itbl.*"
    ):
        facts = heapcensus_json("where", path, f"counter:{number}")
        assert (facts["name"], facts["arity"]) == (name, int(arity))
        assert facts.get("argument_kinds", "") == kinds


def test_messages_keep_their_text():
    info = heapcensus_json("info", shared("ghc-events/unicode.eventlog"))
    assert [message["text"] for message in info["messages"]] == ["こんにちは"]


def test_ticky_counters_have_kinds_and_provenance():
    rows = read(data("ghc-profiles/LazyAcc-9.10-ticky.eventlog")).series("ticky")
    thunk = next(row for row in rows if row["name"].startswith("sat_s2wy"))
    assert (thunk["free_variable_kinds"], thunk["kind"]) == ("Di", "THUNK_1_1")
    assert (thunk["file"], thunk["line"]) == ("LazyAcc.hs", 21)
    loop = next(row for row in rows if row["name"].startswith("Main.$wloop"))
    assert (loop["arity"], loop["argument_kinds"]) == (2, "iS")


@pytest.mark.parametrize(
    "name, status, frames, warning",
    [
        ("cut-line.hp", 0, AB, "line 16"),
        ("comma.hp", 0, [(0.5, {"A": 100}), (1.5, {"A": 300})], ""),
        ("job-quotes.hp", 0, AB, ""),
        ("extra-field.eventlog", 0, AB, ""),
        ("block-order.eventlog", 0, AB, ""),
        ("undeclared-type.eventlog", 3, [*AB, (4, {"A": 700})], "byte 429"),
    ],
)
def test_awkward_file_gives_its_frames(name, status, frames, warning):
    reading = read(data("awkward") / name, status=status)
    assert reading.bands() == frames
    assert warning in reading.warnings


@pytest.mark.parametrize(
    "name, line_3",
    [
        ("ipe-len-exact", 100),
        ("ipe-len-plus1", 100),
        ("diff-before", 900),
        ("diff-after", 100),
    ],
)
def test_awkward_provenance_gives_its_lines(name, line_3):
    [(_, lines)] = read(data(f"awkward/{name}.eventlog")).bands("line")
    assert lines == {3: line_3, 7: 50}


def test_job_loses_its_doubled_quotes():
    info = heapcensus_json("info", data("awkward/job-quotes.hp"))
    assert info["job"] == 'case say "hi" a\\b'


@pytest.mark.parametrize("window", [[], ["--from", "49", "--to", "51"]])
def test_short_spike_ranks_first(window):
    top = heapcensus_json("top", data("awkward/spike.hp"), *window)
    assert (top["time"], top["total"]["bytes"]) == (50, 35190)
    assert top["rows"][0]["name"] == "spike"


def test_markers_are_in_time_order_in_any_locale():
    profile = data("awkward/block-order.eventlog")
    info = heapcensus_json("info", profile, env={"LANG": "C", "LC_ALL": "C"})
    texts = [marker["text"] for marker in info["markers"]]
    assert texts == ["first", "second </script> 木", "third"]


def test_spliced_sample_is_the_only_one_lost():
    damaged = read(data("awkward/spliced-real.eventlog"), status=3)
    intact = read(data("awkward/spliced-real.hp"))
    assert "byte 203073" in damaged.warnings
    assert len(damaged.sizes()) == len(intact.sizes()) - 1
    assert all(sizes in intact.sizes() for sizes in damaged.sizes())


@pytest.mark.parametrize(
    "name, reason",
    [
        ("ghc-events/hello-ghc-8.6.5.eventlog", "no -h flag"),
        ("ghc-profiles/LazyAcc-9.10-hi-killed.eventlog", "before the log was flushed"),
        ("ghc-profiles/Idle-9.0-hT.hp", "idle"),
        ("ghc-profiles/Idle-9.10-hi.eventlog", "idle"),
    ],
)
def test_profile_without_samples_says_why(name, reason):
    profile = shared(name) if name.startswith("ghc-events/") else data(name)
    assert reason in heapcensus("info", profile).stderr
