load("//bazel:c.bzl", "c_library")

c_library(
    name = "meaning",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//bazel:above_ghc_reading"],
    deps = [
        "//lib/base",
        "//lib/ghc/names",
        "//lib/read",
    ],
)
