"""Loads the native module. A wheel brings its own. An installation has one for the
Python that it was built with, and has another compiled when another Python comes."""

import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))
_PREFIX = os.path.normpath(os.path.join(_HERE, "../../../.."))
_BUILDER = os.path.join(_PREFIX, "share/heapcensus/adapters/python/build_native.py")


def _compiled_folder() -> str:
    installed = os.stat(os.path.join(_PREFIX, "share/heapcensus/installed-files"))
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    python = f"{sys.hexversion:x}{sys.abiflags}"
    build = f"{installed.st_ino:x}-{installed.st_mtime_ns:x}"
    folder = os.path.join(cache, "heapcensus", f"python-{python}-{build}")
    if not os.path.isdir(folder):
        # In a process of its own, so that this heap gets none of its imports.
        line = [sys.executable, "-I", "-B", _BUILDER, folder]
        os.waitpid(os.posix_spawn(line[0], line, os.environ), 0)
    if not os.path.isdir(folder):
        raise ImportError("its adapter could not be compiled for this Python")
    return folder


def _look_in_cache() -> None:
    sys.modules[__name__.partition(".")[0]].__path__.insert(0, _compiled_folder())


if sys.abiflags and os.path.exists(_BUILDER):
    _look_in_cache()
try:
    from . import _native
except ImportError:
    if not os.path.exists(_BUILDER):
        raise
    _look_in_cache()
    from . import _native

native = _native
