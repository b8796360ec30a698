"""heapcensus check. The shop's heap peaks at 4,600 bytes."""

import pytest
from harness import data, heapcensus, heapcensus_json
from planted import MIB, Census, growing, shop


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    return shop(tmp_path_factory.mktemp("check") / "shop.census")


def flat_heap(path, size):
    census = Census()
    census.frame("heap", 1, (census.identity("Item"), size, 1))
    return census.save(path)


@pytest.mark.parametrize(
    "flag, prefix, peak",
    [
        ("--max-peak", "", 4600),
        ("--max-module", "Cart=", 3600),
        ("--max-module", "Web=", 1200),  # Not in the heap's peak frame.
        ("--max-name", "Item=", 600),
    ],
)
def test_a_limit_holds_to_the_byte(profile, flag, prefix, peak):
    assert heapcensus("check", profile, flag, f"{prefix}{peak}").stdout.startswith("ok")
    failed = heapcensus("check", profile, flag, f"{prefix}{peak - 1}", status=1)
    assert failed.stdout.startswith("FAIL") and "1 B over" in failed.stdout


@pytest.mark.parametrize(
    "growth, status", [("15%", 0), ("14.9%", 1), (600, 0), (599, 1)]
)
def test_limits_growth_over_a_baseline(profile, tmp_path, growth, status):
    baseline = flat_heap(tmp_path / "old.census", 4000)
    heapcensus(
        "check", profile, "--baseline", baseline, "--max-growth", growth, status=status
    )


def test_reports_every_check(profile):
    limits = "--max-peak=1M", "--max-name=Page=1K", "--max-name=Item=1K"
    result = heapcensus_json("check", profile, *limits, status=1)
    assert result["passed"] is False
    assert [check["passed"] for check in result["checks"]] == [True, False, True]
    assert result["checks"][1] == dict(
        check="max-name", passed=False, name="Page", bytes=1200, time=1, limit=1024
    )


@pytest.mark.parametrize(
    "flag, typed, nearest",
    [("--max-name", "Itme", "Item"), ("--max-module", "Wbe", "Web")],
)
def test_a_name_that_is_not_there_passes_only_a_limit_of_0(
    profile, flag, typed, nearest
):
    result = heapcensus("check", profile, flag, f"{typed}=1G", status=2)
    assert f"'{typed}'; the nearest: '{nearest}'" in result.stderr
    assert "ok" not in result.stdout
    heapcensus("check", profile, "--max-name", f"{typed}=0")


@pytest.mark.parametrize(
    "spelling",
    [
        "main:Main.Order",
        "Main.Order",
        "Order",
        "main:Main.Order (Main.hs:6)",
        "Main.Order (Main.hs:6)",
        "main:Main.Order@Main.hs:6",
        "0x1000",
    ],
)
def test_takes_each_spelling_of_a_name(tmp_path, spelling):
    census = Census()
    census.note("runtime", "GHC 9.10.3")
    order = census.identity("main:Main.Order", kind="CONSTR", file="Main.hs", line=6)
    census.frame("heap", 1, (order, 900, 1), (census.identity("Main.Reorder"), 50, 1))
    path = census.save(tmp_path / "a.census")
    result = heapcensus_json("check", path, "--max-name", f"{spelling}=899", status=1)
    assert result["checks"][0]["bytes"] == 900


def test_a_whole_name_is_not_taken_for_the_end_of_another(tmp_path):
    census = Census()
    sizes = {"table": 10, "app.table": 500}
    census.frame("heap", 1, *((census.identity(k), n, 1) for k, n in sizes.items()))
    heapcensus("check", census.save(tmp_path / "a.census"), "--max-name=table=10")


def test_a_window_leaves_out_a_peak(profile):
    heapcensus("check", profile, "--max-peak=2200", "--from=sale")
    heapcensus("check", profile, "--max-peak=1300", "--to=1.5")
    heapcensus("check", profile, "--max-peak=2200", "--from=2", "--to=2", status=1)
    result = heapcensus("check", profile, "--max-peak=1G", "--from=9", status=2)
    assert "no heap frame in that window" in result.stderr


def test_lists_every_suspect(tmp_path):
    path = growing(tmp_path / "a.census", "cache", "queue")
    (check,) = heapcensus_json("check", path, "--no-leak", status=1)["checks"]
    assert sorted(s["name"] for s in check["suspects"]) == ["_G.cache", "_G.queue"]
    text = heapcensus("check", path, "--no-leak", status=1).stdout
    assert "_G.cache" in text and "_G.queue" in text


