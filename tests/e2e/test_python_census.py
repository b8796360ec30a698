"""What a census of CPython counts, and the paths that it gives."""

import json

import pytest
from harness import frames, heapcensus, rows
from python_harness import PYTHONS, interpreter, record


@pytest.fixture(params=PYTHONS)
def python(request):
    return interpreter(request.param)


def totals(frame, name):
    found = [row for row in frame if row["name"] == name]
    return sum(r["objects"] for r in found), sum(r["bytes"] for r in found)


def paths_to(profile, name, frame=0):
    """How many objects of a class each path holds."""
    counts = {}
    for row in frames(profile, "holders")[frame]:
        if row["name"] == name and row["objects"]:
            path = "".join(row["stack"])
            counts[path] = counts.get(path, 0) + row["objects"]
    return counts


@pytest.mark.parametrize("holders", ["on", "off"])
def test_counts_and_sizes_are_pythons_own(python, holders, tmp_path):
    script = """
        import array, collections, gc, json, sys, heapcensus
        class Slotted:
            __slots__ = ("a", "b")
        kept = [None] * 7
        sizes = {}
        heapcensus.census()
        kept[0] = [Slotted() for _ in range(1000)]
        kept[1] = [n + 0.5 for n in range(2000)]
        kept[2] = [bytes(n + 2) for n in range(300)]
        kept[3] = [collections.deque(range(n % 99)) for n in range(400)]
        kept[4] = [array.array("d", [0.0] * n) for n in range(50)]
        kept[5] = [{complex(n, 1)} for n in range(600)]
        kept[6] = [(bytearray(n),) for n in range(70)]
        gc.collect()
        heapcensus.census()
        heapcensus.stop()
        groups = [*kept[:6], *([next(iter(x)) for x in k] for k in kept[5:])]
        print(json.dumps([[len(g), sum(map(sys.getsizeof, g))] for g in groups]))
    """
    profile, output = record(
        python, tmp_path, script, f"holders={holders},periodic=off"
    )
    before, after = frames(profile)
    names = (
        "app.Slotted float bytes collections.deque array.array set complex bytearray"
    )
    for name, planted in zip(names.split(), json.loads(output)):
        gained = [a - b for a, b in zip(totals(after, name), totals(before, name))]
        assert gained == planted, name


def test_a_census_leaves_the_heap_as_it_was(python, tmp_path):
    script = """
        import gc, sys, heapcensus
        class Point:
            def __init__(self):
                self.x, self.név = [], "é"
        def walk():
            local = Point()
            yield local
        points = [Point() for _ in range(5000)] + [walk() for _ in range(5000)]
        cycle = []
        cycle.append(cycle)
        del cycle
        def state():
            return (sys.getallocatedblocks(), len(gc.get_objects()),
                    [g["collections"] for g in gc.get_stats()], gc.isenabled())
        gc.set_threshold(10**6)
        state()
        before = state()
        assert heapcensus.census()
        after = state()
        print(after[0] - before[0], after[1] - before[1], after[2:] == before[2:])
    """
    blocks, objects, same = record(python, tmp_path, script)[1].split()
    # The first answer of state() is itself a tuple, a list and two numbers.
    assert int(blocks) <= 6 and int(objects) <= 2 and same == "True"


