exports_files(["LICENSE"])

# What a runtime links: heapcensus/record.h.
alias(
    name = "record",
    actual = "//lib/record",
    visibility = ["//visibility:public"],
)

# What an adapter links: heapcensus/monitor.h.
alias(
    name = "monitor",
    actual = "//lib/monitor",
    visibility = ["//visibility:public"],
)

# What a tool links: heapcensus/read.h.
alias(
    name = "read",
    actual = "//lib/read",
    visibility = ["//visibility:public"],
)

# Stack samples for a runtime: heapcensus/sampler.h.
alias(
    name = "sampler",
    actual = "//lib/sampler",
    visibility = ["//visibility:public"],
)

# What GHC's names mean: heapcensus/ghc_names.h.
alias(
    name = "ghc_names",
    actual = "//lib/ghc/names",
    visibility = ["//visibility:public"],
)
