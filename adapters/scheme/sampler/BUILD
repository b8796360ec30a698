# The manual gives embedders this label for heapcensus/sampler.h.
alias(
    name = "sampler",
    actual = "//:sampler",
    visibility = ["//visibility:public"],
)
