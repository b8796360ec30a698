"""`heapcensus run`: its files, its status, and programs with no adapter."""

import fcntl
import json
import re
import subprocess

import pytest
from harness import BUILT, HEAPCENSUS, ROOT, heapcensus, heapcensus_json, rows, run
from planted import MIB, growing, without_its_end

MACHINE = BUILT / "examples/tiny-vm/tiny-vm"
LEAK = ROOT / "examples/tiny-vm/leak.tvm"

# Touches a mebibyte every 10 ms, and keeps the last argv[2] of them.
HOARDER = r"""
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int count, char **arguments) {
  int rounds = atoi(arguments[1]), kept = atoi(arguments[2]);
  void *blocks[1000];
  for (int i = 0; i < rounds; i++) {
    blocks[i] = mmap(0, 1 << 20, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (i >= kept) munmap(blocks[i - kept], 1 << 20);
    usleep(10000);
  }
}
"""


@pytest.fixture(scope="module")
def hoarder(tmp_path_factory):
    program = tmp_path_factory.mktemp("native") / "hoarder"
    run("cc", "-x", "c", "-", "-o", program, input=HOARDER)
    return program


def job_of(profile):
    return heapcensus_json("info", profile)["job"]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(
    "flags, options, name",
    [
        (["-o", "100%% of it, really"], "out=unused", "100% of it, really"),
        ([], " OUT = a%cb.census ,interval=5ms", "a,b.census"),
        (["-o", "-dash"], "", "-dash"),
    ],
)
def test_the_profile_gets_its_name_behind_a_wrapper(tmp_path, flags, options, name):
    folder = tmp_path / "50%p, or so"
    folder.mkdir()
    line = ["sh", "-c", f"cd / && {MACHINE} {LEAK}"]
    result = heapcensus(
        "run", *flags, "--", *line, cwd=folder, env={"HEAPCENSUS": options}
    )
    assert "BYTES" in result.stdout
    assert names_in(folder) == [name]
    assert heapcensus_json("info", folder / name)["finished"]


def test_only_a_finished_profile_named_by_the_flag_is_replaced(tmp_path):
    profile = tmp_path / "run.census"

    def kept_after(*flags, options="", status=0):
        before = profile.read_bytes()
        env = {"HEAPCENSUS": options}
        result = heapcensus("run", *flags, MACHINE, LEAK, env=env, status=status)
        kept = [path for path in tmp_path.iterdir() if path.read_bytes() == before]
        assert profile not in kept
        assert all(str(path) in result.stderr for path in kept)
        for path in tmp_path.iterdir():
            path.unlink()
        return [path.suffix for path in kept]

    growing(profile)
    assert kept_after("-o", profile) == []
    without_its_end(growing(profile))
    assert kept_after("-o", profile) == [".census"]
    growing(profile)
    assert kept_after(options=f"out={profile}") == [".census"]
    growing(profile)
    assert kept_after("-o", profile, options="intervl=1ms", status=2) == [".census"]


@pytest.mark.parametrize("reason", ["something other than a census", "in use"])
def test_a_file_that_is_not_ours_to_take_is_left(tmp_path, reason):
    taken = tmp_path / "notes"
    taken.write_text("mine")
    with taken.open() as file:
        if reason == "in use":
            fcntl.flock(file, fcntl.LOCK_EX)
        result = heapcensus("run", "-o", "notes", MACHINE, LEAK, cwd=tmp_path)
    (profile,) = tmp_path.glob("notes.*.census")
    assert re.search(f"{reason}.*; writing {profile.name} instead", result.stderr)
    assert heapcensus_json("info", profile)["finished"]
    assert taken.read_text() == "mine"


