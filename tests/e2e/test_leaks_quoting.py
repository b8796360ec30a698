"""Which source text `leaks` finds, and which it refuses to quote."""

import ctypes
import os

import pytest
from harness import heapcensus, heapcensus_json
from leak_profiles import growing, record, suspects
from planted import Census

TEXT = b"first\nsecond\n"


def leak_at(path, file, line=2, name="leak", notes=(), **fields):
    census = Census()
    for note in notes:
        census.note(*note)
    return record(
        census,
        path,
        (census.identity(name, file=file, line=line, **fields), None, growing(1)),
    )


@pytest.mark.parametrize(
    "place", ["beside the profile", "current", "given", "directory", "job"]
)
def test_finds_the_source_file(tmp_path, place):
    folder = tmp_path if place == "beside the profile" else tmp_path / "project"
    (folder / "src").mkdir(parents=True)
    (folder / "src/app.lua").write_bytes(b"first\r\n\t second\r\nthird")
    notes = {"directory": folder, "job": f"{folder}/build/a b/app --all"}
    profile = leak_at(
        tmp_path, "src/app.lua", notes=[n for n in notes.items() if n[0] == place]
    )
    flags = ["--source", folder] if place == "given" else []
    [suspect] = suspects(profile, *flags, cwd=folder if place == "current" else "/")
    assert suspect["sites"][0]["source"] == "second"


@pytest.mark.parametrize(
    "file", ["absent.hs", "short.hs", "pipe.hs", ".hidden.hs", "key"]
)
def test_quotes_nothing_but_a_line_of_a_source_file(tmp_path, file):
    os.mkfifo(tmp_path / "pipe.hs")
    (tmp_path / "short.hs").write_text("one line\n")
    for secret in ".hidden.hs", "key":
        (tmp_path / secret).write_text("one\ntwo\n")
    [suspect] = suspects(leak_at(tmp_path, file))
    assert (suspect["sites"][0]["line"], suspect["sites"][0]["source"]) == (2, None)


def test_text_from_the_profile_and_the_source_cannot_drive_a_terminal(tmp_path):
    (tmp_path / "app.hs").write_text("\nclear \x1b[2J here\n")
    text = heapcensus("leaks", leak_at(tmp_path, "app.hs", name="\x1b[31mred")).stdout
    assert "\x1b" not in text
    assert "[31mred" in text and "[2J here" in text


def xxh64(text):
    function = ctypes.CDLL("libxxhash.so.0").XXH64
    function.argtypes = ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64
    function.restype = ctypes.c_uint64
    return f"{function(text, len(text), 0):016x}"


def write(path, text=TEXT):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text)
    return path


def quote(profile, *flags, **options):
    return suspects(profile, *flags, **options)[0]["sites"][0]["source"]


@pytest.mark.parametrize(
    "named, real, is_quoted",
    [
        ("outside/app.lua", None, True),
        ("outside/notes.txt", None, False),
        ("outside/.hidden/app.lua", None, False),
        (".above/work/script", None, True),
        (".above/work/.hidden/app.lua", None, False),
        (".above/work/.app.lua", None, False),
        (".above/beside/app.lua", None, True),
        (".above/workshop/notes.txt", None, False),
        (".above/work/app.lua", "outside/notes.txt", False),
        (".above/work/app.lua", "outside/.hidden/app.lua", False),
        (".above/work/app.lua", "outside/app.lua", True),
    ],
)
@pytest.mark.parametrize("folder_is", ["current", "given"])
def test_quotes_by_where_a_file_really_is(tmp_path, named, real, is_quoted, folder_is):
    work = tmp_path / ".above/work"
    work.mkdir(parents=True)
    write(tmp_path / (real or named))
    if real:
        (tmp_path / named).symlink_to(tmp_path / real)
    profile = leak_at(tmp_path, tmp_path / named)
    if folder_is == "current":
        found = quote(profile, cwd=work)
    else:
        found = quote(profile, "--source", work, cwd="/")
    assert found == ("second" if is_quoted else None)


def test_a_file_that_has_changed_is_not_quoted(tmp_path):
    source = write(tmp_path / "app.lua")
    profile = leak_at(tmp_path, "app.lua", source_hash=xxh64(TEXT))
    assert quote(profile) == "second"
    write(source, b"added\n" + TEXT)
    assert quote(profile) is None and quote(profile, "--source", tmp_path) is None
    assert "app.lua has changed" in heapcensus_json("leaks", profile)["advice"]
    old = write(tmp_path / "old/app.lua").parent
    assert quote(profile, "--source", old) == "second"


def test_a_file_that_changed_before_the_recording_is_not_quoted(tmp_path):
    write(tmp_path / "app.lua")
    assert quote(leak_at(tmp_path, "app.lua", source_hash="changed")) is None


def test_with_no_hash_a_file_newer_than_the_profile_is_quoted_only_if_given(tmp_path):
    write(tmp_path / "app.lua")
    profile = leak_at(tmp_path, "app.lua")
    os.utime(profile, (1e9, 1e9))
    assert quote(profile) is None
    assert quote(profile, "--source", tmp_path) == "second"


def test_finds_a_file_in_the_right_package_of_a_project(tmp_path):
    for package in "abc":
        write(tmp_path / f"libs/{package}/src/A.hs", f"\nof {package}\n".encode())
    profile = leak_at(tmp_path, "src/A.hs", source_hash=xxh64(b"\nof b\n"))
    assert quote(profile, cwd=tmp_path) == "of b"
    profile = leak_at(tmp_path, "src/A.hs", directory=tmp_path / "libs/c")
    assert quote(profile, cwd="/") == "of c"
