#!/usr/bin/env python3
"""A second reader of the census format, written from docs/format.md alone.

It shares nothing with the library, so it shows that the page is enough.
`reader.py FILE` prints the file's contents as JSON.
"""

import json
import re
import struct
import sys

MAGIC = b"\x89HCEN\r\n\x1a"
MASK = 2**64 - 1
P1, P2, P3 = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9
P4, P5 = 0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5
LOOKUPS = ["found", "missing", "no-map"]
KINDS = ["level", "delta", "cumulative"]
FLAGS = {1: "estimated", 2: "incomplete", 4: "overflowed", 8: "overcounted"}
SPECIAL = {1: "overflow", 2: "unattributed"}


def rotate(x, bits):
    x &= MASK
    return (x << bits | x >> (64 - bits)) & MASK


def mix(accumulator, lane):
    return rotate(accumulator + lane * P2, 31) * P1 & MASK


def xxh64(data):
    """XXH64 with seed 0."""
    at, h = len(data) // 32 * 32, P5
    if at:
        state = [P1 + P2, P2, 0, -P1]
        for stripe in struct.iter_unpack("<4Q", data[:at]):
            state = list(map(mix, state, stripe))
        h = sum(map(rotate, state, (1, 7, 12, 18)))
        for accumulator in state:
            h = (h ^ mix(0, accumulator)) * P1 + P4
    h += len(data)
    while len(data) - at >= 8:
        h = rotate(h ^ mix(0, struct.unpack_from("<Q", data, at)[0]), 27) * P1 + P4
        at += 8
    if len(data) - at >= 4:
        h = rotate(h ^ struct.unpack_from("<I", data, at)[0] * P1, 23) * P2 + P3
        at += 4
    for byte in data[at:]:
        h = rotate(h ^ byte * P5, 11) * P1
    h &= MASK
    h = (h ^ h >> 33) * P2 & MASK
    h = (h ^ h >> 29) * P3 & MASK
    return h ^ h >> 32


def checksum(data):
    return struct.pack("<I", xxh64(data) & 0xFFFFFFFF)


class Refused(Exception):
    """The file is no census, or needs a later reader."""


class Damage(Exception):
    """One record is bad."""


class Joined(Damage):
    """What follows belongs to another recording."""


def require(condition, problem, kind=Damage):
    if not condition:
        raise kind(problem)


class Payload:
    def __init__(self, data):
        self.data, self.at = data, 0

    def more(self):
        return self.at < len(self.data)

    def varint(self, low=0, high=MASK):
        value = 0
        for shift in range(0, 70, 7):
            require(self.more(), "a payload ends inside a field")
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 127) << shift
            if byte < 128:
                require(low <= value <= high, "a number is out of range")
                return value
        raise Damage("a number is too long")

    def text(self):
        start, end = self.at, self.data.find(0, self.at, self.at + 65536)
        require(end >= 0, "a text has no end")
        self.at = end + 1
        return self.data[start:end].decode("utf-8", "backslashreplace")

    def defined(self, table, offset=0):
        number = self.varint() - offset
        require(number in table, "a number is not defined")
        return table[number]


def added_up(rows):
    merged = {}
    for row in rows:
        first = merged.setdefault(repr(row["keys"]), row)
        if first is not row:
            first["values"] = [a + b for a, b in zip(first["values"], row["values"])]
    return list(merged.values())


