"""heapcensus diff on two real builds of one program."""

import pytest
from ghc_harness import PROGRAMS, build, has_info_table_map
from harness import heapcensus_json

pytestmark = pytest.mark.ghc

ENTRY_BYTES = 24
# Growth would bring a further census, perhaps while the program prints.
OWN_COLLECTIONS = "interval=1h,force=off,snapshots=off"
# Moves every address and every line of the program, and is never run.
EDIT = """
unused :: Int -> [Entry]
unused n = [Entry i n | i <- [1 .. n]]
"""


def test_a_rebuild_shows_only_the_planted_change(tmp_path):
    original = PROGRAMS / "Table.hs"
    edited = tmp_path / "Table.hs"
    text = original.read_text().replace("(main)", "(main, unused)")
    edited.write_text(text.replace("\ndata Entry", EDIT + "\ndata Entry"))
    profiles, addresses = [], set()
    for source, count in (original, 30000), (edited, 50000):
        folder = tmp_path / str(count)
        folder.mkdir()
        profile, _ = build(source).record(folder, count, options=OWN_COLLECTIONS)
        profiles.append(profile)
        rows = heapcensus_json("top", profile, "--by=id")["rows"]
        addresses |= {row["id"] for row in rows if row["name"].endswith("Entry")}
    assert len(addresses) == 2

    rows = heapcensus_json("diff", *profiles)["rows"]
    (entries,) = [row for row in rows if row["name"].endswith("Entry")]
    assert entries["before"] == 30000 * ENTRY_BYTES
    assert entries["after"] == 50000 * ENTRY_BYTES
    if has_info_table_map():
        assert entries["line"] - entries["former_line"] == EDIT.count("\n")
    unmatched = [row for row in rows if 0 in (row["before"], row["after"])]
    assert sum(abs(row["change"]) for row in unmatched) < 2000, unmatched
