"""Reading GHC's profiles, beside the tools that users have.

The eventlog is that of Big.hs, built by GHC 9.10 and run with a census at every
collection. Its peer is Fold.hs, a bare streaming fold with the ghc-events
library. The .hp file is generated: 1,000 bands named as -hT names them, of
which each sample holds a random nine in ten. Its peer is hp2ps, whose time grows
faster than the number of samples, so the file has few. A second .hp file
shuffles each sample, which defeats our guess at the next band.

Each file ten times the size repeats the samples at later times. A time is the
least wall time of a few runs, with the file in the page cache; memory is the
peak resident size, as GNU time reports it.
"""

import random
import shutil
import struct
import subprocess

from measure import DATA, HEAPCENSUS, cost, report, scratch, with_ghc

FOLDER = scratch("import")
WITH_GHC = with_ghc("9.10")
COMMANDS = {"top": [], "info": [], "export": ["--format", "jsonl"]}
HP_BANDS, HP_SAMPLES = 1000, 1100
# Block markers, gauges and heap samples: the events whose times we read.
TIMED_EVENTS = {18, 49, 50, 51, 91, 162, 164, 165}


def call(*command):
    words = [str(word) for word in command]
    subprocess.run(words, cwd=FOLDER, check=True, capture_output=True)


def make_eventlog_and_fold():
    log, fold = FOLDER / "Big.eventlog", FOLDER / "Fold"
    if not fold.exists():
        for source in ("Big.hs", "Fold.hs"):
            shutil.copyfile(DATA / "programs" / source, FOLDER / source)
        flags = "-O -rtsopts -threaded -finfo-table-map"
        call(*WITH_GHC, "ghc", *flags.split(), "Big.hs")
        call(*WITH_GHC, "./Big", *"1000000 +RTS -hi -i0 -l -A256k -N2 -qg".split())
        call("ghc", "-O2", "Fold.hs")
    return log, fold


def declared_sizes(log):
    """The size of each type of event, and where the events begin."""
    sizes, at = {}, len("hdrbhetb")
    while log[at : at + 4] == b"etb\0":
        number, sizes[number], length = struct.unpack_from(">HHI", log, at + 4)
        at += 12 + length
        at += 8 + struct.unpack_from(">I", log, at)[0]
    return sizes, at + len("hetehdredatb")


def timed_events(log, sizes, at):
    while (number := log[at] << 8 | log[at + 1]) != 0xFFFF:
        if number in TIMED_EVENTS:
            yield at + 2, struct.unpack_from(">Q", log, at + 2)[0]
        size = sizes[number]
        if size == 0xFFFF:
            # This GHC overstates the length of a provenance event.
            size = 2 + (log[at + 10] << 8 | log[at + 11]) - (number == 169)
        at += 10 + size


def repeat_eventlog(source, path, copies):
    log = bytearray(source.read_bytes())
    sizes, start = declared_sizes(log)
    times = list(timed_events(log, sizes, start))
    duration = max(time for _, time in times)
    with open(path, "wb") as out:
        out.write(log[:start])
        for copy in range(copies):
            for at, time in times:
                struct.pack_into(">Q", log, at, time + copy * duration)
            out.write(memoryview(log)[start:-2])
        out.write(b"\xff\xff")
    return path


def write_hp(path, copies=1, shuffled=False):
    chance = random.Random(1)
    names = [
        f"package-{n % 40}.1-inplace:Data.Module{n % 300}.Internal.{'C' * (n % 9)}{n}"
        for n in range(HP_BANDS)
    ]
    samples = []
    for _ in range(HP_SAMPLES):
        present = [name for name in names if chance.random() < 0.9]
        if shuffled:
            chance.shuffle(present)
        sizes = (8 * int(2 ** chance.uniform(1, 20)) for _ in present)
        samples.append("".join(map("{}\t{}\n".format, present, sizes)))
    with open(path, "w") as out:
        out.write('JOB "prog"\nDATE "today"\n')
        out.write('SAMPLE_UNIT "seconds"\nVALUE_UNIT "bytes"\n')
        for n, bands in enumerate(["", *samples * copies, ""]):
            out.write(f"BEGIN_SAMPLE {n / 10:.6f}\n{bands}END_SAMPLE {n / 10:.6f}\n")
    return path


def seconds(*command, runs=5):
    return min(cost(*command, cwd=FOLDER).wall for _ in range(runs))


def megabytes(*command):
    """A child of this script would inherit its peak, so GNU time measures."""
    figure = FOLDER / "peak"
    cost("/usr/bin/time", "-f", "%M", "-o", figure, *command)
    return int(figure.read_text()) / 1024


def size_of(path):
    return f"{path.stat().st_size / 1e6:.0f} MB {path.suffix}"


def compare(path, peer_name, peer_command, target, note=""):
    ours, theirs = seconds(HEAPCENSUS, "top", path), seconds(*peer_command, runs=3)
    report(
        f"top on a {size_of(path)}{note}, against {peer_name}",
        theirs / ours,
        at_least=target,
        detail=f"{ours:.3f} s against {theirs:.2f} s",
    )


def scale(path, larger):
    for name, flags in COMMANDS.items():
        small, large = ([HEAPCENSUS, name, file, *flags] for file in (path, larger))
        for file, command in [(path, small), (larger, large)]:
            what = f"{name} on a {size_of(file)}: memory"
            report(what, megabytes(*command), at_most=64, unit="MB")
        # Ten short runs meet as much noise as one long one.
        pairs = [
            (sum(cost(*small).wall for _ in range(10)) / 10, cost(*large).wall)
            for _ in range(2)
        ]
        once, tenfold = map(min, zip(*pairs))
        report(
            f"{name} on a {size_of(larger)}: time, against a tenth of it",
            tenfold / once,
            at_most=11,
            detail=f"{tenfold:.2f} s against {once:.3f} s",
        )
    larger.unlink()


def main():
    hp = write_hp(FOLDER / "bands.hp")
    compare(hp, "hp2ps", ["hp2ps", hp], 4)
    shuffled = write_hp(FOLDER / "shuffled.hp", shuffled=True)
    compare(shuffled, "hp2ps", ["hp2ps", shuffled], 4, ", shuffled")
    scale(hp, write_hp(FOLDER / "larger.hp", copies=10))

    log, fold = make_eventlog_and_fold()
    compare(log, "Fold.hs", [fold, log], 8)
    scale(log, repeat_eventlog(log, FOLDER / "larger.eventlog", 10))


if __name__ == "__main__":
    main()
