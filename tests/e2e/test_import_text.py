""".hp files and folded stacks as people pass them around, and the limits."""

import gzip
import os
import pty
import resource
import subprocess
import time

import eventlogs as ev
import pytest
from harness import HEAPCENSUS, data, heapcensus
from import_harness import AB, ask, hp_file, read

HP = hp_file(AB)
FOLDED = "main;parse input;lex 30\nmain;é木𝕏 12\nmain;parse input;lex 5\n".encode()

DISGUISES = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "utf-16": lambda text: text.decode().encode("utf-16"),
    "utf-16-be": lambda text: b"\xfe\xff" + text.decode().encode("utf-16-be"),
    "utf-32": lambda text: text.decode().encode("utf-32"),
    "blank-lines": lambda text: b"\n" + text.replace(b"\n", b"\n \n\n"),
    "spaces": lambda text: text.replace(b"\t", b"    "),
    "trailing-blanks": lambda text: text.replace(b"\n", b" \t\n"),
    "commas": lambda text: text.replace(b".", b","),
    "no-last-newline": lambda text: text[:-1],
    "gzip": gzip.compress,
    "gzip-members": lambda text: gzip.compress(text[:9]) + gzip.compress(text[9:]),
    "gzip-padded": lambda text: gzip.compress(text) + bytes(600),
}


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("text", [HP, FOLDED], ids=["hp", "folded"])
def test_disguised_file_reads_as_the_clean_one(text, disguise, tmp_path):
    misnamed = tmp_path / "profile.eventlog"
    misnamed.write_bytes(DISGUISES[disguise](text))
    assert read(misnamed, "--strict") == read(text)


def stacks(reading):
    return {";".join(row["stack"]): row["samples"] for row in reading.rows}


def test_clean_files_give_their_numbers():
    assert read(HP).bands() == AB
    assert stacks(read(FOLDED)) == {"main;parse input;lex": 35, "main;é木𝕏": 12}


def test_long_pipe_is_read_twice_and_leaves_no_file(tmp_path):
    frames = [(n, {f"band {n % 7} " * 30: n}) for n in range(1, 9000)]
    reading = read(hp_file(frames), env={"TMPDIR": tmp_path})
    assert reading.bands() == [(t, bands) for t, bands in frames]
    assert not os.listdir(tmp_path)
    failed = read(hp_file(frames), env={"TMPDIR": tmp_path / "absent"}, status=2)
    assert "TMPDIR" in failed.warnings


def test_awkward_names_stay_apart():
    names = ["MARK", "JOB", "a\tb", "a b 1", "(1)f...", "(2)f...", "T\udce9", "T\udcea"]
    frames = [(1, {name: size for size, name in enumerate(names, start=1)})]
    [(_, sizes)] = read(hp_file(frames), "--strict").bands()
    assert list(sizes.values()) == list(range(1, len(names) + 1))
    assert list(sizes)[:6] == names[:6]


def test_newline_is_part_of_a_name_only_where_ghc_can_put_one():
    frames = [(1, {"A\nb": 7})]
    assert read(hp_file(frames, job="prog +RTS -hd -i1")).bands() == frames
    assert read(hp_file(frames), status=3).bands() == []


def test_names_with_newlines_keep_the_count_of_lines():
    frames = [(n, {"A": 1, "B\nb": 7, "C": 2}) for n in (1, 2, 3)]
    text = hp_file(frames, job="prog +RTS -hd") + b"nonsense\n"
    assert f"line {len(text.splitlines())}:" in read(text, status=3).warnings


def test_job_may_span_lines():
    assert ask("info", hp_file(AB, job='a ""\nb"" c'))["job"] == 'a "\nb" c'


def test_marks_are_markers():
    marked = HP.replace(b"BEGIN_SAMPLE 2", b"MARK 1.5\nBEGIN_SAMPLE 2", 1)
    assert [marker["time"] for marker in ask("info", marked)["markers"]] == [1.5]


@pytest.mark.parametrize(
    "old, new, line",
    [
        (b"A\t100", b"A\t1x0", 8),
        (b"A\t100", b"A\t-100", 8),
        (b"A\t100", b"A\t1,000", 8),
        (b"A\t100", b"A\t" + b"9" * 20, 8),
        (b"A\t100", b"A\0\0\t100", 8),
        (b"BEGIN_SAMPLE 1.000000", b"BEGIN_SAMPLE soon", 7),
        (b"BEGIN_SAMPLE 1.000000\n", b"", 7),
        (b"END_SAMPLE 1.000000\n", b"", 10),
    ],
)
def test_damaged_sample_is_dropped_and_the_next_is_read(old, new, line):
    reading = read(HP.replace(old, new), status=3)
    assert reading.bands() == AB[1:]
    assert f"line {line}:" in reading.warnings


def test_two_samples_run_together_are_not_summed():
    joined = HP.replace(b"END_SAMPLE 1.000000\nBEGIN_SAMPLE 2.000000\n", b"")
    assert read(joined, status=3).bands() == []
    late = read(HP.replace(b"END_SAMPLE 1.0", b"END_SAMPLE 1.5"))
    assert (late.bands(), "may be missing" in late.warnings) == (AB, True)


def test_time_that_goes_backwards_keeps_the_frames_in_order():
    reading = read(hp_file([(2, {"A": 1}), (1, {"A": 2})]))
    assert reading.bands() == [(2, {"A": 1}), (2, {"A": 2})]
    assert "backwards" in reading.warnings


