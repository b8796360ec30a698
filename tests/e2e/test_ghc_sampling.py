"""Allocation and time in an ordinary build, against the runtime's own counters."""

import re
from collections import Counter

import pytest
from ghc_checks import info, line_of
from ghc_harness import PROGRAMS, build, run_beside_ghc
from harness import heapcensus, rows

pytestmark = pytest.mark.ghc

SOURCE = PROGRAMS / "Splits.hs"
QUIET = "periodic=off"


class Sampled:
    """A run of Splits.hs, and what it says that each part took."""

    def __init__(self, folder, series, *arguments, flags=(), options=""):
        option, self.value = {
            "allocations": ("allocations=on", "allocated_bytes"),
            "stacks": ("sample=1ms", "samples"),
        }[series]
        self.statistics = folder / "statistics"
        self.profile, result = build(SOURCE, *flags).record(
            folder,
            *[*arguments, "+RTS", f"-s{self.statistics}"],
            options=f"{option},{QUIET},{options}",
        )
        assert result.stderr == ""
        self.rows = rows(self.profile, series)
        self.planted = {
            name: int(amount)
            for name, amount in map(str.split, result.stdout.splitlines())
        }

    def by(self, key):
        found = Counter()
        for row in self.rows:
            found[key(row["stack"])] += row[self.value]
        return found

    def check_shares(self, key=lambda stack: stack[-1].removeprefix("Main.")):
        found = self.by(key)
        for name, amount in self.planted.items():
            share = amount / sum(self.planted.values())
            assert found[name] / found.total() == pytest.approx(share, abs=0.03), found

    def check_total(self):
        figure = re.search(r"([\d,]+) bytes allocated", self.statistics.read_text())
        allocated = int(figure[1].replace(",", ""))
        assert self.by(len).total() == pytest.approx(allocated, rel=0.02)


@pytest.mark.parametrize(
    "mode, flags",
    [
        ("strict", []),
        ("strict", ["-threaded"]),
        ("deep", []),
        ("arrays", []),
        pytest.param("lazy", [], marks=pytest.mark.ghc_lines),
    ],
)
def test_allocation_goes_to_the_function_that_allocates(tmp_path, mode, flags):
    run = Sampled(tmp_path, "allocations", mode, flags=flags)
    run.check_shares()
    run.check_total()


@pytest.mark.ghc_lines
def test_allocation_is_named_by_line(tmp_path):
    run = Sampled(tmp_path, "allocations", "strict")
    top = heapcensus("top", run.profile, "--series", "allocations", "--by", "line")
    first = re.search(r"Splits\.hs:(\d+)", top.stdout)
    assert int(first[1]) == line_of(SOURCE, "heavy cell n =")


@pytest.mark.parametrize("options, client", [("", "*"), ("data=on", "ada")])
def test_each_capability_is_sampled_under_its_label(tmp_path, options, client):
    arguments = ["threads", "ada", "+RTS", "-N3", "-RTS"]
    run = Sampled(
        tmp_path, "allocations", *arguments, flags=["-threaded"], options=options
    )
    run.check_shares()
    run.check_total()
    parts = {"first worker": "heavy", "second worker": "middle"}
    parts[f"client {client}"] = "light"
    run.check_shares(lambda stack: parts.get(stack[0]))


def test_sampling_brings_hardly_more_collections(tmp_path):
    def collections():
        return int(re.search(r"Gen +0 +(\d+) colls", run.statistics.read_text())[1])

    run = Sampled(tmp_path, "allocations", "strict")
    sampled = collections()
    line = [build(SOURCE).path, "strict", "+RTS", f"-s{run.statistics}"]
    run_beside_ghc(*line, cwd=tmp_path)
    assert sampled == pytest.approx(collections(), rel=0.05)


@pytest.mark.parametrize(
    "arguments, flags",
    [
        (["deep"], []),
        (["thread", "+RTS", "-N2", "-I0", "-RTS"], ["-threaded"]),
    ],
    ids=["deep", "threaded"],
)
def test_time_goes_to_loops_that_do_not_allocate(tmp_path, arguments, flags):
    run = Sampled(tmp_path, "stacks", "loops", *arguments, flags=flags)
    run.check_shares()
    period = int(info(run.profile)["notes"]["sample_period_ns"])
    microseconds = run.by(len).total() * period / 1000
    assert microseconds == pytest.approx(sum(run.planted.values()), rel=0.1)
    assert run.by(lambda stack: stack[0]).most_common(1)[0][0] == (
        "first worker" if flags else "[truncated]"
    )


def test_the_collector_and_foreign_calls_are_shown_as_such(tmp_path):
    def place(stack):
        if "[foreign call]" in stack:
            return "safe" if stack[-1] == "[foreign call]" else "unsafe"
        return stack[-1].strip("[]")

    Sampled(tmp_path, "stacks", "places").check_shares(place)


def test_a_dynamic_program_says_that_it_cannot_be_sampled(tmp_path):
    program = build(PROGRAMS / "Service.hs", "-dynamic", adapter=False)
    env = {"HEAPCENSUS": "allocations=on"}
    profile, result = program.run_command(tmp_path, "grow", "20", env=env)
    assert sum("allocations=" in line for line in result.stderr.splitlines()) == 1
    assert rows(profile, "heap") and not rows(profile, "allocations")