def test_ignoring_one_suspect_leaves_the_other(tmp_path):
    path = growing(tmp_path / "a.census", "cache", "queue")
    flags = "--no-leak", "--ignore=_G.cache"
    (check,) = heapcensus_json("check", path, *flags, status=1)["checks"]
    assert [suspect["name"] for suspect in check["suspects"]] == ["_G.queue"]
    (tmp_path / "known").write_text("# Bounded elsewhere.\n_G.queue\n")
    heapcensus("check", path, *flags, "--ignore-file", tmp_path / "known")


def test_with_a_baseline_only_a_new_suspect_fails(tmp_path):
    flags = "--no-leak", "--baseline", growing(tmp_path / "old.census", "cache")
    heapcensus("check", growing(tmp_path / "same.census", "cache"), *flags)
    worse = growing(tmp_path / "worse.census", "cache", "queue")
    (check,) = heapcensus_json("check", worse, *flags, status=1)["checks"]
    known = {suspect["name"]: suspect["in_baseline"] for suspect in check["suspects"]}
    assert known == {"_G.cache": True, "_G.queue": False}


@pytest.mark.parametrize("flag", ["--max-holder", "--max-name"])
def test_limits_what_a_holder_keeps(tmp_path, flag):
    path = growing(tmp_path / "a.census", "cache")
    heapcensus("check", path, flag, f"_G.cache={30 * MIB}")
    heapcensus("check", path, flag, f"_G.cache={30 * MIB - 1}", status=1)
    result = heapcensus("check", path, "--max-holder", "_G.cahce=1G", status=2)
    assert "the nearest: '_G.cache'" in result.stderr


def accounts(path, factor=1):
    census = Census()
    site = census.identity("go")
    for second, size in (1, 100), (2, 300), (3, 200):
        size *= factor
        census.frame("process", second, (size * 10, size, size * 9))
        census.frame("waste", second, (site, [], size * 2, 1))
        census.frame("allocations", second, ([site], size, 1))
    return census.save(path)


@pytest.mark.parametrize(
    "flag, size",
    [("--max-resident", 3000), ("--max-waste", 600), ("--max-allocated", 600)],
)
def test_limits_what_is_not_the_live_heap(profile, tmp_path, flag, size):
    path = accounts(tmp_path / "a.census")
    heapcensus("check", path, flag, size)
    heapcensus("check", path, flag, size - 1, status=1)
    heapcensus("check", profile, flag, "1G", status=2)
    doubled = accounts(tmp_path / "b.census", 2)
    heapcensus("check", doubled, "--baseline", path, flag, "+100%")
    heapcensus("check", doubled, "--baseline", path, flag, f"+{size - 1}", status=1)


@pytest.mark.parametrize(
    "flags, message",
    [
        ("", "nothing to check"),
        ("--max-peak lots", "a size is like"),
        ("--max-module Cart", "MODULE=SIZE"),
        ("--max-growth 5%", "go together"),
        ("--max-peak +5%", "go together"),
        ("--max-peak 5%", "a size is like"),
        ("--max-peak 1G --ignore x", "only --no-leak"),
        ("--max-holder x=1G", "holders=on"),
        ("--max-growth 5% --baseline absent.census", "absent.census"),
        ("--no-leak", "too few frames"),
    ],
)
def test_never_passes_what_it_cannot_judge(profile, flags, message):
    assert message in heapcensus("check", profile, *flags.split(), status=2).stderr


def test_needs_the_data_that_a_limit_is_about(tmp_path):
    empty = Census().save(tmp_path / "empty.census")
    assert (
        "no heap samples"
        in heapcensus("check", empty, "--max-peak=1G", status=2).stderr
    )
    flat = flat_heap(tmp_path / "flat.census", 1)
    result = heapcensus("check", flat, "--max-module=Main=1G", status=2)
    assert "does not say which module" in result.stderr


@pytest.mark.parametrize("program, status", [("LazyAcc", 1), ("Sawtooth", 0)])
def test_fails_on_a_leak(program, status):
    log = data(f"ghc-profiles/{program}-9.10-hi.eventlog")
    heapcensus("check", log, "--no-leak", status=status)


def test_a_failed_check_outranks_damage():
    log = data("awkward/undeclared-type.eventlog")
    heapcensus("check", log, "--max-peak=1M", status=3)
    heapcensus("check", log, "--max-peak=1", status=1)
