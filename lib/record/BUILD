load("//bazel:c.bzl", "c_library")

c_library(
    name = "record",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//bazel:above_record"],
    deps = [
        "//lib/base",
        "//lib/count",
        "//lib/format",
    ],
)
