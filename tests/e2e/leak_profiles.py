"""Planted histories, for the tests of `heapcensus leaks`."""

from harness import heapcensus_json
from planted import Census

MEGABYTE = 1 << 20
SECONDS = range(1, 41)


def growing(megabytes_a_second):
    return lambda second: int(megabytes_a_second * MEGABYTE * second)


def level(megabytes):
    return lambda second: megabytes * MEGABYTE


def sawtooth(second):
    return second % 7 * MEGABYTE


def record(census, path, *holdings, seconds=SECONDS):
    """A holding is an identity, its chain or None, and its bytes by time."""
    for second in seconds:
        heap = {}
        for identity, _, curve in holdings:
            heap[identity] = heap.get(identity, 0) + curve(second)
        census.frame("heap", second, *[(i, n, n // 64) for i, n in heap.items()])
        sizes = [(i, chain, curve(second)) for i, chain, curve in holdings if chain]
        held = [(i, chain, n, n // 64) for i, chain, n in sizes]
        if held:
            census.frame("holders", second, *held)
    return census.save(path / "planted.census")


def bands_alone(path, *curves, **options):
    census = Census()
    holdings = [(census.identity(f"b{n}"), None, c) for n, c in enumerate(curves)]
    return record(census, path, *holdings, **options)


def suspects(profile, *flags, **options):
    return heapcensus_json("leaks", profile, *flags, **options)["suspects"]


def member_names(profile):
    return [[m["name"] for m in suspect["members"]] for suspect in suspects(profile)]
