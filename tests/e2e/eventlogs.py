"""Writes small eventlogs, as the GHC User's Guide encodes them."""

import struct

SECOND = 10**9
VARIABLE = 0xFFFF
END = b"\xff\xff"
SIZES = {
    **{0: 4, 18: 14, 49: 12, 50: 12, 51: 12, 91: 12, 162: 8, 165: 8, 166: 16},
    **{168: 8, 170: 0, 171: 48, 172: 0, 211: 32, 212: 0},
    **dict.fromkeys([19, 58, 160, 161, 163, 164, 167, 169, 181, 210], VARIABLE),
}


def header(sizes=SIZES):
    declarations = (
        b"etb\0" + struct.pack(">HHII", number, size, 0, 0) + b"ete\0"
        for number, size in sizes.items()
    )
    return b"hdrbhetb" + b"".join(declarations) + b"hetehdredatb"


def log(*events, sizes=SIZES):
    return header(sizes) + b"".join(events) + END


def event(number, seconds, body=b"", extra_length=0):
    start = struct.pack(">HQ", number, round(seconds * SECOND))
    if SIZES.get(number) == VARIABLE:
        start += struct.pack(">H", len(body) + extra_length)
    return start + body


def strings(*texts):
    return b"".join((t if isinstance(t, bytes) else t.encode()) + b"\0" for t in texts)


def block(capability, *events):
    body = b"".join(events)
    facts = struct.pack(">IQH", len(body) + 24, 1000 * SECOND, capability)
    return event(18, 0, facts) + body


def heap_profile(breakdown):
    facts = struct.pack(">BQI", 0, SECOND // 10, breakdown)
    return event(160, 0, facts + strings(*[""] * 7))


def stack(centres):
    return struct.pack(f">B{len(centres)}I", len(centres), *centres)


def sample(seconds, bands):
    """A band is its text, or a tuple of cost centres, innermost first."""
    rows = (
        event(163, seconds, struct.pack(">BQ", 0, size) + stack(band))
        if isinstance(band, tuple)
        else event(164, seconds, struct.pack(">BQ", 0, size) + strings(band))
        for band, size in bands.items()
    )
    number = bytes(8)
    return event(162, seconds, number) + b"".join(rows) + event(165, seconds, number)


def provenance(address, table, span, closure="15", label="go", tail=b"", lie=0):
    texts = strings(table, closure, "Int", label, "M", span)
    return event(169, 0, struct.pack(">Q", address) + texts + tail, lie)


def cost_centre(number, label, span="M.hs:1:2-3"):
    return event(161, 0, struct.pack(">I", number) + strings(label, "M", span) + b"\0")


def gauge(number, seconds, value):
    return event(number, seconds, struct.pack(">IQ", 0, value))


def totals(seconds, *stacks):
    """Each is a stack, its cost centre, its parent, bytes, entries and ticks."""
    rows = (event(171, seconds, struct.pack(">6Q", *words)) for words in stacks)
    return event(170, seconds) + b"".join(rows) + event(172, seconds)
