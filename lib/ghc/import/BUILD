load("//bazel:c.bzl", "c_library")

c_library(
    name = "import",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lelf"],
    visibility = ["//bazel:above_ghc_reading"],
    deps = [
        "//lib/base",
        "//lib/ghc/names",
        "//lib/import",
        "//lib/read",
    ],
)
