"""GHC's own tools accept our .hp files and eventlogs, with the same numbers."""

import re

import eventlogs as ev
import pytest
from harness import BUILT, ROOT, data, heapcensus, need_program, run
from import_harness import AB, ask, hp_file, read

PROFILES = [
    "Cache-9.10-hi.eventlog",
    "Cache-9.10-hT-nonmoving.hp",
    "Cache-9.10-hr.eventlog",
    "Deep-9.10-hc-p.eventlog",
    "LazyAcc-9.10-hi-killed.hp",
    "LazyMap-9.10-hb.eventlog",
    "LazyMap-9.10-hc.eventlog",
    "LazyMap-9.10-he.eventlog",
    "LazyMap-9.10-hy.hp",
    "LowByte-9.10-hd.hp",
    "Names-9.10-hd.eventlog",
]
NAMES = ["a b", "a_b", "a_b#2", "MARK", '"q', "1", "\udcff", "\x1b[2J", "木" * 9000]


@pytest.fixture(params=[*PROFILES, "awkward names", "another runtime"])
def profile(request, tmp_path):
    path = tmp_path / "source"
    if request.param == "awkward names":
        bands = {name: 1000 * size for size, name in enumerate(NAMES, start=1)}
        path.write_bytes(hp_file([(1, bands), (2, bands)], job='p ""q"" \udcff'))
    elif request.param == "another runtime":
        vm = BUILT / "examples/tiny-vm/tiny-vm"
        run(vm, ROOT / "examples/tiny-vm/leak.tvm", env={"HEAPCENSUS": f"out={path}"})
    else:
        path = data("ghc-profiles") / request.param
    return path


def export(profile, form, folder, *flags):
    path = folder / f"export.{form}"
    if isinstance(profile, bytes):
        (folder / "source").write_bytes(profile)
        profile = folder / "source"
    heapcensus("export", profile, "--format", form, "-o", path, *flags)
    return path


def show(log):
    return run(need_program("ghc-events"), "show", log).stdout


@pytest.mark.parametrize("form", ["hp", "eventlog"])
def test_importing_an_export_gives_the_frames_back(profile, form, tmp_path):
    before, after = read(profile), read(export(profile, form, tmp_path))
    assert after.sizes() == before.sizes() != []
    assert [time for time, _ in after.bands()] == [time for time, _ in before.bands()]
    assert ("killed" in after.warnings) == ("killed" in before.warnings)


def test_hp2ps_finds_the_same_area(profile, tmp_path):
    # Without -t0, hp2ps leaves out the smallest bands.
    run(need_program("hp2ps"), "-t0", export(profile, "hp", tmp_path), cwd=tmp_path)
    chart = (tmp_path / "export.ps").read_text(errors="replace")
    area = int(re.search(r"([\d,]+) bytes x seconds", chart)[1].replace(",", ""))
    points = [(0, 0)] + [
        (time, sum(sizes.values())) for time, sizes in read(profile).bands("id")
    ]
    trapezia = (
        (t1 - t0) * (y0 + y1) / 2 for (t0, y0), (t1, y1) in zip(points, points[1:])
    )
    assert area == pytest.approx(sum(trapezia), rel=1e-6, abs=1)


def test_ghc_events_shows_the_same_sizes(profile, tmp_path):
    samples = show(export(profile, "eventlog", tmp_path)).split("start heap prof s")
    sizes = [sorted(map(int, re.findall(r"residency (\d+)", s))) for s in samples[1:]]
    assert sizes == read(profile).sizes()


@pytest.mark.parametrize(
    "name", ["Cache-9.10-hi", "Names-9.10-hT", "LazyMap-9.10-hc", "LazyMap-9.10-hm"]
)
def test_eventlog_comes_back_with_its_provenance_gauges_and_markers(name, tmp_path):
    source = data(f"ghc-profiles/{name}.eventlog")
    copy = export(source, "eventlog", tmp_path, "--data")
    for series in ("heap", "gc"):
        assert read(copy).series(series) == read(source).series(series)
    before, after = (ask("info", path.read_bytes()) for path in (source, copy))
    assert (after["markers"], after["notes"]) == (before["markers"], before["notes"])


def test_only_the_provenance_of_bands_is_written(tmp_path):
    log = ev.log(
        ev.provenance(0x10, "sat_s1Ab_info", "M.hs:(3,1)-(4,9)"),
        ev.provenance(0x20, "unused_info", "M.hs:5:6"),
        ev.sample(1, {"0x10": 8}),
        ev.event(58, 2, "phase 木".encode()),
    )
    shown = show(export(log, "eventlog", tmp_path))
    assert re.findall("Info Table: (.*)", shown) == [
        "10:15:sat_s1Ab_info - M.hs:(3,1)-(4,9)"
    ]
    assert "2000000000: marker: phase 木" in shown


def test_cost_centre_totals_come_back(tmp_path):
    log = ev.log(
        *(ev.cost_centre(n, name) for n, name in enumerate("Mfg", start=1)),
        ev.totals(1, (1, 1, 0, 1, 2, 3), (2, 2, 1, 4, 5, 6)),
        ev.totals(2, (1, 1, 0, 2, 2, 3), (2, 2, 1, 5, 5, 6), (3, 3, 2, 7, 8, 9)),
    )
    copy = export(log, "eventlog", tmp_path)
    assert read(copy).rows == read(log).rows != []
    assert "cost centre 3 g in M at M.hs:1:2-3" in show(copy)


def test_hp_labels_gain_a_place_only_where_names_clash(tmp_path):
    log = ev.log(
        *(ev.provenance(n, "a_info", f"M.hs:{min(n, 2)}:1") for n in (1, 2, 3)),
        ev.provenance(4, "a_info", "M.hs:4:1", label="other"),
        ev.sample(1, {hex(n): n for n in range(1, 6)}),
    )
    [(_, bands)] = read(export(log, "hp", tmp_path)).bands()
    names = ["M.go@M.hs:1", "M.go@M.hs:2", "M.go@M.hs:2#2", "M.other", "0x5"]
    assert bands == {name: size for size, name in enumerate(names, start=1)}


def test_addresses_and_names_in_one_profile_survive_a_census(tmp_path):
    frames = [(1, {"0x10": 1, "Just": 2, "(unattributed)": 3})]
    assert read(export(hp_file(frames), "census", tmp_path)).bands() == frames


def test_log_of_many_blocks_is_shown_whole(tmp_path):
    frames = [(n, {f"{k} " * 400: n for k in AB[0][1]}) for n in range(1, 1500)]
    copy = export(hp_file(frames), "eventlog", tmp_path)
    assert copy.stat().st_size > 2 << 20
    assert show(copy).count("residency") == 2 * len(frames)
