"""Python runs this as it starts if its folder is on PYTHONPATH. It starts the
recording, and then gives way to the sitecustomize that it has hidden."""

import os
import sys


def _start_recording(here: str) -> None:
    # An environment's own wheel goes before the package that we are part of.
    sys.path.append(os.path.dirname(os.path.dirname(here)))
    try:
        if sys.implementation.name != "cpython" or sys.hexversion < 0x030B0100:
            raise ImportError("that needs CPython 3.11.1 or later")
        __import__("heapcensus")
    except (ImportError, OSError) as error:
        sys.stderr.write("heapcensus: Python is not recorded: %s\n" % error)
        failed = os.environ.get("HEAPCENSUS_FAILED", "")
        if os.path.exists(failed):
            os.remove(failed)
    finally:
        sys.path.pop()


def _give_way(here: str) -> None:
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


_here = os.path.dirname(os.path.abspath(__file__))
if "HEAPCENSUS" in os.environ:
    _start_recording(_here)
_give_way(_here)