@pytest.mark.parametrize(
    "before, cause",
    [
        ("ulimit -f 1", "File too large"),
        ("export HEAPCENSUS=$HEAPCENSUS,budget=lots", "budget=lots"),
        (f"{MACHINE} {LEAK}; export HEAPCENSUS=$HEAPCENSUS,intervl=1", "intervl"),
    ],
)
@pytest.mark.unsanitized
def test_a_recording_that_failed_is_in_the_status(tmp_path, before, cause):
    line = ["sh", "-c", f"{before}; {MACHINE} {LEAK}"]
    env = {"HEAPCENSUS": "interval=1ms"}
    result = heapcensus("run", "--", *line, cwd=tmp_path, env=env, status=2)
    assert "50000" in result.stdout and cause in result.stderr
    assert not [name for name in names_in(tmp_path) if not name.endswith(".census")]


def test_the_program_s_own_failure_comes_first(tmp_path):
    line = ["sh", "-c", f"{MACHINE} {LEAK}; exit 7"]
    result = heapcensus("run", "--", *line, cwd=tmp_path, status=7)
    assert "BYTES" in result.stdout and "status 7" in result.stderr


@pytest.mark.parametrize(
    "words, cause",
    [
        (["./absent"], "cannot run ./absent"),
        (["./torn"], "cannot run ./torn"),
        (["-o", ".", "true"], "not a regular file"),
        (["-o", "absent/run.census", "true"], "cannot write absent/run.census"),
        (["--sample", "often", "true"], "--sample takes a time"),
    ],
)
def test_run_says_what_it_cannot_do(tmp_path, words, cause):
    torn = tmp_path / "torn"
    torn.write_bytes(b"\x7fELF\2\1\1" + b"\xff" * 57)
    torn.chmod(0o755)
    assert cause in heapcensus("run", *words, cwd=tmp_path, status=2).stderr
    assert names_in(tmp_path) == ["torn"]


def test_any_program_has_its_resident_size_recorded(tmp_path, hoarder):
    profile = tmp_path / "run.census"
    line = ["sh", "-c", f"{hoarder} 60 60; true", "a-secret"]
    result = heapcensus("run", "-o", profile, "--", *line)
    assert "has no adapter" in result.stderr and "Resident" in result.stdout
    assert names_in(tmp_path) == ["run.census"]
    assert job_of(profile) == "hoarder" and b"secret" not in profile.read_bytes()
    peak = max(row["resident_bytes"] for row in rows(profile, "process"))
    # A look may come late; `check` also has the kernel's own mark of the peak.
    assert 20 * MIB < peak < 64 * MIB
    heapcensus("check", profile, "--max-resident", "64M")
    heapcensus("check", profile, "--max-resident", "60M", status=1)
    heapcensus("check", profile, "--max-peak", "1G", status=2)


@pytest.mark.parametrize("kept, verdict", [(100, "leak"), (4, "no-leak")])
def test_a_program_with_no_adapter_gets_a_verdict(tmp_path, hoarder, kept, verdict):
    result = heapcensus("run", "--json", hoarder, 100, kept, cwd=tmp_path)
    findings = json.loads(result.stdout)
    assert findings["verdict"] == verdict
    memories = [suspect["memory"] for suspect in findings["suspects"]]
    assert memories == (["native"] if verdict == "leak" else [])


def test_a_program_that_ends_at_once_is_no_failure(tmp_path):
    heapcensus("run", "-o", "run.census", "true", cwd=tmp_path)
    assert names_in(tmp_path) == ["run.census"]


def test_a_run_that_is_killed_leaves_the_resident_size(tmp_path):
    wait = "grep -qs resident_bytes *.census && break; sleep 0.01"
    script = f"for _ in $(seq 3000); do {wait}; done; sleep 0.1; kill -9 $PPID"
    line = [HEAPCENSUS, "run", "--", "sh", "-c", script]
    assert subprocess.run(line, cwd=tmp_path, timeout=60).returncode == -9
    (profile,) = tmp_path.glob("*.census")
    assert rows(profile, "process")[0]["resident_bytes"] > 0
