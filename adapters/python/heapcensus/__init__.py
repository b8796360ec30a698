"""Records what fills this program's heap, who holds it, and which line made it.

If the variable HEAPCENSUS is set, importing this module starts the recording.
"""

import os
import sys

from . import _ending
from ._loading import native

__all__ = ["census", "marker", "start", "stop"]


def _script() -> str:
    """The script or module, with none of its arguments."""
    if not sys.argv or len(sys.orig_argv) <= len(sys.argv):
        return ""
    named = sys.orig_argv[-len(sys.argv)]
    if sys.argv[0] == "-m":
        return "-m " + (named.partition("m")[2] if named[0] == "-" else named)
    return named if named == sys.argv[0] else ""


def _start(options: str | None) -> None:
    standard, ours = (
        os.path.dirname(file) + os.sep for file in (os.__file__, __file__)
    )
    if native.start(options, os.fsencode(_script()), standard, ours):
        _ending.watch()


def start(options: str = "holders=on") -> None:
    """Records with these options, which are written as in HEAPCENSUS.

    Raises ValueError for a bad option, OSError if the profile cannot be written,
    and RuntimeError if a recording is under way.
    """
    _start(options)


def stop() -> None:
    """Takes a last census and finishes the profile, as happens at exit."""
    native.stop(False)


def census() -> bool:
    """Takes a census now, and returns whether it was recorded."""
    return native.census()


def marker(text: str) -> None:
    """Names this moment in the profile."""
    native.marker(text.replace("\0", " ").encode(errors="backslashreplace"))


if _script() != "-m heapcensus" and not native.is_recording():
    _start(None)
