"""What the monitor makes the same in every runtime."""

import os
import signal
import time

import pytest
import runtimes
from harness import HEAPCENSUS, frames, heapcensus, heapcensus_json, rows, run
from runtimes import ready_table, table_command

ENTRIES = 20000


def marked(*chosen):
    return [
        pytest.param(
            runtime,
            id=runtime.__name__,
            marks=[]
            if runtime is runtimes.scheme
            else [getattr(pytest.mark, runtime.__name__), pytest.mark.unsanitized],
        )
        for runtime in chosen
    ]


every_runtime = pytest.mark.parametrize("runtime", marked(*runtimes.RUNTIMES))


def record(runtime, folder, options, *arguments, entries=ENTRIES):
    """Returns the lines that the library printed."""
    with ready_table(table_command(runtime, *arguments), folder, options, entries, 1):
        pass
    lines = (folder / "stderr").read_text().splitlines()
    return [line for line in lines if line.startswith("heapcensus")]


def notes(profile):
    return heapcensus_json("info", profile)["notes"]


def wait_for(profile, series):
    deadline = time.monotonic() + 60
    while not rows(profile, series, status=None):
        assert time.monotonic() < deadline, f"no frame of {series} came"
        time.sleep(0.05)


@every_runtime
def test_a_profile_has_the_notes_of_its_process_but_no_arguments(runtime, tmp_path):
    assert record(runtime, tmp_path, "", "hunter2") == []
    profile = tmp_path / "run.census"
    assert notes(profile)["directory"] == str(tmp_path)
    assert {"runtime", "date", "pid", "peak_resident_bytes"} <= notes(profile).keys()
    assert "table" in notes(profile)["job"].lower()
    assert b"hunter2" not in profile.read_bytes()
    assert rows(profile, "gc")[-1]["live_bytes"] > 0

    record(runtime, tmp_path, "data=on", "hunter2")
    assert notes(profile)["job"].endswith(" hunter2")


@every_runtime
def test_a_restart_keeps_the_profile_of_a_crash(runtime, tmp_path):
    command = table_command(runtime)
    with ready_table(command, tmp_path, "interval=1ms", 5 * ENTRIES, 1) as program:
        wait_for(tmp_path / "run.census", "heap")
        program.kill()
        program.wait()
    crashed = (tmp_path / "run.census").read_bytes()
    assert record(runtime, tmp_path, "") == []
    [kept] = tmp_path.glob("run.old-*.census")
    assert kept.read_bytes() == crashed
    assert heapcensus_json("info", tmp_path / "run.census")["finished"]


@every_runtime
def test_check_cannot_pass_on_the_run_before_a_mistyped_option(runtime, tmp_path):
    record(runtime, tmp_path, "")
    [line] = record(runtime, tmp_path, "interval=100")
    assert "'interval=100'" in line
    heapcensus("check", tmp_path / "run.census", "--max-peak", "1G", status=2)
    assert len(list(tmp_path.glob("*.census"))) == 1


@every_runtime
def test_a_file_that_is_taken_is_written_beside(runtime, tmp_path):
    (tmp_path / "run.census").write_text("my thesis")
    with ready_table(table_command(runtime), tmp_path, "", ENTRIES, 1) as program:
        pass
    assert (tmp_path / "run.census").read_text() == "my thesis"
    assert frames(tmp_path / f"run.{program.pid}.census")


@pytest.mark.parametrize("runtime", marked(runtimes.guile, runtimes.python))
def test_an_option_is_honoured_or_refused_in_one_line(runtime, tmp_path):
    [line] = record(runtime, tmp_path, "holders=on,snapshots=on")
    assert "snapshots=on" in line
    assert frames(tmp_path / "run.census", "holders")


@every_runtime
def test_a_signal_takes_a_census_of_an_idle_program(runtime, tmp_path):
    profile = tmp_path / "run.census"
    options = "signal=USR1,periodic=off"
    with ready_table(table_command(runtime), tmp_path, options, ENTRIES, 1) as program:
        os.kill(program.pid, signal.SIGUSR1)
        wait_for(profile, "heap")
    [census] = frames(profile)
    assert sum(row["bytes"] for row in census) > 24 * ENTRIES
    assert len(frames(profile, "holders")) == 1


@every_runtime
def test_run_takes_a_comma_in_the_name(runtime, tmp_path):
    profile = tmp_path / "a,b%p.census"
    line = [HEAPCENSUS, "run", "-o", tmp_path / "a,b%%p.census", "--"]
    run(*line, *table_command(runtime), input=f"{ENTRIES} 1\n", cwd=tmp_path)
    assert frames(profile)


@pytest.mark.packaging
@pytest.mark.parametrize("runtime", marked(runtimes.lua, runtimes.guile, runtimes.ghc))
def test_resident_memory_is_accounted_for(runtime, tmp_path):
    record(runtime, tmp_path, "", entries=500000)
    profile = tmp_path / "run.census"
    largest = max(rows(profile, "process"), key=lambda row: row["resident_bytes"])
    parts = [v for k, v in largest.items() if k.endswith("_bytes")]
    assert sum(parts) == 2 * largest["resident_bytes"] > 60e6
    assert largest["other_bytes"] < 0.03 * largest["resident_bytes"]
