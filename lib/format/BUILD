load("//bazel:c.bzl", "c_library")

c_library(
    name = "format",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//bazel:above_format"],
    deps = ["//lib/base"],
)
