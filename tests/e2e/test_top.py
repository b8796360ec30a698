"""heapcensus top, on censuses whose every number is planted."""

import csv
import random
from collections import Counter

import pytest
from harness import data, heapcensus, heapcensus_json
from planted import ESTIMATED, NO_MAP, Census, figures, shop


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    return shop(tmp_path_factory.mktemp("top") / "shop.census")


def test_shows_the_peak_by_name_and_line(profile):
    assert heapcensus("top", profile).stdout == (
        "heap at its peak, 2.000 s (frame 2 of 3): 4.49 KiB, 196 objects\n"
        "\n"
        "   BYTES  SHARE  OBJECTS  NAME       SOURCE      KIND\n"
        "2.93 KiB  65.2%      150  Cart.add   Cart.hs:12  THUNK\n"
        "   800 B  17.4%       20  Page       Web.hs:7    CONSTR\n"
        "   600 B  13.0%       25  Item       Cart.hs:12  CONSTR\n"
        "   200 B   4.3%        1  ARR_WORDS\n"
    )


@pytest.mark.parametrize(
    "key, expected",
    [
        ("name", {"Cart.add": 3000, "Page": 800, "Item": 600, "ARR_WORDS": 200}),
        ("kind", {"THUNK": 3000, "CONSTR": 1400, "ARR_WORDS": 200}),
        ("type", {"Int": 3000, "(no type)": 1000, "Item": 600}),
        ("module", {"Cart": 3600, "Web": 800, "(no module)": 200}),
        ("label", {"add": 3600, "(no label)": 1000}),
        ("line", {"Cart.hs:12": 3600, "Web.hs:7": 800, "(no line)": 200}),
        ("file", {"Cart.hs": 3600, "Web.hs": 800, "(no file)": 200}),
    ],
)
def test_groups_by_each_key(profile, key, expected):
    result = heapcensus_json("top", profile, "--by", key)
    assert figures(result, "name", "bytes") == list(expected.items())


def test_a_group_has_only_the_provenance_that_its_members_share(profile):
    row = heapcensus_json("top", profile, "--by", "line")["rows"][0]
    assert (row["file"], row["line"], row["module"]) == ("Cart.hs", 12, "Cart")
    assert "kind" not in row


@pytest.mark.parametrize(
    "flags, time",
    [
        ("--at first", 1),
        ("--at last", 3),
        ("--at 1.4", 1),
        ("--at 1600ms", 2),
        ("--at 99", 3),
        ("--at open", 1),
        ("--at sale#2", 3),
        ("--from 2.5", 3),
        ("--to 1", 1),
        ("--from sale --to 3", 3),
        ("--to 2.5 --at last", 2),
    ],
)
def test_chooses_the_frame(profile, flags, time):
    result = heapcensus_json("top", profile, *flags.split())
    assert result["time"] == time
    assert result["total"]["bytes"] == {1: 1300, 2: 4600, 3: 2200}[time]


