load("//bazel:c.bzl", "c_library")

c_library(
    name = "export",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lz"],
    visibility = [
        "//lib:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//lib/analyze",
        "//lib/base",
        "//lib/format",
        "//lib/import",
        "//lib/read",
        "//lib/record",
        "//lib/symbols",
        "//lib/text",
    ],
)
