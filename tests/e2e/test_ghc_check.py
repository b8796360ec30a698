"""`check` on what real Haskell programs record."""

import pytest
from ghc_harness import build
from harness import data, heapcensus, heapcensus_json
from secrets_planted import ARGUMENTS, ENVIRONMENT, assert_no_secret

pytestmark = pytest.mark.ghc


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    program = build(data("cases/Grow.hs"))
    folder = tmp_path_factory.mktemp("orders")
    return program.run_command(folder, *ARGUMENTS, env=ENVIRONMENT)[0]


def test_a_name_is_found_as_any_command_spells_it(orders):
    (suspect, *_) = heapcensus_json("leaks", orders)["suspects"]
    members = [member["name"] for member in suspect["members"][:2]]
    largest = [row["name"] for row in heapcensus_json("top", orders)["rows"][:2]]
    for name in {"Order", "Main.Order", suspect["name"], *members, *largest}:
        heapcensus("check", orders, "--max-name", f"{name}=1M", status=1)
        heapcensus("check", orders, "--max-name", f"{name}=1G")
    result = heapcensus("check", orders, "--max-name", "Main.Ordre=1M", status=2)
    assert "Main.Order" in result.stderr


def test_a_haskell_program_s_arguments_are_kept_out(orders):
    assert_no_secret(orders)


def test_a_module_s_thunks_never_pass_its_limit(tmp_path):
    profile, _ = build(data("cases/Thunks.hs")).run_command(tmp_path)
    result = heapcensus("check", profile, "--max-module", "Main=1M", status=None)
    assert result.returncode in (1, 2), result.stdout
