"""The ways to take heapcensus in, as docs/install.md gives them."""

import os
import re
import shutil

import pytest
from harness import HEAPCENSUS, PREFIX, ROOT, heapcensus, need_program, rows, run
from pages import code_with

pytestmark = pytest.mark.packaging

PAGE = "docs/install.md"
LIBRARY = PREFIX / "lib/libheapcensus.so"

PROGRAM = """
#include <heapcensus/record.h>
int main(void) {
  hcen_config config = {.size = sizeof config, .out = "run.census"};
  hcen_recorder *recorder = hcen_open(&config, NULL);
  hcen_census *census = hcen_begin_heap(recorder);
  for (int i = 0; i < 3; i++) hcen_add(census, 7, 100);
  hcen_end(census);
  return hcen_close(recorder, NULL);
}
"""

LEAK = """
main :: IO ()
main = print (sum numbers) >> print (length numbers)
  where numbers = [1 .. 2000000] :: [Integer]
"""


@pytest.fixture(scope="module")
def version():
    return heapcensus("--version").stdout.split()[1]


@pytest.fixture(scope="module")
def moved_prefix(tmp_path_factory):
    moved = tmp_path_factory.mktemp("moved") / "prefix"
    return shutil.copytree(PREFIX, moved, symlinks=True)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    need_program("dpkg-deb")
    if not (ROOT / ".git").exists():
        pytest.skip("the tarball is made from a git checkout")
    folder = tmp_path_factory.mktemp("packages")
    run(ROOT / "tools/package", "--from", PREFIX, folder)
    return folder


@pytest.fixture
def source(packages, version, tmp_path):
    """The unpacked tarball."""
    run("tar", "-xf", packages / f"heapcensus-{version}.tar.gz", cwd=tmp_path)
    return tmp_path / f"heapcensus-{version}"


@pytest.fixture
def project(tmp_path):
    """A folder with vm.c."""
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "vm.c").write_text(PROGRAM)
    return folder


@pytest.fixture
def bazel_home(tmp_path):
    """An environment in which Bazel keeps its files here, and soon stops."""
    home = tmp_path / "home"
    home.mkdir()
    (home / ".bazelrc").write_text(
        f"startup --output_base={home}/bazel --max_idle_secs=3\n"
        "startup --host_jvm_args=-XX:TieredStopAtLevel=1\n"
        "build --compilation_mode=fastbuild\n"
    )
    return {"HOME": home}


def assert_records(program):
    folder = program.parent
    run(program, cwd=folder)
    [row] = rows(folder / "run.census")
    assert (row["bytes"], row["objects"]) == (300, 3)


def run_shown(text, prefix, folder):
    script = code_with(PAGE, "sh", text)
    run("bash", "-ec", script, env={"PREFIX": prefix}, cwd=folder)


def symbols(*arguments):
    listing = run("nm", "--defined-only", "--format=just-symbols", *arguments)
    return sorted(listing.stdout.split())


# ---- The library ----


def test_the_shared_library_exports_the_listed_names():
    listed = (ROOT / "packaging/exported-names.txt").read_text().split()
    assert symbols("--dynamic", LIBRARY) == listed
    # Lua's header is for its adapter's libraries.
    ours = [h for h in (PREFIX / "include").rglob("*.h") if h.name != "lua.h"]
    headers = "".join(header.read_text() for header in ours)
    assert sorted(re.findall(r"^HCEN_API [^(]*?(\w+)\(", headers, re.M)) == listed


def test_the_shared_library_has_a_soname_and_needs_only_libc():
    dynamic = run("objdump", "-p", LIBRARY).stdout
    assert re.findall(r"SONAME +(\S+)", dynamic) == ["libheapcensus.so.0"]
    assert set(re.findall(r"NEEDED +lib(\w+)", dynamic)) <= {"c", "pthread"}


def test_the_archive_defines_only_prefixed_names():
    names = symbols("--extern-only", PREFIX / "lib/libheapcensus.a")
    assert "hcen_open" in names
    assert [name for name in names if not name.startswith("hcen_")] == []


def test_every_file_that_states_the_version_agrees(version):
    assert f'version = "{version}"' in (ROOT / "MODULE.bazel").read_text()
    description = PREFIX / "lib/pkgconfig/heapcensus.pc"
    assert run("pkg-config", "--modversion", description).stdout.strip() == version


def test_a_program_builds_through_pkg_config(moved_prefix, project):
    run_shown("pkg-config", moved_prefix, project)
    assert str(moved_prefix) in run("ldd", project / "vm").stdout
    assert_records(project / "vm")


