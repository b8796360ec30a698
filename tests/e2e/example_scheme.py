"""Runs programs on examples/scheme."""

from harness import BUILT, run

SCHEME = BUILT / "examples/scheme/scheme"


def scheme(folder, source, *flags, options=None, **keywords):
    """Runs `source` as main.scm. With `options`, it records to run.census."""
    encoded = source if isinstance(source, bytes) else source.encode()
    (folder / "main.scm").write_bytes(encoded)
    env = {} if options is None else {"HEAPCENSUS": f"out=run.census,{options}"}
    return run(SCHEME, *flags, "main.scm", cwd=folder, env=env, **keywords)


def line_of(text, source):
    (line,) = (n for n, line in enumerate(source.split("\n"), 1) if text in line)
    return line