class Census:
    """The contents of a file. Raises Refused if it cannot be read at all."""

    def __init__(self, data):
        self.domains, self.series, self.identities, self.paths = {}, {}, {}, {0: []}
        self.frames, self.markers, self.messages, self.notes = [], [], [], {}
        self.damage, self.finished, self.segments = [], False, 0
        self.pending = (None, None, [])  # frame number, series and rows so far
        self.next_frame = self.frames_written = 0
        self.last_time, self.gaps = {}, {}
        right = sum(a == b for a, b in zip(data, MAGIC))
        require(
            right >= 7 if data[7:] else 0 < right == len(data), "no census", Refused
        )
        for at, kind, flags, expected, payload in self.records(data):
            try:
                require(checksum(payload) == expected, "bad payload checksum")
                self.read_record(kind, flags, Payload(payload))
            except Damage as problem:
                self.damage.append({"offset": at, "problem": str(problem)})
                if isinstance(problem, Joined):
                    break
        self.lost_frames = max(self.frames_written - len(self.frames), 0)

    def records(self, data):
        at, searching = 0, False
        while at < len(data):
            if self.finished:
                self.damage.append({"offset": at, "problem": "bytes follow END"})
                return
            header = data[at : at + 16]
            if len(header) < 16:
                return
            kind, flags, length, expected = struct.unpack_from("<HHI4s", header)
            sync = header.startswith(MAGIC)
            if not (sync or length <= 2**24) or checksum(header[:12]) != header[12:]:
                if not searching:
                    self.damage.append({"offset": at, "problem": "bad header"})
                at, searching = at + 1, True
            elif sync:
                version = int.from_bytes(header[8:12], "little")
                require(version == 1, f"format version {version}", Refused)
                self.segments += 1
                at, searching = at + 16, False
            elif at + 16 + length > len(data):
                return
            else:
                yield at, kind, flags, expected, data[at + 16 : at + 16 + length]
                at, searching = at + 16 + length, False

    def read_record(self, kind, flags, p):
        if kind in self.READERS:
            self.READERS[kind](self, p)
        else:
            require(not flags & 1, f"required record of type {kind}", Refused)

    def define(self, table, number, meaning):
        first = table.setdefault(number, meaning)
        require(first == meaning, "a number has a second meaning", Joined)

    def read_domain(self, p):
        number = p.varint(0, 1023)
        domain = {"name": p.text(), "addresses": bool(p.varint() & 1)}
        self.define(self.domains, number, domain)

    def read_series(self, p):
        number, name, keys, values = p.varint(0, 1023), p.text(), [], []
        domains = {-1: {"name": None}, **self.domains}
        for _ in range(p.varint(0, 4)):
            keys.append({"name": p.text(), "domain": p.defined(domains, 1)["name"]})
        for _ in range(p.varint(1, 16)):
            column = {"name": p.text(), "unit": p.text()}
            values.append({**column, "kind": KINDS[p.varint(0, 2)]})
        self.define(self.series, number, {"name": name, "keys": keys, "values": values})

    def id_of(self, domain, value):
        name, domains = domain["name"], list(self.domains.values())
        place = domains.index(domain)
        if not re.fullmatch("[a-z][-_a-z0-9]{0,31}", name):
            name = f"Domain{place}"
        if not domain["addresses"]:
            return f"{name}:{value}"
        is_first = not any(earlier["addresses"] for earlier in domains[:place])
        return hex(value) if is_first else f"{value:#x}@{name}"

    def read_identity(self, p):
        number, domain = p.varint(3, 2**24 - 1), p.defined(self.domains)
        value, generation, lookup = p.varint(), p.varint(), LOOKUPS[p.varint(0, 2)]
        fields = {p.text(): p.text() for _ in range(p.varint(0, 64))}
        name = self.id_of(domain, value) + (f"#{generation}" if generation else "")
        identity = {"id": name, "domain": domain["name"], "lookup": lookup}
        first = self.identities.setdefault(number, {**identity, "fields": fields})
        require(first["id"] == name, "a number has a second meaning", Joined)

    def read_paths(self, p):
        whole = True
        while p.more():
            number, parent, identity = p.varint(3, 2**24 - 1), p.varint(), p.varint()
            if parent in self.paths and identity in self.identities:
                path = self.paths[parent] + [self.identities[identity]["id"]]
                require(len(path) <= 65535, "a path is too long")
                self.define(self.paths, number, path)
            else:
                whole = False
        require(whole, "a number is not defined")

    def read_gaps(self, p):
        whole = True
        while p.more():
            number, flags = p.varint(), p.varint() & 7
            if number and number in self.paths:
                self.gaps[number] = self.gaps.get(number, 0) | flags
            else:
                whole = False
        require(whole, "a number is not defined")

    def enter_frame(self, p):
        """Reads what ROWS and FRAME begin with; gives the frame's rows so far."""
        number = p.varint()
        require(number >= self.next_frame, "a frame number goes back", Joined)
        series = self.series.get(p.varint())
        if self.pending[:2] != (number, series):
            self.pending = (number, series, [])
        require(series, "a number is not defined")
        return self.pending

    def read_key(self, column, p):
        number, is_path = p.varint(), column["domain"] is None
        if number in SPECIAL:
            return [SPECIAL[number]] if is_path else SPECIAL[number]
        table = self.paths if is_path else self.identities
        require(number in table, "a number is not defined")
        return table[number] if is_path else table[number]["id"]

    def read_rows(self, p):
        _, series, rows = self.enter_frame(p)
        added = []
        while p.more():
            keys = [self.read_key(column, p) for column in series["keys"]]
            added.append(
                {"keys": keys, "values": [p.varint() for _ in series["values"]]}
            )
        rows += added

    def read_frame(self, p):
        self.frames_written = max(self.frames_written, Payload(p.data).varint() + 1)
        number, series, rows = self.enter_frame(p)
        self.pending = (None, None, [])
        count, time, cost, flags = p.varint(), p.varint(), p.varint(), p.varint()
        has_live, live = p.varint(), p.varint()
        require(count == len(rows), "a frame lacks rows")
        require(time >= self.last_time.get(series["name"], 0), "time goes back")
        columns = zip(*(row["values"] for row in rows))
        require(all(sum(column) <= MASK for column in columns), "a sum is too large")
        self.last_time[series["name"]], self.next_frame = time, number + 1
        frame = {"series": series["name"], "time_ns": time, "cost_ns": cost}
        frame["flags"] = [name for bit, name in FLAGS.items() if flags & bit]
        frame["live_bytes"] = live if has_live else None
        self.frames.append({**frame, "rows": added_up(rows)})

    def read_marker(self, p):
        self.markers.append({"time_ns": p.varint(), "text": p.text()})

    def read_message(self, p):
        self.messages.append({"time_ns": p.varint(), "text": p.text()})

    def read_note(self, p):
        self.notes.update({p.text(): p.text()})

    def read_end(self, p):
        self.frames_written = p.varint()
        self.finished = True

    READERS = {
        1: read_domain,
        2: read_series,
        3: read_identity,
        4: read_paths,
        5: read_rows,
        6: read_frame,
        7: read_marker,
        8: read_message,
        9: read_note,
        10: read_end,
        11: read_gaps,
    }

    def contents(self):
        tables = "domains series identities".split()
        rest = "frames markers messages notes segments finished damage lost_frames"
        return {
            **{name: list(getattr(self, name).values()) for name in tables},
            **{name: getattr(self, name) for name in rest.split()},
            "gaps": [{"path": self.paths[n], "flags": f} for n, f in self.gaps.items()],
        }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: reader.py FILE")
    try:
        with open(sys.argv[1], "rb") as file:
            print(json.dumps(Census(file.read()).contents(), indent=1))
    except (OSError, Refused) as problem:
        sys.exit(f"{sys.argv[1]}: {problem}")