@pytest.mark.parametrize("target", ["heapcensus", "static"])
def test_a_program_builds_through_cmake(moved_prefix, project, target):
    need_program("cmake")
    lists = code_with(PAGE, "cmake", "find_package")
    (project / "CMakeLists.txt").write_text(
        lists.replace("::heapcensus", f"::{target}")
    )
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={moved_prefix}", cwd=project)
    run("cmake", "--build", "build", cwd=project)
    is_shared = str(moved_prefix) in run("ldd", project / "build/vm").stdout
    assert is_shared == (target != "static")
    assert_records(project / "build/vm")


def test_a_program_builds_from_the_amalgamation(project):
    program = PROGRAM.replace("<heapcensus/record.h>", '"heapcensus.h"')
    (project / "vm.c").write_text(program)
    run_shown("amalgamation", PREFIX, project)
    assert_records(project / "vm")

    strict = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    hidden = ["-shared", "-fPIC", "-fvisibility=hidden", "-DHCEN_API="]
    run("cc", *strict, *hidden, "heapcensus.c", "-o", "host.so", cwd=project)
    assert symbols("--dynamic", project / "host.so") == []


def test_a_program_builds_in_a_workspace_that_names_a_git_url(
    source, project, bazel_home
):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in ["init"], ["add", "."], ["commit", "-m", "Release"]:
        run("git", *author, *step, cwd=source)
    commit = run("git", "rev-parse", "HEAD", cwd=source).stdout.strip()
    workspace = code_with(PAGE, "starlark", "git_repository")
    workspace = workspace.replace("COMMIT", commit).replace("URL", source.as_uri())
    # A real workspace downloads Bazel's own rules; this one may not.
    shutil.copy(ROOT / "bazel/offline.bzl", project)
    workspace += 'load("//:offline.bzl", "offline_stand_ins")\noffline_stand_ins()\n'
    (project / "WORKSPACE").write_text(workspace)
    (project / "BUILD").write_text(code_with(PAGE, "starlark", "cc_binary"))

    others = ["@heapcensus//:read", "@heapcensus//:sampler"]
    run("bazel", "build", "//:vm", *others, env=bazel_home, cwd=project)
    assert_records(project / "bazel-bin/vm")


# ---- tools/install and tools/package ----


def test_the_library_alone_installs_from_the_tarball(source, project, bazel_home):
    prefix = project / "stage/opt/census"
    stale, foreign = prefix / "lib/heapcensus.old", prefix / "lib/other.so"
    listing = prefix / "share/heapcensus/installed-files"
    for file in stale, foreign, listing:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("lib/heapcensus.old\n")

    staged = {"DESTDIR": project / "stage", **bazel_home}
    run(source / "tools/install", "--library-only", "/opt/census", env=staged)
    shutil.rmtree(source)
    assert not (prefix / "bin").exists()
    run_shown("pkg-config", prefix, project)
    assert_records(project / "vm")

    run("sh", "-c", "xargs rm < share/heapcensus/installed-files", cwd=prefix)
    assert [file for file in prefix.rglob("*") if not file.is_dir()] == [foreign]


@pytest.mark.parametrize("script", ["install", "package"])
def test_a_script_explains_its_use(script):
    assert "usage:" in run(ROOT / "tools" / script, "--help").stdout
    for arguments in ["--prefix"], ["one", "two"]:
        assert "usage:" in run(ROOT / "tools" / script, *arguments, status=2).stderr


def test_nothing_installed_refers_to_the_checkout():
    found = run("grep", "-rlF", f"{ROOT}/", PREFIX, status=None)
    assert (found.returncode, found.stdout) == (1, "")
    links = [path for path in PREFIX.rglob("*") if path.is_symlink()]
    assert not any(os.path.isabs(os.readlink(link)) for link in links)


def assert_profiles_haskell(prefix, folder):
    need_program("ghc")
    (folder / "Main.hs").write_text(LEAK)
    command = prefix / "bin/heapcensus"
    cache = {"XDG_CACHE_HOME": folder / "cache"}
    run(command, "ghc", "-O", "Main.hs", env=cache, cwd=folder)
    options = {"HEAPCENSUS": "interval=10ms"}
    run(command, "run", "-o", "run.census", "--", "./Main", env=options, cwd=folder)
    assert max(row["objects"] for row in rows(folder / "run.census", "heap")) > 100000


@pytest.fixture(scope="module")
def unpacked_deb(packages, tmp_path_factory):
    [deb] = packages.glob("*.deb")
    assert "libc6" in run("dpkg-deb", "--field", deb, "Depends").stdout
    root = tmp_path_factory.mktemp("root")
    run("dpkg-deb", "--extract", deb, root)
    return root / "usr"


