"""Secrets to give a program, and a search for them in all that can be shared."""

import gzip

from harness import heapcensus

MARK = "hunter2"
ARGUMENTS = [f"--password={MARK}", f"{MARK}_argument"]
ENVIRONMENT = {"TOKEN": f"{MARK}_token"}
FORMATS = ["jsonl", "csv", "census", "hp", "eventlog", "prometheus"]


def assert_no_secret(profile, **options):
    def output(*words):
        return heapcensus(*words, profile, text=False, **options).stdout

    shared = {name: output("export", "-f", name) for name in FORMATS}
    shared.update(profile=profile.read_bytes(), report=output("report"))
    for series in ("heap", "holders"):
        chosen = ["export", "--series", series, "-f"]
        shared[f"folded {series}"] = output(*chosen, "folded")
        shared[f"pprof {series}"] = gzip.decompress(output(*chosen, "pprof"))
    assert all(shared.values())
    assert [name for name, text in shared.items() if MARK.encode() in text] == []
