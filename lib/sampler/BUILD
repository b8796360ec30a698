load("//bazel:c.bzl", "c_library")

# heapcensus/sampler.h
c_library(
    name = "sampler",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-pthread"],
    visibility = ["//bazel:above_sampler"],
    deps = [
        "//lib/base",
        "//lib/count",
        "//lib/record",
    ],
)
