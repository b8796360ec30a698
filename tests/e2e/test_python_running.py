"""Unchanged Python programs under `heapcensus run`, and the other ways in."""

import json
import re
from pathlib import Path

import pytest
from harness import PREFIX, frames, heapcensus, heapcensus_json, rows, run
from python_harness import (
    ENVIRONMENT,
    PACKAGE_PATH,
    PROGRAMS,
    PYTHONS,
    interpreter,
    record,
    under_run,
    write_script,
)

SERVICES = sorted(PROGRAMS.glob("services/*_*.py"))


def expected(service):
    text = service.read_text()
    guilty = [n for n, line in enumerate(text.split("\n"), 1) if "# guilty" in line]
    holder = re.search(r"^# holder: (.*)", text, re.MULTILINE)
    return holder and holder[1], guilty


@pytest.mark.parametrize("service", SERVICES, ids=lambda path: path.stem)
def test_a_service_gets_its_answer(service, tmp_path):
    # Flask is installed for Debian's Python only. The others take turns.
    takes_newest = SERVICES.index(service) % 2 and "flask" not in service.stem
    profile = tmp_path / "run.census"
    under_run(interpreter("newest" if takes_newest else "debian"), service, profile)
    answer = heapcensus_json("leaks", profile)
    holder, guilty = expected(service)
    assert answer["verdict"] == ("leak" if holder else "no-leak")
    assert not [f for f in answer["findings"] if f["kind"] == "waste"]
    if holder:
        suspect = answer["suspects"][0]
        assert holder in suspect["name"]
        blamed = next(site for site in suspect["sites"] if site["role"] != "holds")
        assert Path(blamed["file"]).name == service.name and blamed["line"] in guilty
        assert not re.search("GHC|RTS|thunk", heapcensus("leaks", profile).stdout)


@pytest.mark.parametrize("which", PYTHONS)
def test_a_forked_worker_has_a_profile_of_its_own(which, tmp_path):
    script = """
        import multiprocessing, subprocess, time
        kept = []
        def work():
            for _ in range(150):
                kept.append(bytes(100000))
                time.sleep(0.01)
        subprocess.run(["true"], preexec_fn=lambda: None)
        worker = multiprocessing.get_context("fork").Process(target=work)
        worker.start()
        worker.join()
    """
    script, profile = write_script(tmp_path, script), tmp_path / "run.census"
    result = under_run(interpreter(which), script, profile, "--json")
    answer = json.loads(result.stdout)
    assert (answer["verdict"], answer["suspects"][0]["name"]) == ("leak", "app.kept")
    assert len(list(tmp_path.glob("*.census"))) == 2
    assert "Warning" not in result.stderr


@pytest.mark.parametrize("which", PYTHONS)
def test_the_process_series_adds_up(which, tmp_path):
    script = """
        import ctypes, time, heapcensus
        small = [(n, str(n)) for n in range(1000, 601000)]
        large = [b"x" * 100000 for _ in range(400)]
        libc = ctypes.CDLL(None)
        libc.malloc.restype = ctypes.c_void_p
        for _ in range(300): ctypes.memset(libc.malloc(100000), 1, 100000)
        heapcensus.census()
        print(open("/proc/self/statm").read().split()[1])
    """
    profile, pages = record(interpreter(which), tmp_path, script, "holders=on")
    last = rows(profile, "process")[-1]
    assert last["resident_bytes"] == pytest.approx(int(pages) * 4096, rel=0.05)
    assert last["other_bytes"] < 0.03 * last["resident_bytes"]
    assert last["live_bytes"] > 40e6 + 600000 * 120
    assert 30e6 <= last["malloc_used_bytes"] < 34e6


def test_a_signal_takes_a_census_of_an_idle_program(tmp_path):
    script = """
        import os, signal, time
        kept = [bytes(5000)]
        os.kill(os.getpid(), signal.SIGUSR1)
        time.sleep(1)
    """
    options = "signal=USR1,periodic=off"
    profile, _ = record(interpreter("debian"), tmp_path, script, options)
    (frame,) = frames(profile, "holders")
    assert ["app", ".kept", "[*]"] in [row["stack"] for row in frame]


