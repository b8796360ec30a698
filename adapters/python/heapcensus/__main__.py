"""usage: python3 -m heapcensus SCRIPT [ARGUMENT...]
       python3 -m heapcensus -m MODULE [ARGUMENT...]

Runs a program and records it, with holders. HEAPCENSUS gives further options.
Read the profile with the command `heapcensus leaks`."""

import os
import sys


def main() -> None:
    if sys.argv[1:2] in ([], ["-h"], ["--help"]):
        print(__doc__, file=sys.stdout if sys.argv[1:] else sys.stderr)
        sys.exit(0 if sys.argv[1:] else 2)
    if sys.flags.ignore_environment or sys.flags.no_site:
        sys.exit("heapcensus: with -E, -I or -S, call heapcensus.start() instead")
    startup = os.path.join(os.path.dirname(os.path.abspath(__file__)), "startup")
    for variable, ours, separator in [
        ("HEAPCENSUS", "holders=on", ","),
        ("PYTHONPATH", startup, os.pathsep),
    ]:
        users = os.environ.get(variable)
        os.environ[variable] = ours + separator + users if users else ours
    # Starting afresh gives the program the modules, paths and tracebacks that it
    # would have had without us.
    flags = sys.orig_argv[1 : -len(sys.argv)]
    if flags and flags[-1].startswith("-") and flags[-1].endswith("m"):
        joined = flags.pop()[:-1]
        flags += [joined] if joined != "-" else []
    os.execv(sys.executable, [sys.executable, *flags, *sys.argv[1:]])


main()
