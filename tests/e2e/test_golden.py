"""The files of tests/golden stay readable, and a second reader agrees with ours."""

import json
import random
import re
import runpy
import sys
from collections import Counter

import pytest
from example_scheme import scheme
from harness import BUILT, ROOT, heapcensus, heapcensus_json, rows, run

GOLDEN = ROOT / "tests/golden/v1"
READER = ROOT / "tests/golden/reader.py"
second = runpy.run_path(READER)

LARGEST = 2**64 - 1
OVERFLOW = dict(id="overflow", name="(overflow)")
UNATTRIBUTED = dict(id="unattributed", name="(unattributed)")
CART = dict(name="Cart.add", kind="THUNK", type="Int", label="add", module="Cart")
CART.update(file="src/Cart.hs", line=12, column=3, end_line=14, end_column=27)
CART.update(colour="green")
GO = dict(name="M.go", table="go_info", kind="THUNK", type="Int", label="go")
GO.update(module="M", file="M.hs", line=3, column=5, end_line=3, end_column=9)
TREE = "Größe.λ→木🌳"
LOOP = ["main", "loop", "loop"]


def frame(place, *buckets, flags=None):
    start = dict(zip(("series", "frame", "time"), place))
    if flags:
        start["flags"] = flags
    return [{**start, **bucket} for bucket in buckets]


def steps(seconds, sites, unit=1):
    """At second t, site n has one object of 100 t + n units."""
    return [
        dict(series="heap", frame=number, time=t, id=f"object:{n}", name=f"site {n}")
        | dict(bytes=(100 * t + n) * unit, objects=1)
        for number, t in enumerate(seconds)
        for n in range(1, sites(t) + 1)
    ]


MODEL = [
    *frame(
        ("heap", 0, 1),
        dict(CART, id="0x1000", bytes=2400, objects=100),
        dict(id="0x2000", name=TREE, bytes=127, objects=1),
        dict(id="0x3000", name=r"bad\xff\xc3(", bytes=128, objects=2),
        dict(id="0x4000", name="ARR_WORDS", kind="ARR_WORDS", bytes=16384, objects=3),
        dict(UNATTRIBUTED, bytes=20000 - 2400 - 127 - 128 - 16384, objects=0),
    ),
    *frame(
        ("heap", 1, 2),
        dict(id="0x1000#1", name="Reloaded", bytes=64, objects=2),
        flags=["estimated", "overcounted"],
    ),
    *frame(
        ("heap", 3, 5),
        dict(
            id=hex(LARGEST), name=hex(LARGEST), bytes=2**63 + 1, objects=2**53 + 1
        ),
    ),
    *frame(
        ("holders", 0, 1),
        dict(CART, stack=["main"], bytes=400, objects=20),
        dict(CART, stack=LOOP, bytes=2000, objects=80),
        dict(name="(unattributed)", stack=["(unattributed)"], bytes=100, objects=0),
        flags=["incomplete"],
    ),
    *frame(
        ("holders", 1, 5),
        dict(name=TREE, stack=["main"], bytes=30, objects=3),
        dict(name="(overflow)", stack=["(overflow)"], bytes=40, objects=4),
        flags=["overflowed"],
    ),
    *frame(
        ("stacks", 0, 1),
        dict(name="(root)", stack=[], samples=1),
        dict(name="main", stack=["main"], samples=2),
        dict(name="loop", stack=LOOP, samples=7),
    ),
    *frame(
        ("gc", 0, 1), dict(id="gc", name="gc", live_bytes=20000, allocated_bytes=50000)
    ),
    *frame(
        ("gc", 1, 5),
        dict(id="gc", name="gc", live_bytes=2**32, allocated_bytes=LARGEST),
    ),
    *frame(
        ("waits", 0, 5),
        dict(id="tag:0", name="tag:0", waited=5),
        dict(id=f"tag:{LARGEST}", name=f"tag:{LARGEST}", waited=6),
    ),
]
SURVIVORS = [t for t in range(1, 71) if t not in (3, 6, 10)]
ROWS = {
    "model": MODEL,
    "imported": frame(
        ("heap", 0, 1),
        dict(GO, id="0x4010", bytes=4096),
        dict(id="0x4020", name="0x4020", bytes=512),
    ),
    "overflow": frame(
        ("heap", 0, 1),
        dict(OVERFLOW, bytes=sum(range(101, 141)), objects=40),
        flags=["overflowed"],
    ),
    "segments": steps(range(1, 131), lambda t: 20, 2**40),
    "damaged": steps(SURVIVORS, lambda t: 21 if t == 70 else 20, 2**40),
    "killed": steps([1, 2], lambda t: 2),
    "optional-record": steps([1, 2], lambda t: 2),
}
RECORDED = {"release-ghc": "Main.Session", "release-lua": "_G.cache.sessions"}
REFUSED = {"version-2": "format version 2", "required-record": "a later heapcensus"}


