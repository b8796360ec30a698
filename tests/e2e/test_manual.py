"""The manual's commands, run as they are written, and its links."""

import os
import re
import shutil

import pytest
from ghc_harness import ghc_environment
from harness import PREFIX, ROOT, need_program, run
from python_harness import interpreter

DOCS = ROOT / "docs"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n", re.MULTILINE | re.DOTALL)
EXTENSIONS = {"lua": "lua", "scheme": "scm", "python": "py", "haskell": "hs"}
# The product is installed already, and the tests are not run from a test.
INSTALLS = re.compile(r"^(sudo apt-get|tools/).*\n", re.MULTILINE)


def programs_of(page):
    """Each block of code that the sentence before it gives a file's name."""
    parts = BLOCK.split(page.read_text())
    for before, language, code in zip(parts[0::3], parts[1::3], parts[2::3]):
        pattern = rf"`([\w-]+\.{EXTENSIONS.get(language)})`"
        names = re.findall(pattern, before.rstrip().split("\n\n")[-1])
        if names:
            yield names[-1], code


def follow(page, folder, env=None, rewrite=lambda script: script):
    """Saves a page's programs and runs its commands. Gives what they printed."""
    for name, code in programs_of(page):
        (folder / name).write_text(code)
    blocks = [code for kind, code in BLOCK.findall(page.read_text()) if kind == "sh"]
    home = folder / "home"
    home.mkdir()
    (home / ".local").symlink_to(PREFIX)
    env = {"PATH": os.environ["PATH"], **(env or {})}
    env.update(HOME=home, PREFIX=PREFIX, PATH=f"{PREFIX}/bin:/usr/bin:{env['PATH']}")
    script = rewrite(INSTALLS.sub("", "".join(blocks)))
    assert "heapcensus" in script
    printed = run("bash", "-euc", script, env=env, cwd=folder).stdout
    return " ".join(printed.split())


def ghc_first():
    env = ghc_environment()
    return env, lambda script: f'PATH="{PREFIX}/bin:{env["PATH"]}"\n{script}'


@pytest.mark.packaging
@pytest.mark.parametrize(
    "page, needs, says",
    [
        pytest.param(
            "lua",
            "lua5.4",
            ["`_G.cache.sessions`", "server.lua:5 "],
            marks=pytest.mark.lua,
        ),
        pytest.param(
            "guile",
            "guile",
            ["<server>.sessions`", "server.scm:11 "],
            marks=pytest.mark.guile,
        ),
        pytest.param(
            "python",
            "python3",
            ["`shop.cache._entries`", "shop.py:9 "],
            marks=pytest.mark.python,
        ),
    ],
)
def test_a_runtimes_page_leads_to_its_leak(page, needs, says, tmp_path):
    interpreter("debian") if page == "python" else need_program(needs)
    printed = follow(DOCS / f"{page}.md", tmp_path, {"PIP_NO_INDEX": "1"})
    headline = re.search(r"(Leak|Probable leak): .*?(there|the data)\.", printed)[0]
    assert all(words in headline for words in says), printed


@pytest.mark.mit
@pytest.mark.packaging
def test_the_page_of_mit_scheme_leads_to_a_profile(tmp_path):
    need_program("mit-scheme")
    assert "count-down" in follow(DOCS / "mit-scheme.md", tmp_path)


@pytest.mark.ghc
@pytest.mark.ghc_since(9, 10)
def test_the_page_of_ghc_leads_to_its_leak(tmp_path):
    shutil.copy(ROOT / "examples/haskell/Sessions.hs", tmp_path / "Main.hs")
    assert re.search(
        r"eak: `[^`]*\.byUser`", follow(DOCS / "ghc.md", tmp_path, *ghc_first())
    )


@pytest.mark.ghc
@pytest.mark.ghc_since(9, 10)
def test_the_readme_shows_what_its_commands_print(tmp_path):
    shutil.copytree(ROOT / "examples/haskell", tmp_path / "examples/haskell")
    printed = follow(ROOT / "README.md", tmp_path, *ghc_first())
    readme = BLOCK.findall((ROOT / "README.md").read_text())
    (shown,) = [code for kind, code in readme if kind == "text"]
    facts = re.findall(r"1\. .*|\w+\.hs:\d+|\| .*", shown)
    assert len(facts) > 4
    assert [f for f in facts if " ".join(f.split()) not in printed] == []


LEVEL_SERVER = """
local kept = {}
while os.clock() < 1 do
  for n = 1, 1000 do kept[n] = { n } end
end
"""
FIXED_SERVER = LEVEL_SERVER.replace("while os.clock() < 1 do", "for _ = 1, 3000 do")


def stand_in(path, code):
    need_program("lua5.4")
    path.write_text("#!/usr/bin/env lua5.4\n" + code)
    path.chmod(0o755)


@pytest.mark.lua
@pytest.mark.packaging
@pytest.mark.parametrize(
    "page, says",
    [("leaks", "o leak"), ("too-large", "Resident"), ("allocation", "server:5")],
)
def test_a_jobs_commands_run(page, says, tmp_path):
    stand_in(tmp_path / "server", FIXED_SERVER)
    assert says in follow(DOCS / f"{page}.md", tmp_path)


@pytest.mark.lua
@pytest.mark.packaging
def test_the_commands_for_ci_run(tmp_path):
    stand_in(tmp_path / "load-test.lua", FIXED_SERVER)

    def with_baseline(script):
        kept = "cp ci.census main.census\n"
        return re.sub(r"(?m)^(?=heapcensus check.*--baseline)", kept, script)

    assert "FAIL" not in follow(DOCS / "ci.md", tmp_path, rewrite=with_baseline)


@pytest.mark.lua
@pytest.mark.packaging
def test_the_commands_for_production_run(tmp_path):
    loads = f'package.cpath = "{PREFIX}/lib/lua/5.4/?.so" require "heapcensus"\n'
    waits = 'while not io.open("stop") do local _ = {} end'
    stand_in(tmp_path / "service", loads + waits)

    def in_one_shell(script):
        script = script.replace("/var/lib/service/", "")
        script = script.replace("./service\n", "./service & pid=$!\n")
        script = script.replace("heapcensus watch", "heapcensus watch --count 1")
        return "trap 'touch stop; wait' EXIT\n" + script

    printed = follow(DOCS / "production.md", tmp_path, rewrite=in_one_shell)
    assert '"verdict"' in printed


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", h).lower().replace(" ", "-") for h in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in [*ROOT.glob("*.md"), *DOCS.rglob("*.md")]:
        prose = re.sub(r"`[^`]*`", "code", BLOCK.sub("", page.read_text()))
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            if not target.exists() or anchor and anchor not in anchors_of(target):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_pages_for_the_six_jobs_are_short():
    jobs = "leaks too-large allocation production ci adapter-guide"
    runtimes = "ghc ghc-projects lua guile python"
    pages = [DOCS / f"{name}.md" for name in f"{jobs} {runtimes}".split()]
    assert sum(len(page.read_text().split()) for page in pages) < 6000
