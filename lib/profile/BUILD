load("//bazel:c.bzl", "c_library")

c_library(
    name = "profile",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lm"],
    visibility = ["//bazel:above_profile"],
    deps = [
        "//lib/base",
        "//lib/ghc/import",
        "//lib/ghc/meaning",
        "//lib/import",
        "//lib/read",
        "//lib/text",
    ],
)
