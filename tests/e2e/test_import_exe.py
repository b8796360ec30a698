"""--exe names -hi bands from the symbols of the program that GHC profiled."""

import pytest
from ghc_harness import PROGRAMS, build, ghc_version, run_beside_ghc
from harness import HEAPCENSUS, need_program, run
from import_harness import AB, hp_file, read

pytestmark = pytest.mark.ghc
FLAGS = ["-fno-cse", "-O0"]


@pytest.fixture(scope="module")
def program():
    return build(PROGRAMS / "Rows.hs", *FLAGS, adapter=False).path


def profile_of_symbols(program, *symbols):
    """A profile whose bands are the info tables of the symbols, as nm has them."""
    lines = run(need_program("nm"), "--defined-only", program).stdout.splitlines()
    addresses = {line.split()[-1]: int(line.split()[0], 16) for line in lines}
    return hp_file([(1, {hex(addresses[symbol] - 16): 8 for symbol in symbols})])


def test_bands_get_name_kind_and_module(program):
    symbols = ["Main_Row_con_info", "ghczmprim_GHCziTypes_ZC_con_info"]
    profile = profile_of_symbols(program, *symbols, "stg_ARR_WORDS_info")
    reading = read(profile, "--exe", program)
    assert [(r["name"], r["kind"], r.get("module")) for r in reading.rows] == [
        ("main:Main.Row", "CONSTR_2_0", "Main"),
        ("ghc-prim:GHC.Types.:", "CONSTR_2_0", "GHC.Types"),
        ("stg_ARR_WORDS", "ARR_WORDS", None),
    ]
    assert reading.warnings == ""


def test_stripped_program_still_gives_kinds(program, tmp_path):
    run(need_program("strip"), program, "-o", tmp_path / "stripped")
    profile = profile_of_symbols(program, "stg_ARR_WORDS_info")
    reading = read(profile, "--exe", tmp_path / "stripped")
    assert (reading.rows[0]["kind"], "table" in reading.rows[0]) == ("ARR_WORDS", False)
    assert "stripped?" in reading.warnings


def test_another_program_names_nothing(program):
    profile = profile_of_symbols(program, "stg_ARR_WORDS_info")
    reading = read(profile, "--exe", HEAPCENSUS)
    assert reading.rows == read(profile).rows
    assert "the very build" in reading.warnings


def test_useless_or_unreadable_program_is_reported(program, tmp_path):
    assert "no -hi bands" in read(hp_file(AB), "--exe", program).warnings
    assert "not an ELF" in read(hp_file(AB), "--exe", __file__, status=2).warnings
    assert (
        "absent" in read(hp_file(AB), "--exe", tmp_path / "absent", status=2).warnings
    )


@pytest.mark.ghc_lines
@pytest.mark.parametrize(
    "way",
    [[], pytest.param(["-prof"], marks=pytest.mark.ghc_prof)],
    ids=["plain", "prof"],
)
def test_real_profile_is_named(way, tmp_path):
    way = way if ghc_version() >= (9, 4) else [*way, "-eventlog"]
    program = build(PROGRAMS / "Rows.hs", *FLAGS, *way, adapter=False).path
    run_beside_ghc(program, "+RTS", "-hi", "-i0", "-l", cwd=tmp_path)
    for profile in ("Rows.hp", "Rows.eventlog"):
        rows = read(tmp_path / profile, "--exe", program).series("heap")
        peak = max(r["bytes"] for r in rows if r["name"] == "main:Main.Row")
        assert peak == 100000 * 24
