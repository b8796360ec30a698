"""How much code the recording half adds to a runtime.

The figure is the text column of `size`, which includes constants and unwinding
tables, for the amalgamation compiled with `cc -O2`. All of record.h is in it,
whether or not a runtime calls it."""

import subprocess

from measure import PREFIX, report, scratch


def code_bytes(*flags):
    source = PREFIX / "share/heapcensus/amalgamation/heapcensus.c"
    compiled = scratch("size") / "heapcensus.o"
    subprocess.run(["cc", *flags, "-c", source, "-o", compiled], check=True)
    _, figures = subprocess.check_output(["size", compiled]).splitlines()
    return int(figures.split()[0])


if __name__ == "__main__":
    alone = "-DHCEN_NO_MONITOR"
    report("Code of record.h", code_bytes("-O2", alone) / 1000, at_most=64, unit="KB")
    report("  with -Os", code_bytes("-Os", alone) / 1000, unit="KB")
    report("  with the monitor and the sampler", code_bytes("-O2") / 1000, unit="KB")