def golden(name):
    return GOLDEN / f"{name}.census"


def status_of(name):
    return 3 if name == "damaged" else 0


def comparable(found):
    """Rows in any order, without the ids of paths, which the format leaves open."""
    return Counter(
        frozenset(
            (key, tuple(value) if isinstance(value, list) else value)
            for key, value in row.items()
            if key != "id" or "stack" not in row
        )
        for row in found
    )


def test_every_golden_file_has_expectations():
    names = {*ROWS, *RECORDED, *REFUSED}
    assert {file.stem for file in GOLDEN.glob("*.census")} == names


@pytest.mark.parametrize("name", RECORDED)
def test_a_real_recording_of_the_release_still_shows_its_leak(name):
    found = heapcensus_json("leaks", golden(name))
    assert found["verdict"] == "leak"
    assert RECORDED[name] in found["suspects"][0]["name"]


@pytest.mark.parametrize("name", ROWS)
def test_a_golden_file_gives_its_planted_rows(name):
    found = rows(golden(name), status=status_of(name))
    assert comparable(found) == comparable(ROWS[name])
    info = heapcensus_json("info", golden(name), status=status_of(name))
    assert (info["finished"], info["damaged"]) == (name != "killed", name == "damaged")


def test_the_model_keeps_what_is_not_in_rows():
    info = heapcensus_json("info", golden("model"))
    notes = {"runtime": "golden 1", "job": "model", "phase": "last", "größe": r"木\xfe"}
    assert info["notes"] == notes
    assert info["markers"] == [
        dict(time=0.5, text="start"),
        dict(time=1.5, text=r"reload ✓ \x80"),
    ]
    assert info["provenance"] == dict(found=6, missing=2, no_map=2, with_line=1)
    level = [("bytes", "level"), ("count", "level")]
    assert {
        s["name"]: (
            s["frames"],
            s["cost"],
            [(v["unit"], v["kind"]) for v in s["values"]],
        )
        for s in info["series"]
    } == {
        "heap": (4, 0.75, level),
        "holders": (2, 0, level),
        "stacks": (1, 0, [("count", "delta")]),
        "gc": (2, 0, [("bytes", "level"), ("bytes", "cumulative")]),
        "waits": (1, 0, [("nanoseconds", "delta")]),
    }


def test_a_message_is_not_a_marker():
    info = heapcensus_json("info", golden("imported"))
    assert info["markers"] == [dict(time=0.25, text="begin")]
    assert info["messages"] == [dict(time=0.5, text=r"héllo \xff")]


def test_losses_are_reported():
    assert (
        "lost 3 of 70 frames" in heapcensus("info", golden("damaged"), status=3).stderr
    )
    killed = heapcensus("info", "--strict", golden("killed"), status=3)
    assert "stops early" in killed.stderr


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_of_a_later_version_is_refused(name):
    assert REFUSED[name] in heapcensus("info", golden(name), status=2).stderr


@pytest.mark.parametrize("name", ROWS)
def test_an_exported_census_reads_back_the_same(name, tmp_path):
    copy = tmp_path / "copy.census"
    heapcensus("export", golden(name), "-o", copy, status=status_of(name))
    assert comparable(rows(copy)) == comparable(ROWS[name])
    before, after = (second["Census"](f.read_bytes()) for f in (golden(name), copy))
    for part in ("markers", "messages", "notes", "finished"):
        assert getattr(after, part) == getattr(before, part)
    assert [dict(f, rows=None) for f in after.frames] == [
        dict(f, rows=None) for f in before.frames
    ]


