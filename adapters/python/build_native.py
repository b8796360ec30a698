"""Compiles the native module for the Python that runs this, into a new folder.

    python3 build_native.py FOLDER

It works from an installation of heapcensus, whose library it links."""

import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PREFIX = HERE.parents[3]


def compile_into(folder: Path) -> Path:
    module = folder / f"_native{sysconfig.get_config_var('EXT_SUFFIX')}"
    headers = Path(sysconfig.get_path("include"))
    library = PREFIX / "lib/libheapcensus.a"
    if not library.exists():
        raise FileNotFoundError("build from PREFIX/share/heapcensus/adapters/python")
    if not (headers / "Python.h").exists():
        raise FileNotFoundError(f"{headers} lacks Python.h: install python3-dev")
    line = [
        *shlex.split(os.environ.get("CC", "cc")),
        *["-std=c11", "-O2", "-flto", "-DNDEBUG", "-fvisibility=hidden"],
        *["-fPIC", "-shared", "-pthread"],
        *["-isystem", headers, "-I", HERE.parents[1], "-I", PREFIX / "include"],
        *sorted(HERE.glob("native/**/*.c")),
        library,
        f"-Wl,--version-script={HERE / 'native/exports.lds'}",
        *["-o", module],
    ]
    subprocess.run([str(word) for word in line], check=True, stdin=subprocess.DEVNULL)
    return module


def main() -> None:
    folder = Path(sys.argv[1])
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            unfinished = Path(scratch, "module")
            unfinished.mkdir()
            compile_into(unfinished)
            unfinished.rename(folder)
    except (OSError, subprocess.CalledProcessError) as error:
        if not folder.is_dir():  # Or another process has been quicker.
            cause = error if isinstance(error, OSError) else "the compiler failed"
            sys.exit(f"heapcensus: {cause}")


if __name__ == "__main__":
    main()
