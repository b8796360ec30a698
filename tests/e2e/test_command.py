"""What all commands share, and `info` and `where`."""

import fcntl
import os
import pty
import re
import struct
import subprocess
import termios

import pytest
from harness import HEAPCENSUS, ROOT, heapcensus, heapcensus_json
from planted import NO_MAP, Census, shop

COMMANDS = "ghc run info top where leaks diff check export report watch".split()
READERS = [
    "info",
    "top",
    "top --at sale",
    "where 0x1000",
    "diff",
    "check --max-name Item=1G",
    "export --format jsonl",
]


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    return shop(tmp_path_factory.mktemp("command") / "shop.census")


def read(reader, path, *flags, **options):
    command, *rest = reader.split()
    return heapcensus(command, path, *rest, *flags, **options)


def on_a_terminal(*arguments, columns=200, stdin=None, **environment):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, columns, 0, 0))
    child = subprocess.Popen(
        [HEAPCENSUS, *arguments],
        stdin=stdin,
        stdout=theirs,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment},
    )
    os.close(theirs)
    output = b""
    try:
        while chunk := os.read(ours, 4096):
            output += chunk
    except OSError:  # How Linux ends a terminal's output.
        pass
    os.close(ours)
    child.wait()
    return output.decode()


def test_version():
    assert re.fullmatch(r"heapcensus \d+\.\d+\.\d+\n", heapcensus("--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_manual_has_every_option(command):
    assert f"\n  {command} " in heapcensus("--help").stdout
    text = heapcensus(command, "--help").stdout
    assert f"heapcensus {command} " in text.split("Examples:\n")[1]
    assert max(map(len, text.splitlines())) <= 80
    manual = (ROOT / "docs/command.md").read_text()
    options = re.findall(r"^  (?:-\w, |    )(--[\w-]+)", text, re.MULTILINE)
    assert [option for option in options if option not in manual] == []


def test_options_go_anywhere_in_any_spelling(profile):
    expected = heapcensus("top", profile, "--by", "line", "--limit", 1).stdout
    assert heapcensus("top", "--by=line", "-n1", profile).stdout == expected
    assert heapcensus("top", "-n", 1, "--by", "line", "--", profile).stdout == expected


@pytest.mark.parametrize(
    "words, message",
    [
        ("", "Usage:"),
        ("tpo FILE", "did you mean 'top'?"),
        ("FILE", "try 'heapcensus top"),
        ("top", "top needs FILE"),
        ("top FILE FILE", "is one too many"),
        ("top FILE --jsno", "did you mean --json?"),
        ("top FILE -by line", "did you mean --by?"),
        ("top FILE --by", "--by needs a value"),
        ("top FILE --at --json", "--at needs a value"),
        ("top FILE --by lines", "--by takes site|id|"),
        ("top FILE -n ten", "takes a whole number"),
        ("top FILE --json=no", "takes no value"),
    ],
)
def test_a_mistake_gets_a_hint(profile, words, message):
    arguments = [profile if word == "FILE" else word for word in words.split()]
    result = heapcensus(*arguments, status=2)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("reader", READERS)
def test_what_is_not_a_profile_is_named_in_one_line(tmp_path, reader):
    (tmp_path / "empty").touch()
    (tmp_path / "foreign").write_bytes(b"\x7fELF" + bytes(100))
    for path in tmp_path / "absent", tmp_path / "empty", tmp_path / "foreign", tmp_path:
        result = read(reader, path, status=2)
        assert result.stderr.startswith(f"heapcensus: {path}: ")
        assert (result.stderr.count("\n"), result.stdout) == (1, "")


@pytest.mark.parametrize("reader", READERS)
def test_a_killed_run_warns_once_and_fails_only_if_strict(profile, tmp_path, reader):
    cut = tmp_path / "cut.census"
    cut.write_bytes(profile.read_bytes()[:-1])
    if reader.startswith("check"):
        reader += " --to last"
    assert read(reader, cut).stderr.count("warning") == 1
    read(reader, cut, "--strict", status=3)
    assert read(reader, profile, "--strict").stderr == ""


@pytest.mark.parametrize("reader", READERS)
def test_a_pipe_reads_like_a_file(profile, reader):
    piped = read(reader, "-", input=profile.read_bytes(), text=False).stdout.decode()
    assert piped.replace("standard input", str(profile)) == read(reader, profile).stdout


def test_damage_gives_results_and_status_3(profile, tmp_path):
    damaged = bytearray(profile.read_bytes())
    damaged[-30] ^= 0xFF
    (tmp_path / "a.census").write_bytes(damaged)
    assert heapcensus_json("top", tmp_path / "a.census", status=3)["time"] == 2
    assert heapcensus_json("info", tmp_path / "a.census", status=3)["damaged"] is True


@pytest.mark.parametrize("reader", ["top", "export --format csv"])
def test_a_full_output_is_an_error_and_a_closed_pipe_is_quiet(profile, reader):
    command = [HEAPCENSUS, *reader.split(), profile]
    with open("/dev/full", "wb") as full:
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 2
    assert b"standard output: cannot write: No space left" in result.stderr
    closed, pipe = os.pipe()
    os.close(closed)
    assert subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE).stderr == b""
    os.close(pipe)


def test_colour_needs_a_terminal_that_wants_it(profile):
    assert "\x1b[" in on_a_terminal("top", profile)
    assert "\x1b" not in on_a_terminal("top", profile, NO_COLOR="1")
    assert "\x1b" not in on_a_terminal("top", profile, TERM="dumb")
    assert "\x1b" not in heapcensus("top", profile).stdout


def test_a_narrow_terminal_keeps_both_ends_of_a_name(tmp_path):
    census = Census()
    name = "Start" + "木" * 60 + "End"
    census.frame("heap", 1, (census.identity(name, file="M.hs", line=3), 1, 1))
    path = census.save(tmp_path / "a.census")
    row = on_a_terminal("top", path, columns=70, NO_COLOR="1").splitlines()[3]
    assert re.search(r"Start木+\.\.\.木+End +M\.hs:3$", row)
    assert len(row) + row.count("木") <= 70
    assert name in heapcensus("top", path).stdout


def test_a_long_read_shows_progress_and_then_clears_it():
    """A full pipe holds the writer back, so the pause falls within the read."""
    burst = "yes 'main;go 1' | head -n 400000"
    with subprocess.Popen(
        ["sh", "-c", f"{burst}; sleep 0.4; {burst}"], stdout=subprocess.PIPE
    ) as writer:
        shown = on_a_terminal("top", "-", stdin=writer.stdout, NO_COLOR="1")
    progress, _, result = shown.rpartition("\r\x1b[K")
    assert progress.startswith("\rreading ")
    assert result.startswith("stacks") and "800,000 samples" in result


def test_a_long_marker_is_shown_whole(tmp_path):
    census = Census()
    census.marker(1, "long " * 1000 + "end")
    text = heapcensus("info", census.save(tmp_path / "a.census")).stdout
    assert text.endswith("long " * 1000 + "end\n")


def test_binary_formats_stay_off_a_terminal(profile):
    assert "use -o FILE" in on_a_terminal("export", profile, "--format", "census")


@pytest.mark.parametrize(
    "reader",
    [
        "info",
        "top",
        "top --stacks",
        "top --by id",
        "where 0x1000",
        "diff",
        "top --series x",
    ]
    + ["top --json", "export --format csv", "export --format jsonl"],
)
def test_a_profile_cannot_drive_the_terminal(tmp_path, reader):
    evil = "\x1b]0;owned\x07\x9b2J\r\u202e\udcff"
    census = Census()
    census.note(evil, evil)
    census.marker(1, evil)
    fields = dict.fromkeys(["kind", "type", "file", "expression", evil], evil)
    identity = census.identity(evil, **fields)
    census.series(evil, ["ip", evil, "count", 0])
    census.frame(evil, 1, (identity, [identity], 1))
    result = read(reader, census.save(tmp_path / "a.census"), status=None, text=False)
    text = (result.stdout + result.stderr).decode("utf-8")
    assert "owned" in text
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", text)


def test_info_describes_the_run(profile):
    info = heapcensus_json("info", profile)
    assert (info["format"], info["job"]) == ("census", "./shop --all")
    assert (info["finished"], info["damaged"], info["duration"]) == (True, False, 3)
    assert info["provenance"] == dict(found=3, missing=1, no_map=0, with_line=3)
    heap = info["series"][0]
    assert (heap["name"], heap["frames"], heap["buckets"]) == ("heap", 3, 4)
    assert (heap["values"][0]["peak"], heap["values"][0]["peak_time"]) == (4600, 2)
    assert info["markers"][0] == dict(time=0.9, text="open")
    text = heapcensus("info", profile).stdout
    assert "heap: 3 frames from 1.000 s to 3.000 s, 4 buckets" in text
    assert "  0.900 s  open\n" in text


def test_info_lists_the_earliest_markers_whatever_their_order(tmp_path):
    census = Census()
    for second in sorted(range(100), key=lambda second: second * 37 % 100):
        census.marker(second, f"m{second}")
    path = census.save(tmp_path / "a.census")
    for flags, count in ([], 20), (["--all"], 100):
        listed = re.findall(r" s  m(\d+)", heapcensus("info", path, *flags).stdout)
        assert listed == [str(second) for second in range(count)]


@pytest.mark.parametrize("spelling", ["0x1020", "0X0000000000001020", "1020"])
def test_where_finds_an_address_in_any_spelling(profile, spelling):
    text = heapcensus("where", profile, spelling).stdout
    assert text.startswith("0x1020: Page (Web.hs:7)\n")
    answer = heapcensus_json("where", profile, spelling)
    assert (answer["lookup"], answer["line"]) == ("found", 7)


def test_where_tells_no_entry_from_no_map(profile, tmp_path):
    census = Census()
    census.note("runtime", "GHC 9.6.6")
    census.frame("heap", 1, (census.identity("Just", NO_MAP), 16, 1))
    mapless = census.save(tmp_path / "a.census")
    for seen, path, lookup, words in (
        ("0x1030", profile, "missing", ": not in the map"),
        ("0x1000", mapless, "no-map", ": no map. The profile has no source lines: b"),
    ):
        for address in seen, "0xdead":
            assert heapcensus("where", path, address).stdout.startswith(address + words)
            assert heapcensus_json("where", path, address)["lookup"] == lookup