def test_second_profile_is_not_mixed_with_the_first():
    assert read(HP + HP, status=3).bands() == AB


def test_endless_damage_is_counted():
    reading = read(FOLDED * 20 + b"nonsense\n" * 5000, status=3)
    assert len(reading.warnings.splitlines()) == 101
    assert "4900 more places" in reading.warnings


def test_folded_comments_and_fractions():
    text = b"# made by hand 2\n#<procedure f>;g 2.0\nh 2.60\n"
    reading = read(text)
    assert ask("info", text)["notes"]["scale"] == "10"
    assert stacks(reading) == {"#<procedure f>;g": 20, "h": 26}
    assert reading.warnings == ""


def test_whole_counts_have_no_scale():
    assert "scale" not in ask("info", b"a 2.00\nb 3\n")["notes"]


def test_counts_too_fine_to_add_up_are_rounded_with_a_warning():
    reading = read(b"a 0.1234567896\n")
    assert stacks(reading) == {"a": 123456790}
    assert "rounded" in reading.warnings
    assert stacks(read(b"a 9000000000000000.25\n")) == {"a": 9000000000000000}


def test_two_counts_are_before_and_after():
    rows = read(data("cases/two-counts.folded")).rows
    assert [(r["name"], r["samples_before"], r["samples"]) for r in rows] == [
        ("price", 120, 30),
        ("price", 80, 20),
        ("render", 50, 400),
    ]


def test_number_is_part_of_a_name_unless_every_line_has_two_counts():
    reading = read(b"pool;thread 7 30\npool;thread 8 1.5\nmain 4\n")
    assert stacks(reading) == {"pool;thread 7": 300, "pool;thread 8": 15, "main": 40}


def test_endless_pipe_of_something_else_is_refused_at_once():
    with open("/dev/zero", "rb") as zeros:
        assert "not a census" in heapcensus("info", "-", stdin=zeros, status=2).stderr


def test_cut_gzip_keeps_its_whole_frames():
    frames = [(n, {"A": n * n}) for n in range(1, 400)]
    packed = gzip.compress(hp_file(frames))
    reading = read(packed[: len(packed) // 2])
    assert 100 < len(reading.bands()) < 300
    assert reading.bands() == frames[: len(reading.bands())]
    assert "gzip" in reading.warnings


def test_wrong_gzip_checksum_is_damage():
    packed = bytearray(gzip.compress(HP))
    packed[-6] ^= 1
    reading = read(bytes(packed), status=3)
    assert (reading.bands(), "gzip" in reading.warnings) == (AB, True)


@pytest.mark.parametrize(
    "contents, advice",
    [
        (b"", "empty"),
        (b"\x28\xb5\x2f\xfd....", "zstdcat"),
        (gzip.compress(gzip.compress(HP, mtime=0), mtime=0), "twice"),
        (b"\tFri Dec 25 Time and Allocation Profiling Report  (Final)\n", "-p -l"),
        (b"Dear reader,\nthis is chapter 1\nof a letter.\n", "not a census"),
        (bytes(range(256)) * 9, "not a census"),
    ],
    ids=["empty", "zstd", "twice", "prof", "prose", "binary"],
)
def test_foreign_file_is_refused_with_advice(contents, advice):
    assert advice in read(contents, status=2).warnings


def test_folder_is_refused(tmp_path):
    assert "directory" in read(tmp_path, status=2).warnings


def cap_resources():
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    # A sanitizer reserves terabytes of addresses.
    if b"__asan_init" not in HEAPCENSUS.read_bytes():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


PAST_LIMITS = {
    "65535 bytes": lambda: hp_file([(1, {"n" * 65536: 1})]),
    "16777216 bytes": lambda: HP + b"x" * (17 << 20),
    "65535": lambda: b"f;" * 65536 + b"g 1\n",
    "400 times": lambda: gzip.compress(ev.header())
    + gzip.compress(bytes(10 << 20)) * 1000,
    "2000000 frames": lambda: gzip.compress(
        b"".join(b"%d;" % n + b"f;" * 60000 + b"g 1\n" for n in range(500))
    ),
    "10000000 frames": lambda: b"".join(
        b"%d;" % n + b"f;" * 60000 + b"g 1\n" for n in range(200)
    ),
    "1200000 distinct names": lambda: b"BEGIN_SAMPLE 1\n"
    + b"".join(b"0x%x\t1\n" % n for n in range(1200001)),
}


@pytest.mark.parametrize("limit", PAST_LIMITS)
def test_input_past_a_limit_is_refused(limit):
    refusal = read(PAST_LIMITS[limit](), status=2, preexec_fn=cap_resources)
    assert f"limit of {limit}" in refusal.warnings


def test_input_at_the_limits_is_read():
    assert read(hp_file([(1, {"n" * 65535: 1})])).sizes() == [[1]]
    assert len(read(b"f;" * 65534 + b"g 1\n").rows[0]["stack"]) == 65535


def test_slow_read_shows_progress_only_on_a_terminal():
    text = hp_file([(n, {"A" * 200: n}) for n in range(1, 4000)])
    assert heapcensus("info", "-", input=text, text=False).stderr == b""
    ours, theirs = pty.openpty()
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=theirs)
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen([HEAPCENSUS, "info", "-"], env=environment, **pipes) as child:
        os.close(theirs)
        child.stdin.write(text[: len(text) // 2])
        time.sleep(1.2)
        child.stdin.write(text[len(text) // 2 :])
    assert b"\r" in os.read(ours, 4096)
    os.close(ours)
