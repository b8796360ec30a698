"""The GHC adapter in real projects: Cabal, splices, -prof, -dynamic, a C main."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from ghc_checks import bands, exact_frames, hp_samples, info, total
from ghc_harness import PROGRAMS, build, ghc_version, has_info_table_map, run_beside_ghc
from harness import HEAPCENSUS, PREFIX, ROOT, frames, need_program

pytestmark = pytest.mark.ghc

PACKAGE = PREFIX / "share/heapcensus/ghc"
WORKSPACE = Path(__file__).parent / "programs/workspace"


def files_under(folder):
    return sorted(folder.rglob("*"))


def cabal_environment(folder):
    """With no package server."""
    need_program("cabal")
    home = folder / "cabal"
    home.mkdir()
    (home / "config").touch()
    return {"CABAL_DIR": home}


@pytest.fixture
def cabal(tmp_path):
    """Runs cabal in a copy of the example project."""
    project = tmp_path / "project"
    shutil.copytree(ROOT / "examples/haskell/cabal-project", project)
    (project / "cabal.project").write_text(f"packages: . {PACKAGE}\n")
    env = cabal_environment(tmp_path)

    def run_cabal(command, *arguments, **options):
        line = ["cabal", command, "--offline", *arguments]
        return run_beside_ghc(*line, cwd=project, env=env, **options)

    return run_cabal


def test_run_reports_on_each_test_of_an_unchanged_cabal_project(tmp_path):
    project = shutil.copytree(WORKSPACE, tmp_path / "it's a project")
    sources, installed = files_under(project), files_under(PACKAGE)
    env = cabal_environment(tmp_path)
    cabal = [HEAPCENSUS, "cabal"]
    line = [HEAPCENSUS, "run", "--json", "-o", tmp_path / "run.census", "--", *cabal]
    run_beside_ghc(
        *cabal,
        "build",
        "--offline",
        "all:tests",
        "--enable-tests",
        cwd=project,
        env=env,
    )
    testing = ["test", "--offline", "--enable-tests", "all"]
    result = run_beside_ghc(*line, *testing, cwd=project / "shop", env=env)

    jobs = {info(profile)["job"] for profile in tmp_path.glob("*.census")}
    assert jobs == {"leaky", "tidy"}
    suspect = json.loads(result.stdout)["suspects"][0]
    assert "Store.orders" in suspect["name"]
    blamed = next(site for site in suspect["sites"] if site["role"] != "holds")
    assert (blamed["file"], blamed["line"]) == ("src/Store.hs", 13)
    assert "IntMap.insert key [key]" in blamed["source"]
    unchanged = [
        path for path in files_under(project) if "dist-newstyle" not in path.parts
    ]
    assert (unchanged, files_under(PACKAGE)) == (sources, installed)


def test_cabal_command_refuses_what_would_put_the_adapter_in_the_store(tmp_path):
    result = run_beside_ghc(HEAPCENSUS, "cabal", "install", cwd=tmp_path, status=2)
    assert "build, run, test" in result.stderr


def test_cabal_project_with_splices_records_and_loads_in_ghci(cabal, tmp_path):
    installed = files_under(PACKAGE)
    cabal("build", "exe:orders")
    assert files_under(PACKAGE) == installed
    (program,) = tmp_path.glob("**/build/orders/orders")

    profile = tmp_path / "run.census"
    options = {"HEAPCENSUS": f"out={profile},interval=1h"}
    result = run_beside_ghc(program, cwd=tmp_path, env=options)
    order, handle, _ = result.stdout.splitlines()
    if has_info_table_map():
        assert (order, handle) == ("an order: made in Orders", "stdout: not in the map")
    else:
        assert (order, handle) == ("an order: no map", "stdout: no map")
    markers = {marker["text"]: marker["time"] for marker in info(profile)["markers"]}
    assert list(markers) == ["loading", "loaded"]
    asked = next(f for f in exact_frames(profile) if f[0]["time"] > markers["loaded"])
    assert total(asked, "objects", module="Orders", kind="CONSTR_0_2") == 5000

    typed = 'Heapcensus.census >> length <$> loadOrders 42\nputStrLn "done"\n'
    session = cabal("repl", "lib:orders", input=typed)
    assert "42\n" in session.stdout and "done\n" in session.stdout


def cost_centre_name(centre):
    is_caf = centre["label"] == "CAF"
    return f"{centre['module']}.CAF" if is_caf else centre["label"]


def stacks_of_prof_file(path):
    """Allocation and entries by stack, from the file of +RTS -pj."""
    report = json.loads(path.read_text())
    names = {c["id"]: cost_centre_name(c) for c in report["cost_centres"]}
    allocation, entries = Counter(), Counter()
    waiting = [((), report["profile"])]
    while waiting:
        parent, node = waiting.pop()
        stack = (*parent, names[node["id"]])
        allocation[stack] += node["alloc"]
        entries[stack] += node["entries"]
        waiting += [(stack, child) for child in node["children"]]
    return allocation, entries


def as_hc_spells(row):
    return "/".join(reversed(row["stack"][1:])) or "MAIN"


@pytest.mark.ghc_prof
def test_profiled_build_agrees_with_hc_and_the_prof_file(tmp_path):
    program = build(PROGRAMS / "CostCentres.hs", "-prof", "-fprof-auto")
    flags = ["+RTS", "-hc", "-i0", "-L500", "-pj"]
    if ghc_version() < (9, 2):
        flags.append("-xt")  # Count threads and stacks, as later versions do.
    profile, _ = program.record(tmp_path, *flags, options="threads=2")

    ours, theirs = exact_frames(profile), hp_samples(tmp_path / "CostCentres.hp")
    assert len(ours) == len(theirs)
    for frame, sample in zip(ours, theirs):
        expected = Counter()
        for band, size in sample.items():
            expected[band.split(")", 1)[-1]] += size
        # GHC miscounts pinned arrays, and leaves out its profiling headers.
        pinned = {as_hc_spells(row) for row in frame if row["kind"] == "ARR_WORDS"}
        aside = pinned | {"PINNED", "OVERHEAD_of"}
        found = bands(frame, as_hc_spells)
        for band in (set(found) | set(expected)) - aside:
            assert found[band] == expected[band], band
    assert any("plant/forest" in band for sample in theirs for band in sample)

    trees = frames(profile, "cost-centres")
    assert len(trees) == len(ours) + 1
    allocation, entries = Counter(), Counter()
    for row in trees[-1]:
        allocation[tuple(row["stack"])] += row["allocated_bytes"]
        entries[tuple(row["stack"])] += row["entries"]
    assert (allocation, entries) == stacks_of_prof_file(tmp_path / "CostCentres.prof")


def unadapted(name, *flags):
    return build(PROGRAMS / name, "-dynamic", *flags, adapter=False)


@pytest.mark.parametrize("flags", [[], ["-threaded"]], ids=["plain", "threaded"])
def test_run_preloads_into_a_dynamic_program(tmp_path, flags):
    program = unadapted("Service.hs", *flags)
    profile, result = program.run_command(tmp_path, "grow", "300")
    assert "main:Main.Request" in result.stdout
    assert len(exact_frames(profile)) >= 8
    assert info(profile)["finished"]


@pytest.mark.parametrize("others", [{}, {"LD_PRELOAD": "libm.so.6"}])
def test_children_do_not_inherit_the_preload(tmp_path, others):
    _, result = unadapted("Service.hs").run_command(
        tmp_path, "spawn", "sh", "-c", 'echo "[${LD_PRELOAD-unset}]"', env=others
    )
    assert f"[{others.get('LD_PRELOAD', 'unset')}]\n" in result.stdout


def test_preloaded_frames_are_flagged_after_a_deadlock(tmp_path):
    # Following GHC's own profile is the way to a census at every collection.
    profile, _ = unadapted("Objects.hs").run_command(tmp_path, "+RTS", "-hT", "-i1000")
    exact_frames(profile)
    heap = next(s for s in info(profile)["series"] if s["name"] == "heap")
    assert (heap["flagged_frames"], heap["flags"]) == (1, ["estimated"])


def test_builds_a_dynamic_program_with_a_splice_and_a_c_main(tmp_path):
    for name in ["Embedded.hs", "embedded_main.c"]:
        shutil.copy(PROGRAMS / name, tmp_path)
    sources = ["-no-hs-main", "Embedded.hs", "embedded_main.c", "-o", "embedded"]
    if ghc_version() >= (9, 12):  # On its own too, it loads the C file for the splice.
        run_beside_ghc(HEAPCENSUS, "ghc", "-dynamic", "Embedded.hs", cwd=tmp_path)
    run_beside_ghc(HEAPCENSUS, "ghc", "-dynamic", *sources, cwd=tmp_path)
    result = run_beside_ghc(HEAPCENSUS, "run", "-o", "p", "./embedded", cwd=tmp_path)
    assert result.stdout.startswith("42\n")
    exact_frames(tmp_path / "p")
    assert info(tmp_path / "p")["finished"]


def test_shared_library_records_in_a_host_written_in_c(tmp_path):
    for name in ["Exported.hs", "exported_host.c"]:
        shutil.copy(PROGRAMS / name, tmp_path)
    flags = ["-O", "-shared", "-dynamic", "-fPIC", "-flink-rts", "-o", "libanswer.so"]
    run_beside_ghc(HEAPCENSUS, "ghc", *flags, "Exported.hs", cwd=tmp_path)
    # The library brings the runtime, whose hs_exit the host also calls.
    needed = run_beside_ghc("ldd", "libanswer.so", cwd=tmp_path).stdout
    runtime = re.search(r"=> (.*)/libHSrts", needed)[1]
    flags = f"-Wl,--copy-dt-needed-entries,-rpath,{tmp_path}:{runtime}"
    linking = [flags, "./libanswer.so", "-o", "host"]
    run_beside_ghc("cc", "exported_host.c", *linking, cwd=tmp_path)
    assert run_beside_ghc("./host", cwd=tmp_path).stdout == "4200\n"
    env = {"HEAPCENSUS": "out=p,interval=1h"}
    assert run_beside_ghc("./host", cwd=tmp_path, env=env).stdout == "4200\n"
    name = "main:Exported.Exported"
    assert max(total(f, "objects", name=name) for f in frames(tmp_path / "p")) == 4200
