"""heapcensus check. The shop's heap peaks at 4,600 bytes."""

import pytest
from harness import data, heapcensus, heapcensus_json
from planted import Census, shop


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


def test_warns_of_a_name_that_is_not_there(profile):
    result = heapcensus("check", profile, "--max-name", "Itme=1")
    assert "nothing in the heap has the name 'Itme'" in result.stderr


@pytest.mark.parametrize(
    "flags, message",
    [
        ("", "nothing to check"),
        ("--max-peak lots", "a size is like"),
        ("--max-module Cart", "MODULE=SIZE"),
        ("--max-growth 5%", "go together"),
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
