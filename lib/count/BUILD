load("//bazel:c.bzl", "c_library")

c_library(
    name = "count",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//bazel:above_count"],
    deps = ["//lib/base"],
)
