"""When the GHC adapter takes a census, and how it lives with its host."""

import json
import os
import resource
import signal

import pytest
from ghc_checks import exact_frames, frame_count, info, total, wait_for_frames
from ghc_harness import PROGRAMS, build, run_beside_ghc, started_beside_ghc
from harness import HEAPCENSUS, data, frames, heapcensus

pytestmark = pytest.mark.ghc

both_runtimes = pytest.mark.parametrize(
    "flags", [[], ["-threaded"]], ids=["plain", "threaded"]
)


def service(*flags):
    return build(PROGRAMS / "Service.hs", *flags)


def running(program, profile, *arguments, options):
    env = {"HEAPCENSUS": f"out={profile},{options}"}
    return started_beside_ghc(program.path, *arguments, cwd=profile.parent, env=env)


def only_line(result):
    (line,) = result.stderr.splitlines()
    assert line.startswith("heapcensus: ")
    return line


@both_runtimes
def test_samples_a_program_that_mostly_sleeps(tmp_path, flags):
    program = build(data("programs/Idle.hs"), *flags)
    profile, _ = program.record(tmp_path, options="interval=50ms")
    assert len(exact_frames(profile)) >= 15


@both_runtimes
def test_samples_a_program_that_hardly_allocates(tmp_path, flags):
    profile, _ = service(*flags).record(tmp_path, "doze", options="interval=50ms")
    assert len(exact_frames(profile)) >= 10


def test_a_budget_skips_censuses(tmp_path):
    counts = []
    for options in ["interval=1h", "interval=1h,budget=0.1%"]:
        profile, _ = service().record(tmp_path, "churn", options=options)
        counts.append(len(exact_frames(profile)))
    assert counts[0] >= 30
    assert counts[1] < counts[0] / 2


@both_runtimes
def test_a_program_that_ends_at_once_gets_a_frame(tmp_path, flags):
    profile, _ = service(*flags).record(tmp_path, options="interval=1h")
    assert len(exact_frames(profile)) == 1
    assert info(profile)["finished"]


@both_runtimes
@pytest.mark.parametrize("ending, status", [("fail", 7), ("quit", 0)])
def test_any_exit_finishes_the_file(tmp_path, flags, ending, status):
    profile, _ = service(*flags).record(tmp_path, ending, status=status)
    assert info(profile)["finished"]


def test_a_killed_run_keeps_every_finished_frame(tmp_path):
    profile = tmp_path / "run.census"
    with running(service(), profile, "grow", "20000", options="interval=20ms"):
        seen = wait_for_frames(profile, 5)
    heap = frames(profile)
    assert len(heap) >= seen
    assert all("kind" in row for frame in heap for row in frame)
    assert not info(profile)["finished"]
    heapcensus("info", "--strict", profile, status=3)


@both_runtimes
@pytest.mark.parametrize(
    "pace", ["interval=1h", "periodic=off,holders=on,snapshots=on"]
)
def test_a_signal_takes_a_census_of_a_sleeping_service(tmp_path, flags, pace):
    options = f"{pace},signal=USR1"
    arguments = ["sleep", "+RTS", "-I0"]
    profile = tmp_path / "run.census"
    with running(service(*flags), profile, *arguments, options=options) as started:
        process, pid = started
        assert process.stdout.readline() == "ready\n"
        assert frame_count(profile) == 0
        for count in (1, 2, 3):
            os.kill(pid, signal.SIGUSR1)
            assert wait_for_frames(profile, count) == count
        for _ in range(200):
            os.kill(pid, signal.SIGUSR1)
        wait_for_frames(profile, 4)
        os.kill(pid, signal.SIGINT)
        assert process.wait(60) == 128 + signal.SIGINT
    assert info(profile)["finished"]
    assert len(frames(profile, "holders")) >= (4 if "holders" in pace else 0)


@both_runtimes
def test_each_forked_child_has_a_profile_of_its_own(tmp_path, flags):
    profile, result = service(*flags).record(tmp_path, "fork", options="interval=2ms")
    assert result.stdout == "3000\nJust (Exited ExitSuccess)\n" * 5
    assert result.stderr == ""
    children = set(tmp_path.iterdir()) - {profile}
    assert len(children) == 5
    for written in [profile, *children]:
        heapcensus("info", "--strict", written)
        requests = [total(f, name="main:Main.Request") for f in exact_frames(written)]
        assert any(requests) == (written != profile)


def test_run_reports_the_worst_of_several_programs(tmp_path):
    script = '"$0" grow 300 && "$0" doze'
    line = [HEAPCENSUS, "run", "-o", "p.census", "--json", "--", "sh", "-c", script]
    result = run_beside_ghc(*line, service().path, cwd=tmp_path)
    assert json.loads(result.stdout)["verdict"] == "leak"
    profiles = list(tmp_path.glob("*.census"))
    assert len(profiles) == 2
    heapcensus("check", "--no-leak", *profiles, status=1)


def test_the_frames_from_before_an_exec_are_kept(tmp_path):
    program = build(PROGRAMS / "Service.hs")
    program.record(tmp_path, "become", program.path, options="interval=2ms")
    peaks = [max(map(total, frames(path))) for path in tmp_path.glob("*.census")]
    assert sorted(peak > 1 << 20 for peak in peaks) == [False, True]


@both_runtimes
def test_a_spike_between_two_intervals_is_seen(tmp_path, flags):
    profile, _ = service(*flags).record(tmp_path, "spike")
    heapcensus("check", "--max-peak", "20M", profile, status=1)


def test_children_do_not_inherit_the_file(tmp_path):
    _, result = service().record(tmp_path, "spawn", "ls", "-l", "/proc/self/fd")
    assert "/proc/" in result.stdout
    assert ".census" not in result.stdout


def test_records_nothing_unless_asked(tmp_path):
    result = run_beside_ghc(service().path, "grow", "3", cwd=tmp_path)
    assert (result.stdout, result.stderr) == ("3000\n", "")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options, runtime_flags, cause",
    [
        ("interval=soon", [], "interval"),
        ("signal=KILL", [], "signal"),
        ("colour=red", [], "colour"),
        ("out=missing/run.census", [], "missing/run.census"),
        ("snapshots=off", ["--nonmoving-gc"], "--nonmoving-gc"),
        ("snapshots=off", ["-w"], "-w"),
    ],
)
def test_runs_on_after_one_line(tmp_path, options, runtime_flags, cause):
    arguments = ["grow", "20", "+RTS", *runtime_flags]
    _, result = service().record(tmp_path, *arguments, options=options)
    assert result.stdout == "20000\n"
    assert cause in only_line(result)
    assert not list(tmp_path.iterdir())


@both_runtimes
def test_a_file_size_limit_stops_only_the_recording(tmp_path, flags):
    program = service(*flags)
    profile, _ = program.record(tmp_path, "grow", "100", options="interval=1ms")
    limit = profile.stat().st_size * 2 // 3
    _, result = program.record(
        tmp_path,
        *["grow", "300"],
        options="interval=1ms",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert result.stdout == "300000\n"
    assert "run.census" in only_line(result)
    assert frames(profile)
