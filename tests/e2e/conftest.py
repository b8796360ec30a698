"""Marks each test with the runtime that it needs, and leaves out those that the
chosen GHC cannot make: CI runs them on a version that can."""

import functools
import shutil

import pytest
from ghc_harness import CHOSEN_GHC, ghc_search_path, ghc_version
from harness import run

RUNTIMES = ["guile", "lua", "mit", "python"]

# The files whose tests judge a real run. No test of secrets is ever one of them, nor is
# the comparison of recorded with unrecorded runs.
BY_THE_CLOCK = """embedding_docs ghc_commands ghc_memory ghc_sampling ghc_verdicts guile
    guile_leaks guile_recording lua_findings lua_hosts lua_samples manual mit_scheme
    python_running release_programs run_interpreters sampler_docs scheme_profiles
    tiny_vm""".split()


@functools.cache
def has_profiling_libraries():
    question = ["ghc-pkg", "field", "base", "library-dirs", "--simple-output"]
    folders = run(*question, env={"PATH": ghc_search_path()}).stdout.split()
    return bool(run("find", *folders, "-name", "libHSbase*_p.a").stdout)


def suits_this_ghc(test):
    if not (CHOSEN_GHC or shutil.which("ghc")):
        return True  # It will say so, and skip.
    for marker in test.iter_markers("ghc_since"):
        if ghc_version() < marker.args:
            return False
    if test.get_closest_marker("ghc_once") and CHOSEN_GHC:
        return False
    if test.get_closest_marker("ghc_lines") and ghc_version() < (9, 2):
        return False
    return not test.get_closest_marker("ghc_prof") or has_profiling_libraries()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for test in items:
        subject = test.path.stem.split("_")[1]
        if subject in RUNTIMES:
            test.add_marker(subject)
        topic = test.path.stem.removeprefix("test_")
        if topic in BY_THE_CLOCK and "secret" not in test.name:
            test.add_marker("by_the_clock")
    config.hook.pytest_deselected(items=[t for t in items if not suits_this_ghc(t)])
    items[:] = filter(suits_this_ghc, items)
