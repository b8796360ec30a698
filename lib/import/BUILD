load("//bazel:c.bzl", "c_library")

c_library(
    name = "import",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lz"],
    visibility = [
        "//lib:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//lib/base",
        "//lib/read",
        "//lib/symbols",
    ],
)
