"""examples/tiny-vm, and the adapter that the guide shows."""

import pytest
from harness import BUILT, ROOT, frames, heapcensus_json, run

TINY_VM = BUILT / "examples/tiny-vm/tiny-vm"
LEAK = ROOT / "examples/tiny-vm/leak.tvm"


def run_source(folder, source, **options):
    (folder / "main.tvm").write_text(source)
    return run(TINY_VM, "main.tvm", cwd=folder, **options)


def line_of(text):
    lines = LEAK.read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if text in line)


def test_live_objects_are_counted_by_line_and_garbage_is_not(tmp_path):
    source = """again:
        push 1000 buffer drop
        push 10 buffer
        load list pair store list
        load n push 1 add store n  load n push 777 less jump-if again"""
    run_source(tmp_path, source, env={"HEAPCENSUS": "out=run.census"})
    last = frames(tmp_path / "run.census")[-1]
    counts = {(row["name"], row["line"]): row["objects"] for row in last}
    assert counts == {("buffer", 3): 777, ("pair", 4): 777}


@pytest.mark.unsanitized
def test_leaks_finds_the_line_of_the_example(tmp_path):
    profile = tmp_path / "run.census"
    assert run(TINY_VM, LEAK, env={"HEAPCENSUS": f"out={profile}"}).stdout == "50000\n"
    found = heapcensus_json("leaks", profile)
    assert found["verdict"] == "leak"
    assert found["suspects"][0]["sites"][0]["line"] == line_of("store entry")


def test_holders_are_named_by_variable_and_field(tmp_path):
    source = "push 1000 buffer push 0 pair store box  push 500 buffer store loose"
    run_source(tmp_path, source, env={"HEAPCENSUS": "out=run.census,holders=on"})
    last = frames(tmp_path / "run.census", "holders")[-1]
    assert sorted((row["name"], "".join(row["stack"])) for row in last) == [
        ("buffer", "box.head"),
        ("buffer", "loose"),
        ("pair", "box"),
    ]


def test_a_program_runs_unrecorded_without_the_variable(tmp_path):
    source = "push 1 push 2 pair store p collect load p head load p tail add print"
    assert run_source(tmp_path, source).stdout == "3\n"
    assert [file.name for file in tmp_path.iterdir()] == ["main.tvm"]


def test_a_program_runs_on_when_the_file_cannot_be_made(tmp_path):
    options = {"HEAPCENSUS": "out=absent/run.census"}
    result = run_source(tmp_path, "collect push 5 print", env=options)
    assert result.stdout == "5\n"
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    "source, complaint",
    [
        ("\nfly", "2: unknown instruction"),
        ("push x", "1: not a number"),
        ("load", "1: a name is missing"),
        ("push 1 jump-if nowhere\n\n", "1: no such label"),
        ("push 1\nadd", "2: the stack is empty"),
        ("up: push 1 push 1 jump-if up", "1: the stack is full"),
        ("push 8 buffer head", "1: not a pair"),
        ("push -1 buffer", "1: a buffer cannot have that size"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, source, complaint):
    result = run_source(tmp_path, source, status=1)
    assert result.stderr == f"tiny-vm: main.tvm:{complaint}\n"
