"""The adapter's own sources, with each version of GHC and each way of linking."""

import re
import shutil
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from ghc_checks import exact_frames, info, total
from ghc_harness import PROGRAMS, Program, build, ghc_version, run_beside_ghc
from harness import PREFIX, frames, rows, run

pytestmark = pytest.mark.ghc

PACKAGE = PREFIX / "share/heapcensus/ghc"
STRICT = ["-std=gnu11", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-D_GNU_SOURCE"]


def folders_of_runtime(field, cwd):
    question = ["ghc-pkg", "field", "rts", field, "--simple-output"]
    return run_beside_ghc(*question, cwd=cwd).stdout.split()


def compile_adapter(sources, folder, *flags):
    headers = [f"-isystem{path}" for path in folders_of_runtime("include-dirs", folder)]
    line = ["gcc", "-c", *STRICT, *flags, *headers, f"-I{PACKAGE}"]

    def compile_one(source):
        output = folder / f"{source.parent.name}-{source.stem}.o"
        run(*line, source, "-o", output)
        return output

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(compile_one, sources))


def link_option():
    description = (PACKAGE / "heapcensus.cabal").read_text()
    return re.search(r"ld-options: +(\S+)", description)[1]


@pytest.mark.parametrize("way", [[], ["-DPROFILING"]], ids=["plain", "profiled"])
def test_compiles_without_a_warning(tmp_path, way):
    sources = sorted(PACKAGE.glob("adapters/**/*.c"))
    assert len(compile_adapter(sources, tmp_path, "-fsyntax-only", *way)) > 20


@pytest.fixture(scope="module")
def sanitized(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sanitized")
    sources = [p for p in PACKAGE.glob("**/*.c") if p.parent.name != "preload"]
    objects = compile_adapter(sources, folder, "-fsanitize=address", "-g1")
    shutil.copy(PROGRAMS / "Objects.hs", folder)
    linking = [
        f"-optl{word}" for word in ["-fsanitize=address", link_option(), *objects]
    ]
    line = ["ghc", "-O", "-rtsopts", "-threaded", *linking, "Objects.hs"]
    run_beside_ghc(*line, cwd=folder)
    return Program(folder / "Objects")


@pytest.mark.ghc_once
@pytest.mark.parametrize(
    "options, least_frames",
    # A snapshot gives way to each of the program's own collections.
    [("threads=2,allocations=on,sample=1ms", 10), ("snapshots=on,hugepages=on", 1)],
)
def test_runs_under_the_address_sanitizer(tmp_path, sanitized, options, least_frames):
    profile = tmp_path / "run.census"
    env = {
        "HEAPCENSUS": f"out={profile},interval=5ms,holders=on,{options}",
        "ASAN_OPTIONS": "detect_leaks=0",  # The runtime's own are many.
    }
    result = run_beside_ghc(sanitized.path, "+RTS", "-N2", cwd=tmp_path, env=env)
    assert result.stderr == ""
    assert len(frames(profile, "holders")) >= least_frames
    assert not any("crash" in note for note in info(profile)["notes"])


def test_markers_are_heard_without_an_eventlog(tmp_path):
    profile, _ = build(PROGRAMS / "Objects.hs").record(tmp_path)
    assert "records" in [marker["text"] for marker in info(profile)["markers"]]


def test_a_static_runtime_that_the_linker_did_not_wrap_is_counted(tmp_path):
    """Calls within one object file do not go through --wrap."""
    (archive,) = [
        path
        for folder in folders_of_runtime("library-dirs", tmp_path)
        for path in Path(folder).glob("libHSrts*.a")
        if path.stem.partition("_")[2] == ("l" if ghc_version() < (9, 4) else "")
    ]
    run("ld", "-r", "--whole-archive", archive, "-o", tmp_path / "runtime.o")
    run("ar", "rc", tmp_path / archive.name, tmp_path / "runtime.o")
    program = build(PROGRAMS / "Service.hs", f"-L{tmp_path}")
    options = "interval=20ms,holders=on,allocations=on"
    profile, result = program.record(tmp_path, "grow", "200", options=options)
    assert "allocations=" in result.stderr and not rows(profile, "allocations")
    heap = exact_frames(profile)
    assert max(total(f, "objects", name="main:Main.Request") for f in heap) > 1e5


READ_PACKAGE = """
    import qualified Data.ByteString as Bytes
    import Distribution.Compiler
    import Distribution.PackageDescription
    import Distribution.PackageDescription.Configuration
    import Distribution.PackageDescription.Parsec
    import Distribution.System
    import Distribution.Types.ComponentRequestedSpec
    import Heapcensus

    describe system = do
      text <- Bytes.readFile "heapcensus.cabal"
      let Just package = parseGenericPackageDescriptionMaybe text
          compiler = unknownCompilerInfo buildCompilerId NoAbiTag
          settle = finalizePD mempty defaultComponentRequestedSpec (const True)
          Right (settled, _) = settle (Platform X86_64 system) compiler [] package
          Just built = libBuildInfo <$> library settled
      print [null (ldOptions built), null (cSources built), null (cppOptions built)]

    main = do
      describe Linux >> describe OSX
      census >> marker "" >> whereFrom () >>= print
"""


@pytest.mark.ghc_once
def test_the_package_builds_and_records_nothing_elsewhere_than_on_linux(tmp_path):
    (tmp_path / "Read.hs").write_text(textwrap.dedent(READ_PACKAGE))
    line = ["ghc", "-w", "-ihaskell", "-e", "main", tmp_path / "Read.hs"]
    result = run_beside_ghc(*line, cwd=PACKAGE)
    assert result.stdout == "[False,False,False]\n[True,True,True]\nNoMap\n"
