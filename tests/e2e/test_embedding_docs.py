"""The C code in the README and the adapter guide builds, runs and is current."""

import pytest
from harness import PREFIX, ROOT, heapcensus_json, rows, run
from pages import code_blocks, code_with

GUIDE = "docs/adapter-guide.md"
PAGES = ["README.md", GUIDE]
FLAGS = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined"]


def shown(quoted):
    return [
        pytest.param(block, id=f"{page}:{number}")
        for page in PAGES
        for number, block in enumerate(code_blocks(page, "c"), 1)
        if bool(block.quoted_from) == quoted
    ]


@pytest.mark.parametrize("block", shown(quoted=True))
def test_an_excerpt_is_as_in_its_file(block):
    assert block.code in (ROOT / block.quoted_from).read_text()


@pytest.mark.packaging
@pytest.mark.parametrize("block", shown(quoted=False))
def test_a_program_records_a_census(block, tmp_path):
    (tmp_path / "main.c").write_text(block.code)
    library = PREFIX / "lib/libheapcensus.a"
    run("cc", *FLAGS, f"-I{PREFIX}/include", "main.c", library, cwd=tmp_path)
    run("./a.out", env={"HEAPCENSUS": "out=run.census"}, cwd=tmp_path)
    assert heapcensus_json("info", tmp_path / "run.census")["finished"]
    assert rows(tmp_path / "run.census")


@pytest.mark.packaging
def test_the_guide_builds_a_complete_adapter_in_under_100_lines(tmp_path):
    adapter = code_with(GUIDE, "c", "hcen_monitor_open")
    assert len(adapter.splitlines()) < 100
    (tmp_path / "adapter.c").write_text(adapter)
    example = ROOT / "examples/tiny-vm"
    runtime = [file for file in example.glob("*.c") if file.name != "census.c"]
    run(
        *["cc", *FLAGS, "-D_GNU_SOURCE", f"-I{PREFIX}/include", f"-I{ROOT}"],
        *["adapter.c", *runtime, PREFIX / "lib/libheapcensus.a", "-pthread"],
        cwd=tmp_path,
    )
    options = {"HEAPCENSUS": "out=run.census,holders=on,interval=10ms"}
    run("./a.out", example / "leak.tvm", env=options, cwd=tmp_path)
    found = heapcensus_json("leaks", tmp_path / "run.census")
    assert found["verdict"] == "leak"
    # What the sanitizer keeps of freed memory may be a native suspect.
    suspect = next(each for each in found["suspects"] if each["memory"] == "heap")
    assert suspect["name"].startswith("log")
