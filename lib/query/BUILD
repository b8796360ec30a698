load("//bazel:c.bzl", "c_library")

c_library(
    name = "query",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lm"],
    visibility = ["//bazel:above_query"],
    deps = [
        "//lib/base",
        "//lib/ghc/meaning",
        "//lib/profile",
        "//lib/read",
        "//lib/text",
    ],
)
