"""A recorded program behaves as it does unrecorded. tools/soak goes on for longer."""

import pytest
import trials
from comparison import Commands, Trial, compare

QUICK = [
    pytest.param(
        trial,
        id=f"{name}-{trial.name}",
        marks=[getattr(pytest.mark, mark) for mark in runtime.MARKS],
    )
    for name, runtime in trials.runtimes().items()
    for trial in runtime.quick()
]


@pytest.mark.parametrize("trial", QUICK)
def test_recording_changes_nothing(trial, tmp_path):
    compare(trial, tmp_path)


@pytest.mark.parametrize(
    "when_recorded, complaint",
    [
        ("echo more", "more"),
        ("echo more >&2", "more"),
        ("exit 3", "status=3"),
        ("kill -SEGV $$", "status=139"),
        ("sleep 60", "did not end"),
        ("x=$(head -c 60000000 /dev/zero | tr '\\0' x)", r"^\(\d+, \d+\)"),
        ("true", "nothing was recorded"),
    ],
)
def test_the_comparison_notices(when_recorded, complaint, tmp_path):
    script = f'echo same; [ -z "$HEAPCENSUS" ] || {when_recorded}'
    timeout = 1 if "sleep" in when_recorded else 60
    trial = Trial("", lambda _: Commands(["sh", "-c", script]), timeout=timeout)
    with pytest.raises(AssertionError, match=complaint):
        compare(trial, tmp_path)