def test_the_unpacked_deb_profiles_a_program(unpacked_deb, project, tmp_path):
    assert_profiles_haskell(unpacked_deb, tmp_path)
    run_shown("pkg-config", unpacked_deb, project)
    assert_records(project / "vm")


@pytest.mark.parametrize(
    "interpreter, flag, code",
    [
        *[(lua, "-e", "t = {}") for lua in ("lua5.1", "lua5.4", "luajit")],
        ("guile", "-c", "(define t (list 1))"),
        ("/usr/bin/python3", "-c", "t = []"),
    ],
)
def test_the_unpacked_deb_profiles_an_interpreter(
    unpacked_deb, tmp_path, interpreter, flag, code
):
    line = [need_program(interpreter), flag, code]
    command, cache = unpacked_deb / "bin/heapcensus", {"XDG_CACHE_HOME": tmp_path}
    run(command, "run", "-o", "run.census", "--", *line, env=cache, cwd=tmp_path)
    assert rows(tmp_path / "run.census", "holders")


# ---- The man page and completion ----


def help_pages():
    """The long options in each command's help."""
    listing = heapcensus("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    commands = [line.split()[0] for line in listing.splitlines()]
    assert "top" in commands
    pattern = re.compile(r"^ {2,6}(?:-\w, )?(--[\w-]+)", re.M)
    return {c: pattern.findall(heapcensus(c, "--help").stdout) for c in commands}


def test_the_man_page_describes_every_command_and_option():
    page = PREFIX / "share/man/man1/heapcensus.1"
    shown = run(need_program("groff"), "-man", "-ww", "-Tascii", "-P-cbou", page)
    assert shown.stderr == ""
    sections = re.split(r"^   heapcensus (\w+)", shown.stdout, flags=re.M)
    by_command = dict(zip(sections[1::2], sections[2::2]))
    for command, options in help_pages().items():
        for option in options:
            assert re.search(rf"^ +(-\w, )?{option}\b", by_command[command], re.M)


def complete_in_bash(*words):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _heapcensus "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    completion = PREFIX / "share/bash-completion/completions/heapcensus"
    return run("bash", "-c", script, completion, HEAPCENSUS, *words).stdout.split()


def test_bash_completes_commands_options_and_choices():
    pages = help_pages()
    assert complete_in_bash("") == [*pages, "--help", "--version"]
    for command, options in pages.items():
        assert complete_in_bash(command, "--") == [*options, "--help"]
    assert complete_in_bash("export", "--format", "c") == ["csv", "census"]
    assert complete_in_bash("top", "") == []
    assert complete_in_bash("run", "--", "./Main", "--") == []


@pytest.mark.parametrize(
    "typed, completed",
    [
        ("lea", "leaks"),
        ("top --ser", "top --series"),
        ("export -f pp", "export -f pprof"),
    ],
)
def test_zsh_completes_commands_options_and_choices(typed, completed, tmp_path):
    (tmp_path / ".zshrc").write_text(
        f"fpath+=({PREFIX}/share/zsh/site-functions)\n"
        "autoload compinit; compinit -u -D\n"
        'heapcensus() { echo "$@" >line; exit }\n'
    )
    typist = 'zmodload zsh/zpty; zpty z zsh -i; zpty -w z "$0"; zpty -r z >/dev/null'
    keys = f"heapcensus {typed}\t"
    options = {"env": {"ZDOTDIR": tmp_path}, "cwd": tmp_path, "timeout": 60}
    run(need_program("zsh"), "-fc", typist, keys, status=None, **options)
    assert (tmp_path / "line").read_text() == completed + "\n"


def test_bazel_refuses_a_dependency_up_the_tree_or_into_it(source, bazel_home):
    wrong = {
        "lib/count": "//lib/record",
        "lib/profile": "//lib/findings",
        "lib/monitor": "//lib/read",
        "adapters/ghc": "//lib/base",
        "examples/tiny-vm": "//lib/monitor",
    }
    for package, target in {**wrong, "lib/report": "//lib/base"}.items():
        with open(source / package / "BUILD", "a") as build:
            build.write(f'filegroup(name = "probe", srcs = ["{target}"])\n')
    probes = [f"//{package}:probe" for package in [*wrong, "lib/report"]]
    line = ["bazel", "build", "--nobuild", "--keep_going", *probes]
    errors = run(*line, env=bazel_home, cwd=source, status=1).stderr
    refused = re.findall(r"is not visible from target '//(.*):probe'", errors)
    assert set(refused) == set(wrong)
