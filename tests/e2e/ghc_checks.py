"""What the tests of the GHC adapter ask of a profile, and of GHC's own files."""

import re
import time
from collections import Counter

from harness import frames, heapcensus_json, rows


def total(frame, value="bytes", **wanted):
    """Sums a value over the rows whose fields are as wanted."""
    return sum(row[value] for row in frame if wanted.items() <= row.items())


def bands(frame, band_of):
    summed = Counter()
    for row in frame:
        summed[band_of(row)] += row["bytes"]
    return summed


def hp_samples(path):
    """The samples of a .hp file that are not empty, as bytes by band."""
    pattern = r"^BEGIN_SAMPLE[^\n]*\n(.*?)^END_SAMPLE"
    samples = []
    for text in re.findall(pattern, path.read_text(), re.S | re.M):
        sample = Counter()
        for line in text.splitlines():
            band, size = line.rsplit("\t", 1)
            sample[band] += int(size)
        samples.append(sample)
    return [sample for sample in samples if sample]


def major_live_bytes(path, oldest=1):
    """The live bytes after each major collection, from the file of +RTS -S."""
    lines = path.read_text().splitlines()
    return [int(line.split()[2]) for line in lines if f"(Gen:  {oldest})" in line]


def exact_frames(profile):
    """The heap's frames, having checked that each adds up to the live bytes."""
    heap = frames(profile)
    assert heap, "no census was taken"
    live = {row["time"]: row["live_bytes"] for row in rows(profile, "gc")}
    assert [total(frame) for frame in heap] == [live[f[0]["time"]] for f in heap]
    # The unattributed bucket has no closure type.
    assert all("kind" in row for frame in heap for row in frame)
    return heap


def info(profile):
    return heapcensus_json("info", profile)


def frames_so_far(profile):
    """The rows of each census, even while the file is being written."""
    return frames(profile, status=None)


def frame_count(profile):
    return len(frames_so_far(profile))


def wait_for_frames(profile, count):
    deadline = time.monotonic() + 30
    while (present := frame_count(profile)) < count:
        assert time.monotonic() < deadline, f"only {present} of {count} frames came"
        time.sleep(0.05)
    return present


def wait_for_frame_with(profile, name, objects):
    deadline = time.monotonic() + 30
    while objects not in (
        counts := [total(f, "objects", name=name) for f in frames_so_far(profile)]
    ):
        assert time.monotonic() < deadline, f"the frames hold {counts} of {name}"
        time.sleep(0.05)


def line_of(source, text):
    """The number of the one line of a file that holds the text."""
    lines = source.read_text().splitlines()
    (number,) = [at for at, line in enumerate(lines, 1) if text in line]
    return number
