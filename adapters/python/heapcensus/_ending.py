"""Follows the process through fork, and finishes its profile however it exits."""

import atexit
import os
import sys

from ._loading import native

_FORK_WARNING = r"This process \(pid=\d+\) is multi-threaded"
_real_exit = os._exit


def _exit(status: int) -> None:
    """As os._exit, by which the workers of multiprocessing leave."""
    native.stop(True)
    _real_exit(status)


def _excuse_our_thread() -> None:
    """Python warns of a fork with threads. Ours is safe, and not the program's."""
    if not native.is_recording():
        return
    import warnings

    if len(os.listdir("/proc/self/task")) <= 2:
        warnings.filterwarnings("ignore", _FORK_WARNING, DeprecationWarning)
        return
    rules = vars(warnings)["filters"]
    rules[:] = [r for r in rules if getattr(r[1], "pattern", "") != _FORK_WARNING]


def watch() -> None:
    if vars(os)["_exit"] is _exit:
        return
    vars(os)["_exit"] = _exit
    atexit.register(native.stop, True)
    os.register_at_fork(after_in_child=native.after_fork)
    if sys.version_info >= (3, 12):
        os.register_at_fork(before=_excuse_our_thread)
