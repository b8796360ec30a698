load("//bazel:c.bzl", "c_library")

c_library(
    name = "export",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//bazel:above_output"],
    deps = [
        "//lib/base",
        "//lib/export",
        "//lib/ghc/import",
        "//lib/ghc/names",
        "//lib/profile",
        "//lib/read",
        "//lib/text",
    ],
)
