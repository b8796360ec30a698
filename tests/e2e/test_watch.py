"""heapcensus watch, of files that a test replaces as a recorder would."""

import json
import os
import signal
import subprocess

import pytest
from harness import HEAPCENSUS, frames, heapcensus, need_program
from planted import growing, without_its_end
from test_command import on_a_terminal


@pytest.fixture
def watch():
    started = []

    def start(*arguments):
        line = [HEAPCENSUS, "watch", "--interval=10ms", *arguments]
        started.append(subprocess.Popen(line, stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def part(path, number, seconds, **notes):
    return growing(path, "cache", seconds=seconds, profile="ab", part=number, **notes)


def test_follows_a_run_through_a_rotation_to_its_end(tmp_path, watch):
    live, draft = tmp_path / "a.census", tmp_path / "draft"
    process = watch(live, "--prometheus", tmp_path / "a.prom")
    without_its_end(part(draft, 1, range(1, 3))).rename(live)
    first = json.loads(process.stdout.readline())
    assert (first["time"], first["finished"]) == (2, False)
    assert first["verdict"] == "too-few-frames"

    part(tmp_path / "a.part-ab-1.census", 1, range(1, 28), continued="yes")
    part(draft, 2, range(28, 31)).rename(live)
    last = json.loads(process.stdout.readline())
    assert (last["time"], last["finished"], last["frames"]) == (30, True, 30)
    assert [suspect["name"] for suspect in last["suspects"]] == ["_G.cache"]
    assert process.wait(60) == 0
    metrics = (tmp_path / "a.prom").read_text()
    assert 'heapcensus_recorded_seconds{profile="a.census"} 30.0\n' in metrics


def test_a_run_that_is_still_going_gets_a_verdict_and_a_count_ends_it(tmp_path):
    path = without_its_end(growing(tmp_path / "a.census"))
    update = json.loads(heapcensus("watch", path, "--count=1").stdout)
    assert (update["verdict"], update["finished"]) == ("no-leak", False)


def test_ends_by_itself_when_the_recorder_has_gone(tmp_path):
    path = without_its_end(growing(tmp_path / "a.census", pid=7))
    result = heapcensus("watch", path, "--interval=100ms", timeout=120)
    assert "killed" in result.stderr and result.stdout.count("\n") == 1


def test_a_signal_ends_it(tmp_path, watch):
    process = watch(without_its_end(growing(tmp_path / "a.census")))
    process.stdout.readline()
    process.terminate()
    assert process.wait(60) in (0, -signal.SIGTERM)


def test_redraws_a_terminal(tmp_path):
    path = growing(tmp_path / "a.census", "cache", job="server", pid=7)
    screen = on_a_terminal("watch", path, NO_COLOR="1")
    assert screen.startswith("\x1b[H\x1b[2Jserver at 30.000 s, finished")
    assert "_G.cache" in screen


def test_refuses_what_is_no_profile(tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert "not a census" in heapcensus("watch", tmp_path / "notes", status=2).stderr
    heapcensus("watch", tmp_path / "notes", "--interval=0", status=2)


@pytest.mark.lua
@pytest.mark.unsanitized
def test_follows_a_real_recorder_through_its_rotations(tmp_path, watch):
    (tmp_path / "app.lua").write_text(
        """kept = {}
while not io.open("stop") do
  for i = 1, 20 do kept[#kept + 1] = {i} end
  local stop = os.clock() + 0.001
  while os.clock() < stop do local _ = {} end
end"""
    )
    profile = tmp_path / "a.census"
    line = [HEAPCENSUS, "run", "-o", profile, need_program("lua5.4"), "app.lua"]
    options = {**os.environ, "HEAPCENSUS": "interval=2ms,disk=256K"}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(line, cwd=tmp_path, env=options, stdout=quiet) as program:
        try:
            watcher = watch(profile)
            for text in watcher.stdout:
                update = json.loads(text)
                if update["suspects"] and len([*tmp_path.glob("a.part-*")]) > 1:
                    (tmp_path / "stop").touch()
                assert update["time"] < 120
        finally:
            (tmp_path / "stop").touch()
    assert (program.returncode, watcher.wait(60)) == (0, 0)
    assert update["finished"] and update["resident_bytes"] > 0
    assert update["suspects"][0]["name"] == "_G.kept"
    assert update["frames"] == len(frames(profile))
