load("//bazel:c.bzl", "c_library")

c_library(
    name = "text",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = [
        "-licuuc",
        "-lm",
    ],
    visibility = ["//bazel:above_text"],
    deps = [
        "//lib/base",
    ],
)
