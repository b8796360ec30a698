exports_files(["LICENSE"])

# What a runtime links: heapcensus/record.h.
alias(
    name = "record",
    actual = "//lib/record",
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
    actual = "//adapters/scheme/sampler",
    visibility = ["//visibility:public"],
)
