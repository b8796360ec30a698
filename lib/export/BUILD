load("//bazel:c.bzl", "c_library")

c_library(
    name = "export",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lz"],
    visibility = ["//bazel:above_export"],
    deps = [
        "//lib/base",
        "//lib/format",
        "//lib/profile",
        "//lib/query",
        "//lib/read",
        "//lib/record",
        "//lib/text",
    ],
)