def test_paths_lead_through_all_that_can_hold(python, tmp_path):
    script = """
        import collections, functools, threading, heapcensus
        class Item: pass
        def items(count): return [Item() for _ in range(count)]
        class Cache:
            shared = items(1)
            def __init__(self): self._entries = dict(enumerate(items(2)))
        class Slotted:
            __slots__ = ("slot",)
        def counter():
            seen = items(4)
            return lambda: seen
        def stream():
            window = collections.deque(items(5))
            yield
        def memo(table=items(6)): pass
        def fail():
            local = items(7)
            raise KeyError
        def caught():
            try: fail()
            except KeyError as error: return error
        def worker():
            mine = set(items(9))
            ready.wait()
            ready.wait()
        def main():
            local = tuple(items(17))
            threading.Thread(target=worker).start()
            ready.wait()
            inner(local)
            ready.wait()
        def inner(alias): heapcensus.census()
        cache, slotted, count, running = Cache(), Slotted(), counter(), stream()
        slotted.slot = items(3)
        next(running)
        error = caught()
        config = {"sessions": items(8)}
        bound = functools.partial(print, items(11))
        spelt_out = Cache()
        vars(spelt_out)["_entries"] = items(12)
        ready = threading.Barrier(2)
        main()
    """
    assert paths_to(record(python, tmp_path, script)[0], "app.Item") == {
        "app.Cache.shared[*]": 1,
        "app.cache._entries[*]": 2,
        "app.slotted.slot[*]": 3,
        "app.count.<closure>.seen[*]": 4,
        "app.running.<locals>.window[*]": 5,
        "app.memo.<defaults>.table[*]": 6,
        "app.error.__traceback__.tb_next.tb_frame.<locals>.local[*]": 7,
        "app.config['sessions'][*]": 8,
        "app.worker.<locals>.mine[*]": 9,
        "app.bound.args[*][*]": 11,
        "app.spelt_out._entries[*]": 12,
        "app.main.<locals>.local[*]": 17,
    }


def test_garbage_counts_only_if_nothing_will_free_it(python, tmp_path):
    script = """
        import ctypes, gc, heapcensus
        class Knot:
            def __init__(self): self.me = self
        class Lost: pass
        gc.set_threshold(10**6)
        for _ in range(30): Knot()
        for _ in range(20): ctypes.pythonapi.Py_IncRef(ctypes.py_object(Lost()))
        heapcensus.census()
        gc.disable()
        heapcensus.census()
    """
    profile, _ = record(python, tmp_path, script)
    assert paths_to(profile, "app.Lost") == {"[interpreter or C code]": 20}
    assert paths_to(profile, "app.Knot") == {}
    assert paths_to(profile, "app.Knot", 1) == {"[cycles, with gc disabled]": 30}


def test_an_arrays_buffer_is_charged_to_its_holder_once(python, tmp_path):
    script = """
        import numpy, heapcensus
        class Item: pass
        rows = [numpy.zeros((1000, 1000))[0] for _ in range(3)]
        again = [row[:10] for row in rows]
        boxes = numpy.array([[Item(), Item()], [Item(), None]])
        heapcensus.census()
    """
    profile, _ = record(python, tmp_path, script)
    held = {"".join(r["stack"]): r["bytes"] for r in rows(profile, "holders")[::-1]}
    buffers = [held.get(f"app.{name}[*].base", 0) for name in ("rows", "again")]
    assert sum(buffers) == pytest.approx(24e6, rel=0.001)
    assert paths_to(profile, "app.Item") == {"app.boxes[*]": 3}


def test_a_dictionary_from_a_free_list_is_not_blamed_on_its_first_maker(
    python, tmp_path
):
    script = """
        import heapcensus
        kept = []
        for number in range(200000):
            scratch = {"a": (number, 0.5 * number)}
            del scratch
            kept.append({"b": (None, 0.25 * number)})
        heapcensus.census()
    """
    profile, _ = record(python, tmp_path, script)
    lines = {
        int(row["line"])
        for row in rows(profile, "origins")
        if row["stack"][:2] == ["app", ".kept"]
    }
    assert lines == {6}


def test_allocations_come_back_as_planted(python, tmp_path):
    script = """
        import numpy
        def small(): return bytes(300 - 33)
        def large(): return bytearray(90000)
        def array(): return numpy.empty(60000, dtype="b")
        def main():
            for _ in [None] * 1000:
                for _ in iter(hundred): small()
                large(), array()
        hundred = [None] * 500
        main()
    """
    profile, _ = record(python, tmp_path, script, "allocations=on,periodic=off")
    made = {"small": 0, "large": 0, "array": 0}
    for row in rows(profile, "allocations"):
        if row["stack"][-1] in made:
            made[row["stack"][-1]] += row["allocated_bytes"]
    assert made == pytest.approx({"small": 150e6, "large": 90e6, "array": 60e6}, 0.05)


