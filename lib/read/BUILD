load("//bazel:c.bzl", "c_library")

c_library(
    name = "read",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//bazel:above_read"],
    deps = [
        "//lib/base",
        "//lib/format",
    ],
)
