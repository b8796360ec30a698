"""How much code the recording half adds to a runtime.

The figure is the text column of `size`, which includes constants and unwinding
tables, for the amalgamation compiled with `cc -O2`. All of record.h is in it,
whether or not a runtime calls it."""

import subprocess

from measure import PREFIX, report, scratch


def code_bytes(optimisation):
    source = PREFIX / "share/heapcensus/amalgamation/heapcensus.c"
    compiled = scratch("size") / "heapcensus.o"
    subprocess.run(["cc", optimisation, "-c", source, "-o", compiled], check=True)
    _, figures = subprocess.check_output(["size", compiled]).splitlines()
    return int(figures.split()[0])


if __name__ == "__main__":
    report(
        "Code in the recording half", code_bytes("-O2") / 1000, at_most=64, unit="KB"
    )
    report("  with -Os", code_bytes("-Os") / 1000, unit="KB")
