load("//bazel:c.bzl", "c_library")

c_library(
    name = "record",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//:__pkg__",
        "//lib:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//lib/base",
        "//lib/count",
        "//lib/format",
    ],
)