@pytest.mark.parametrize(
    "flags, message",
    [
        ("--from 1.2 --to 1.8", "no heap frame in that window; they run from 1.000 s"),
        ("--from 3 --to 1", "is later than --to"),
        ("--from peak", "a window runs between times or markers"),
        ("--at sale#3", "or a marker of"),
        ("--series stack", "no series 'stack'; it has heap, gc"),
        ("--value ticks", "it has heap (bytes, objects), gc (live_bytes)"),
        ("--by holder", "holders=on"),
        ("--stacks", "no series of stacks"),
    ],
)
def test_says_what_there_is_instead(profile, flags, message):
    result = heapcensus("top", profile, *flags.split(), status=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_ranks_by_another_value(profile):
    result = heapcensus_json("top", profile, "--value", "objects", "-n", 2)
    assert figures(result, "name", "objects") == [("Cart.add", 150), ("Item", 25)]
    assert result["row_count"] == 4


def test_sums_the_rows_left_out(profile):
    last_line = heapcensus("top", profile, "-n1").stdout.splitlines()[-1]
    assert last_line.split() == "1.56 KiB 34.8% 46 (3 more)".split()


def test_says_what_is_inexact_or_unknown(tmp_path):
    census = Census()
    census.note("runtime", "GHC 9.0.2")
    just = census.identity("Just", NO_MAP)
    census.frame("heap", 1, (just, 64, 4), flags=ESTIMATED, live=100)
    path = census.save(tmp_path / "a.census")
    text = heapcensus("top", path).stdout
    assert "Not exact (estimated)" in text
    assert "source lines" in text and "9.2 or later" in text
    result = heapcensus_json("top", path, "--by", "module")
    assert result["flags"] == ["estimated"]
    assert dict(figures(result, "name", "bytes"))["(unattributed)"] == 36


def test_a_short_spike_leads_its_window():
    result = heapcensus_json("top", data("awkward/spike.hp"), "--from=49", "--to=51")
    assert (result["time"], result["total"]["bytes"]) == (50, 35190)
    assert result["rows"][0]["name"] == "spike"


@pytest.mark.parametrize("seed", range(3))
def test_self_and_total_agree_with_a_model(tmp_path, seed):
    """Each procedure has two return addresses, and stacks are recursive."""
    chance = random.Random(seed)
    census = Census()
    names = {census.identity(f"f{i // 2}"): f"f{i // 2}" for i in range(12)}
    own, total = Counter(), Counter()
    for second in range(1, 7):
        rows = [
            (chance.choices(list(names), k=chance.randint(1, 9)), chance.randint(1, 50))
            for _ in range(15)
        ]
        census.frame("stacks", second, *rows)
        for stack, samples in rows if 2 <= second <= 5 else []:
            own[names[stack[-1]]] += samples
            total.update({names[frame]: samples for frame in stack})
    path = census.save(tmp_path / "a.census")
    for flags, ranked in ([], own), (["--total"], total):
        rows = heapcensus_json("top", path, "--from=2", "--to=5", *flags)["rows"]
        assert {row["name"]: row["total"]["samples"] for row in rows} == total
        assert +Counter({row["name"]: row["samples"] for row in rows}) == own
        order = [ranked[row["name"]] for row in rows]
        assert order == sorted(order, reverse=True)


def test_whole_stacks_show_expressions_and_fold_recursion(tmp_path):
    census = Census()
    main = census.identity("main", file="a.scm", line=9)
    walk = census.identity(
        "walk", file="a.scm", line=2, expression="(+ 1 (walk))", subexpression="(walk)"
    )
    census.frame("stacks", 1, ([main, walk, walk, walk], 30), ([main], 10))
    path = census.save(tmp_path / "a.census")
    assert heapcensus("top", path, "--stacks", "-n", 1).stdout == (
        "stacks from 0.000 s to 1.000 s: 40 samples\n"
        "\n"
        "75.0%: 30 samples\n"
        "  main            a.scm:9\n"
        "  walk (3 times)  a.scm:2  (+ 1 (walk)), waiting for (walk)\n"
        "\n"
        "25.0%: 1 more\n"
    )
    row = heapcensus_json("top", path, "--stacks")["rows"][0]
    assert row["stack"] == ["main", "walk", "walk", "walk"]
    assert row["frames"][1]["subexpression"] == "(walk)"


def test_holders_are_ranked_by_the_nearest(tmp_path):
    census = Census()
    root, entry, text = map(census.identity, ["root", "Entry", "Text"])
    cache = census.identity("cache", file="Cache.hs", line=4)
    census.frame("heap", 1, (text, 950, 10), (entry, 300, 3))
    census.frame(
        "holders",
        1,
        (text, [root, cache], 900, 9),
        (entry, [root, cache], 300, 3),
        (text, [root], 50, 1),
    )
    path = census.save(tmp_path / "a.census")
    for flags in ["--series", "holders"], ["--by", "holder"]:
        result = heapcensus_json("top", path, *flags)
        assert figures(result, "name", "line", "bytes") == [
            ("cache", 4, 1200),
            ("root", None, 50),
        ]
    chains = heapcensus("top", path, "--stacks").stdout
    assert "  root\n  cache    Cache.hs:4\n  -> Text\n" in chains


def test_the_pieces_of_a_path_are_one_holder(tmp_path):
    census = Census()
    root, old, new, each = (
        census.identity(piece, kind="path") for piece in ("_G", ".old", ".new", "[*]")
    )
    table = census.identity("table")
    census.frame(
        "holders",
        1,
        (table, [root, old, each], 90, 9),
        (table, [root, new, each], 10, 1),
    )
    path = census.save(tmp_path / "a.census")
    result = heapcensus_json("top", path, "--by", "holder")
    assert figures(result, "name", "bytes") == [("_G.old[*]", 90), ("_G.new[*]", 10)]
    assert "  _G.old[*]\n  -> table\n" in heapcensus("top", path, "--stacks").stdout


def test_counters_cover_the_window(tmp_path):
    census = Census()
    main, work = census.identity("main"), census.identity("work")
    for second in 1, 2, 3:
        census.frame("ticky", second, (work, 10 * second, 100 * second))
        census.frame(
            "cost-centres", second, ([main], 5, 0), ([main, work], second**2, second)
        )
    path = census.save(tmp_path / "a.census")
    ticky = heapcensus_json("top", path, "--series=ticky", "--from=2")
    assert figures(ticky, "entries", "allocated_bytes") == [(50, 500)]
    centres = heapcensus_json("top", path, "--from=2")
    assert figures(centres, "name", "allocated_bytes", "total") == [
        ("work", 8, {"allocated_bytes": 8, "ticks": 2}),
        ("main", 0, {"allocated_bytes": 8, "ticks": 2}),
    ]


def test_a_profile_without_samples_is_no_error(tmp_path):
    path = Census().save(tmp_path / "a.census")
    assert heapcensus("top", path).stdout == "No samples.\n"
    assert heapcensus_json("top", path)["rows"] == []


def test_real_profiles_have_the_peaks_of_an_independent_reader():
    with data("ghc-profiles/EXPECTED.tsv").open() as table:
        expected = list(csv.DictReader(table, delimiter="\t"))
    for facts in (facts for facts in expected if int(facts["frames"])):
        path = data("ghc-profiles") / facts["file"]
        result = heapcensus_json("top", path, "--series=heap", status=None)
        peak = sum(row["bytes"] for row in result["rows"])
        assert peak == result["total"]["bytes"] == int(facts["peak_bytes"]), path
        assert result["frames"] == int(facts["frames"]), path


def test_a_value_that_the_runtime_does_not_count_is_left_out(tmp_path):
    census = Census()
    census.frame("allocations", 1, ([census.identity("main")], 4096, 0))
    text = heapcensus("top", census.save(tmp_path / "a.census")).stdout
    assert "4.00 KiB" in text and "objects" not in text.lower()
