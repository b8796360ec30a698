load("//bazel:c.bzl", "c_library")

c_library(
    name = "findings",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lm"],
    visibility = ["//bazel:above_findings"],
    deps = [
        "//lib/base",
        "//lib/ghc/meaning",
        "//lib/profile",
        "//lib/query",
        "//lib/read",
        "//lib/text",
    ],
)
