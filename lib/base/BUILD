load("//bazel:c.bzl", "c_library")

c_library(
    name = "base",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//bazel:above_base"],
    deps = [
        "//include:headers",
    ],
)
