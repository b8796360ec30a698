load("//bazel:c.bzl", "c_library")

c_library(
    name = "analyze",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lm"],
    visibility = [
        "//lib:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//lib/base",
        "//lib/import",
        "//lib/read",
        "//lib/text",
    ],
)