SECRETS = """
    import collections, os, sys, threading, time, types, heapcensus
    told = sys.argv[1]
    os.environ["TOKEN"] = told
    secret = lambda kind: sys.intern("".join([told, "_", kind]))
    class Plain: pass
    big = lambda: [bytes(2000) for _ in range(40)]
    sessions = {secret("key"): big(), "constant": secret("value") * 500}
    plain, spaced = Plain(), types.SimpleNamespace(**{secret("namespace"): big()})
    setattr(plain, secret("attribute"), big())
    setattr(Plain, secret("static"), big())
    globals()[secret("global")] = big()
    made = type(secret("class"), (Plain,), {"__module__": secret("module")})()
    slotted = type("Slotted", (), {"__slots__": [secret("slot")]})()
    setattr(slotted, secret("slot"), big())
    row = collections.namedtuple(secret("row"), [secret("column")])(big())
    text = f"def {secret('f')}({secret('v')}):\\n {secret('w')} = big()\\n yield"
    exec(compile(text, secret("file"), "exec"))
    suspended = globals()[secret("f")](big())
    next(suspended)
    error = KeyError(secret("message"), big())
    threading.Thread(target=time.sleep, args=[9], name=secret("t"), daemon=True).start()
    heapcensus.census()
"""


def everything_shown(profile):
    shown = profile.read_bytes()
    for command in [["export", "--format", "jsonl"], ["report"]]:
        output = profile.with_suffix("." + command[0])
        heapcensus(*command, profile, "-o", output)
        shown += output.read_bytes()
    return shown


def test_no_data_reaches_a_profile(python, tmp_path):
    options = "holders=on,allocations=on"
    profile, _ = record(python, tmp_path, SECRETS, options, ["hunter2"])
    shown = everything_shown(profile)
    assert b"hunter2" not in shown
    assert b".sessions" in shown and b"subclass of app.Plain" in shown


def test_data_is_recorded_when_asked_for(tmp_path):
    python, options = interpreter("debian"), "holders=on,data=on,periodic=off"
    profile, _ = record(python, tmp_path, SECRETS, options, ["hunter2"])
    assert "app.sessions['hunter2_key'][*]" in paths_to(profile, "bytes")


def test_a_string_buffer_is_charged_with_its_text(python, tmp_path):
    script = """
        import io, heapcensus
        written, sought, closed, unset = (io.StringIO() for _ in range(4))
        unset = io.StringIO.__new__(io.StringIO)
        for n in range(1000):
            for file in written, sought, closed:
                file.write(f"{n:1000}")
        sought.seek(5)
        sought.read(5)
        closed.close()
        heapcensus.census()
    """
    profile, _ = record(python, tmp_path, script, "holders=on,periodic=off")
    trace = frames(profile, "holders")[0]

    def held_by(name):
        return sum(r["bytes"] for r in trace if f"app.{name}" in "".join(r["stack"]))

    # A buffer leaves room to grow; once sought, it has four bytes a character.
    assert 1e6 <= held_by("written") < 1.3e6
    assert 4e6 <= held_by("sought") < 4.6e6
    assert held_by("closed") + held_by("unset") < 2000


@pytest.mark.parametrize("scope", ["if True:", "def main():"])
def test_a_loops_variable_does_not_own_what_a_list_keeps(python, scope, tmp_path):
    script = f"""
        import heapcensus
        class Session: pass
        {scope}
            sessions = [Session() for _ in range(5)]
            latest = None
            for session in sessions:
                latest = [Session()]
                heapcensus.census()
        if "main" in globals(): main()
    """
    profile, _ = record(python, tmp_path, script)
    root = "app." if scope == "if True:" else "app.main.<locals>."
    for frame in range(1, 5):
        held = paths_to(profile, "app.Session", frame)
        assert held == {root + "sessions[*]": 5, root + "latest[*]": 1}
