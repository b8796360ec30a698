load("//bazel:c.bzl", "c_library")

c_library(
    name = "import",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = [
        "-licuuc",
        "-lz",
    ],
    visibility = ["//bazel:above_import"],
    deps = [
        "//lib/base",
        "//lib/read",
    ],
)
