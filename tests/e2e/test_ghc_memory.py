"""Every resident byte of a GHC program: its parts, native leaks and waste."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from ghc_checks import total
from ghc_harness import PROGRAMS, build
from harness import data, frames, heapcensus, heapcensus_json, rows

pytestmark = pytest.mark.ghc

SOURCE = PROGRAMS / "Memory.hs"
MIB = 1 << 20
EXPORTS = ["jsonl", "csv", "hp", "folded", "pprof", "prometheus"]


def memory():
    return build(SOURCE, "-threaded")


def leaks(program, folder, *arguments):
    folder.mkdir(exist_ok=True)
    profile, _ = program.run_command(folder, *arguments)
    return heapcensus_json("leaks", profile, cwd=program.folder)


def wastes(findings):
    return [finding for finding in findings["findings"] if finding["kind"] == "waste"]


def lines(subject):
    return [(site["file"], site["line"]) for site in subject["sites"]]


@pytest.mark.parametrize("runtime_flags", [[], ["-c"]], ids=["copying", "compacting"])
def test_the_parts_add_up_to_the_resident_size(tmp_path, runtime_flags):
    profile, _ = memory().record(tmp_path, "sizes", "1000000", "+RTS", *runtime_flags)
    full = [row for row in rows(profile, "process") if row["malloc_used_bytes"] > 39e6]
    # Some are taken in the middle of a collection.
    assert all(row["other_bytes"] < 0.03 * row["resident_bytes"] for row in full)
    last = full[-1]
    assert last["live_bytes"] == pytest.approx(48e6, rel=0.05)
    assert last["malloc_used_bytes"] == pytest.approx(40e6, rel=0.05)
    parts = [size for name, size in last.items() if name.endswith("_bytes")]
    assert sum(parts) == 2 * last["resident_bytes"]


def test_only_buffers_that_are_hardly_used_are_waste(tmp_path):
    options = "holders=on,interval=1h"
    profile, _ = memory().record(tmp_path, "slices", "50000", options=options)
    sliced = frames(profile, "waste")[-1]
    # A character of a Text takes two bytes before text-2.
    arrays = total(frames(profile)[-1], kind="ARR_WORDS")
    whole = 200 * 50100
    assert total(sliced, label="slices") == pytest.approx(arrays - whole, rel=0.02)
    assert total(sliced, "used_bytes", label="slices") in (200 * 20, 200 * 30)


def test_a_stack_that_grows_is_named_by_its_function(tmp_path):
    suspect = leaks(memory(), tmp_path, "stack")["suspects"][0]
    assert "serve" in json.dumps(suspect)


@pytest.mark.ghc_lines
def test_native_memory_is_charged_to_the_holder_of_its_pointers(tmp_path):
    suspect = leaks(memory(), tmp_path, "images")["suspects"][0]
    assert suspect["memory"] == "native"
    assert "album" in suspect["name"]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """The programs run by the clock, so together they take little longer."""

    def service(name):
        folder = data(f"services/{name}")
        beside = [folder / "Env.hs", folder / "Handlers.hs", data("services/Load.hs")]
        return build(folder / "Main.hs", beside=beside)

    programs = {name: build(data(f"cases/{name}.hs")) for name in ["Malloc", "Pinned"]}
    programs |= {n: service(n) for n in ["rss-megablocks", "slice-keeps-buffer"]}
    programs["healthy"] = build(PROGRAMS / "Service.hs")
    arguments = {"healthy": ["churn"]}
    folder = tmp_path_factory.mktemp("found")
    with ThreadPoolExecutor(len(programs)) as pool:
        runs = {
            name: pool.submit(leaks, program, folder / name, *arguments.get(name, []))
            for name, program in programs.items()
        }
    return {name: run.result() for name, run in runs.items()}


def test_forgotten_buffers_are_a_native_leak(found):
    assert found["Malloc"]["verdict"] == "leak"
    assert found["Malloc"]["suspects"][0]["memory"] == "native"


@pytest.mark.parametrize(
    "name, cause, size",
    [
        ("Pinned", "pinned", 46 * MIB),
        ("rss-megablocks", "megablock", 121 * MIB),
        ("slice-keeps-buffer", "slice", 30 * MIB),
    ],
)
def test_waste_is_found_with_its_size(found, name, cause, size):
    waste = wastes(found[name])[0]
    assert cause in waste["summary"].lower()
    assert waste["bytes"] == pytest.approx(size, rel=0.25)


@pytest.mark.ghc_lines
@pytest.mark.parametrize(
    "name, holder, guilty",
    [
        ("Pinned", "known", [("Pinned.hs", 10)]),
        ("rss-megablocks", "", [("Env.hs", 17)]),
        ("slice-keeps-buffer", "envRecentIds", [("Handlers.hs", n) for n in (10, 15)]),
    ],
)
def test_waste_has_its_holder_and_line(found, name, holder, guilty):
    waste = wastes(found[name])[0]
    assert holder in waste["name"] + waste["summary"]
    assert set(guilty) & set(lines(waste))


def test_a_healthy_program_has_no_waste_and_no_native_leak(found):
    assert wastes(found["healthy"]) == []
    assert all(s["memory"] == "heap" for s in found["healthy"]["suspects"])


def test_no_secret_reaches_a_profile_an_export_or_a_report(tmp_path):
    options = "holders=on,allocations=on,sample=1ms,interval=20ms"
    argument, token = "ada@example.org", "tok_made_up"
    profile = tmp_path / "run.census"
    env = {"HEAPCENSUS": options, "TOKEN": token}
    memory().run_command(tmp_path, "secrets", argument, env=env)
    assert "serving *" in {row["stack"][0] for row in rows(profile, "allocations")}
    heapcensus("report", profile, "-o", tmp_path / "report.html")
    shared = [profile.read_bytes(), (tmp_path / "report.html").read_bytes()]
    for form in EXPORTS:
        exported = heapcensus("export", profile, "--format", form, text=False).stdout
        shared.append(gzip.decompress(exported) if form == "pprof" else exported)
    for secret in (argument, token):
        assert not any(secret.encode() in text for text in shared)
