load("//bazel:c.bzl", "c_library")

# heapcensus/monitor.h
c_library(
    name = "monitor",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-pthread"],
    visibility = ["//bazel:above_monitor"],
    deps = [
        "//lib/record",
        "//lib/sampler",
    ],
)