def test_the_script_is_recorded_without_its_arguments(tmp_path):
    python = interpreter("debian")
    script = write_script(tmp_path, "import sys; print(sys.argv[1:], sys.path)")
    plain = run(python, script, "-x", "secret", cwd=tmp_path).stdout
    env = {**ENVIRONMENT, "PYTHONPATH": PACKAGE_PATH / "heapcensus/startup"}
    for words, job in [([script], script), (["-Bm", "app"], "-m app")]:
        env["HEAPCENSUS"] = "out=job.census"
        result = run(python, *words, "-x", "secret", env=env, cwd=tmp_path)
        assert result.stdout == plain
        shown = heapcensus("info", tmp_path / "job.census").stdout
        assert f"python3 {job}\n" in shown and "secret" not in shown


def test_the_users_own_sitecustomize_still_runs(tmp_path):
    write_script(tmp_path, "print('customised')", "sitecustomize.py")
    line = ["run", "-o", "run.census", "--", interpreter("debian"), "-c", "print(1)"]
    result = heapcensus(*line, env={"PYTHONPATH": tmp_path}, cwd=tmp_path)
    assert result.stdout.startswith("customised\n1\n")
    assert frames(tmp_path / "run.census")


def test_a_bad_option_gets_one_line_and_the_program_runs_on(tmp_path):
    env = {"PYTHONPATH": PACKAGE_PATH / "heapcensus/startup", "HEAPCENSUS": "holdrs=on"}
    result = run(interpreter("debian"), "-Bc", "print(1)", env=env, cwd=tmp_path)
    assert result.stdout == "1\n"
    assert result.stderr.count("\n") == 1 and "holdrs" in result.stderr


USES_THE_CALLS = """
    import heapcensus
    class Early: pass
    def fill() -> None: kept.extend(Early() for _ in range(10))
    kept: list[Early] = []
    assert not heapcensus.census()
    for name in ["first", "second"]:
        heapcensus.start(f"out={name}.census,holders=on,periodic=off")
        heapcensus.marker(name)
        fill()
        assert heapcensus.census()
        try: heapcensus.start()
        except RuntimeError as error: print(error)
        heapcensus.stop()
    for options in ["colour=red", "out=/no/such/folder/x.census"]:
        try: heapcensus.start(options)
        except (ValueError, OSError) as error: print(type(error).__name__)
"""


@pytest.mark.packaging
@pytest.mark.parametrize("which", PYTHONS)
def test_a_wheel_installs_and_stands_alone(which, tmp_path):
    def quietly(python, *words):
        return run(python, *words, env=ENVIRONMENT, cwd=tmp_path).stdout

    source = PREFIX / "share/heapcensus/adapters/python"
    pip = [interpreter(which), "-m", "pip", "--disable-pip-version-check"]
    quietly(*pip, "wheel", "--no-index", source)
    (wheel,) = tmp_path.glob("heapcensus-*.whl")
    quietly(interpreter(which), "-m", "venv", "--without-pip", "venv")
    python = tmp_path / "venv/bin/python"
    quietly(*pip, "--python", python, "install", "--no-index", wheel)

    script = write_script(tmp_path, USES_THE_CALLS)
    refusals = ["heapcensus is recording already"] * 2 + ["ValueError", "OSError"]
    assert quietly(python, script).splitlines() == refusals
    for name, count in [("first", 10), ("second", 20)]:
        profile = tmp_path / f"{name}.census"
        items = ["app", ".kept", "[*]"]
        (early,) = [row for row in rows(profile, "holders") if row["stack"] == items]
        assert (early["name"], early["objects"]) == ("app.Early", count)
        assert name in heapcensus("info", profile).stdout.replace(str(profile), "")
    if which == "debian":  # Its mypy cannot ask a much newer Python.
        quietly("mypy", "--strict", "--python-executable", python, script)

    for profile in tmp_path.glob("*.census"):
        profile.unlink()
    quietly(python, "-m", "heapcensus", PROGRAMS / "services/leak_cache.py")
    (profile,) = tmp_path.glob("*.census")
    assert "_entries" in heapcensus_json("leaks", profile)["suspects"][0]["name"]