def as_jsonl(contents):
    """The second reader's frames, as docs/command.md says that we export them."""
    fields = {i["id"]: i["fields"] for i in contents["identities"]}
    fields.update({s["id"]: {"name": s["name"]} for s in (OVERFLOW, UNATTRIBUTED)})
    columns = {s["name"]: [v["name"] for v in s["values"]] for s in contents["series"]}

    def described(identity):
        known = fields.get(identity, {})
        name = next(
            (known[k] for k in ("name", "label", "kind") if k in known), identity
        )
        spans = {k: int(v) for k, v in known.items() if k.endswith(("line", "column"))}
        return {**known, **spans, "id": identity, "name": name}

    def bucket(series, keys):
        first = keys[0] if keys else series
        result = described(["(root)", *first][-1] if isinstance(first, list) else first)
        if keys and isinstance(keys[-1], list):
            result["stack"] = [described(identity)["name"] for identity in keys[-1]]
        return result

    seen = Counter()
    for each in contents["frames"]:
        series, time = each["series"], each["time_ns"] / 10**9
        buckets = (
            bucket(series, row["keys"]) | dict(zip(columns[series], row["values"]))
            for row in each["rows"]
        )
        yield from frame((series, seen[series], time), *buckets, flags=each["flags"])
        seen[series] += 1


def assert_readers_agree(file):
    """Returns our exit status."""
    ours = heapcensus("info", "--json", file, status=None)
    try:
        theirs = second["Census"](file.read_bytes()).contents()
    except second["Refused"]:
        assert ours.returncode == 2, file
        return 2
    status = 3 if theirs["damage"] or theirs["lost_frames"] else 0
    assert ours.returncode == status, file
    lost = re.search(r"lost (\d+) of", ours.stderr)
    assert (int(lost[1]) if lost else 0) == theirs["lost_frames"], file
    info = json.loads(ours.stdout)
    assert (info["finished"], info["notes"]) == (
        theirs["finished"],
        theirs["notes"],
    ), file
    for part in ("markers", "messages"):
        texts = [
            dict(time=t["time_ns"] / 10**9, text=t["text"]) for t in theirs[part]
        ]
        assert info[part] == sorted(texts, key=lambda t: t["time"]), file
    counts = Counter({s["name"]: s["frames"] for s in info["series"]})
    assert counts == Counter(each["series"] for each in theirs["frames"]), file
    assert comparable(rows(file, status=status)) == comparable(as_jsonl(theirs)), file
    return status


@pytest.mark.parametrize("name", [*ROWS, *RECORDED, *REFUSED])
def test_the_second_reader_agrees_on_a_golden_file(name):
    assert_readers_agree(golden(name))


def test_the_second_reader_agrees_on_a_fresh_recording(tmp_path):
    file = tmp_path / "run.census"
    vm = BUILT / "examples/tiny-vm/tiny-vm"
    run(vm, ROOT / "examples/tiny-vm/leak.tvm", env={"HEAPCENSUS": f"out={file}"})
    assert assert_readers_agree(file) == 0
    assert json.loads(run(sys.executable, READER, file).stdout)["frames"][-1]["rows"]


def test_the_second_reader_finds_where_a_chain_was_folded(tmp_path):
    source = """(define-record-type room (make-room door) #f (door door))
    (define-record-type hall (make-hall stairs) #f (stairs stairs))
    (define (storey above) (make-room (make-hall above)))
    (define house (storey (storey (make-bytevector 800))))"""
    scheme(tmp_path, source, options="holders=on")
    contents = second["Census"]((tmp_path / "run.census").read_bytes()).contents()
    names = {i["id"]: i["fields"]["name"] for i in contents["identities"]}
    gaps = [([names[i] for i in g["path"]], g["flags"]) for g in contents["gaps"]]
    assert not contents["damage"]
    assert [gap for gap in gaps if gap[0][0] == "house"] == [(["house", "room"], 2)]


def test_a_reader_can_start_at_any_sync_marker():
    magic = second["MAGIC"]
    segments = golden("segments").read_bytes().split(magic)[1:]
    parts = [second["Census"](magic + segment) for segment in segments]
    assert [part.damage for part in parts] == [[], [], []]
    times = [each["time_ns"] for part in parts for each in part.frames]
    assert times == [t * 10**9 for t in range(1, 131)]


def test_the_second_reader_agrees_on_cut_and_changed_copies(tmp_path):
    chance = random.Random(1)
    names = 12 * ["model"] + 2 * ["imported", "killed", "optional-record"]
    statuses = set()
    for number, name in enumerate(5 * [*names, "version-2", "damaged"]):
        data = bytearray(golden(name).read_bytes())
        for _ in range(number % 3):
            data[chance.randrange(len(data))] ^= chance.randrange(1, 256)
        if number % 3 == 0 or chance.random() < 0.2:
            del data[chance.randrange(len(data)) :]
        copy = tmp_path / f"{number}-{name}.census"
        copy.write_bytes(data)
        statuses.add(assert_readers_agree(copy))
    assert statuses == {0, 2, 3}
