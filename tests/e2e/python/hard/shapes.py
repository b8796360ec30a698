"""Seeded changes to a heap of odd objects, with a digest of what it held."""

import array
import collections
import dataclasses
import functools
import gc
import hashlib
import io
import random
import sys
import time
import tracemalloc
import types

chance = random.Random(int(sys.argv[1]))
digest = hashlib.sha256()


class Plain:
    pass


class Slotted(list):
    __slots__ = ("first", "__private", "__dict__")


class Number(int):
    pass


@dataclasses.dataclass(slots=True)
class Record:
    value: object


def instance(part):
    made = chance.choice([Plain, Slotted, Number, KeyError, types.SimpleNamespace])()
    for number in range(chance.randrange(40)):
        setattr(made, f"a{number}", part)
    if chance.random() < 0.3:
        vars(made).pop("a1", None)
    if chance.random() < 0.1 and type(made) is Plain:
        made.__dict__ = {1: part, "\udc80": part}
    return made


def chain(part):
    for _ in range(chance.randrange(3000)):
        part = (part,)
    return part


def failure(part):
    try:
        raise ValueError(part)
    except ValueError as error:
        if chance.random() < 0.5:
            return error
        return error.__traceback__.tb_frame


def generator(part):
    made = (item for item in [part, part])
    for _ in range(chance.randrange(4)):
        next(made, None)
    return made


def loaded(part):
    scope = {"part": part}
    exec(f"def f{chance.randrange(999)}(x=part, *, y=[part]): return part", scope)
    return scope


def module(part):
    sys.modules["made-up"] = made = types.ModuleType("made-up")
    made.part, made.__file__ = part, chance.choice([None, 7, "\udcff.py"])
    return made


MAKERS = [
    *[instance, chain, failure, generator, loaded, module, Record],
    lambda part: type(f"C{chance.random()}", (Plain,), {"part": part})(),
    lambda part: collections.deque([part] * chance.randrange(200)),
    lambda part: collections.OrderedDict(a=part),
    lambda part: functools.partial(print, part, end=part),
    lambda part: {n: part for n in range(chance.randrange(50))},
    lambda part: set(range(50)) - set(range(25)),
    lambda part: memoryview(bytearray(chance.randrange(9000)))[1:],
    lambda part: [
        array.array("d", [1.0]),
        io.BytesIO(b"x" * 99),
        7**900,
        lambda: part,
    ],
]

heap = [None] * 60
for step in range(2500):
    part = chance.choice(heap) if chance.random() < 0.5 else step
    heap[chance.randrange(len(heap))] = made = chance.choice(MAKERS)(part)
    digest.update(type(made).__name__.encode())
    if step % 500 == 0:
        chance.choice([gc.freeze, gc.unfreeze, gc.disable, gc.enable, gc.collect])()
        chance.choice([tracemalloc.start, tracemalloc.stop, tracemalloc.stop])()
    if step % 100 == 0:
        time.sleep(0.002)
print(digest.hexdigest())
raise RuntimeError("a traceback is output too")
