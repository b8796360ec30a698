load("//bazel:c.bzl", "c_library")

# Needs only libc, so that the GHC adapter can link it beside the core.
c_library(
    name = "symbols",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//adapters:__subpackages__",
        "//lib:__subpackages__",
        "//tests:__subpackages__",
    ],
)
