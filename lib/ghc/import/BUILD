load("//bazel:c.bzl", "c_library")

c_library(
    name = "import",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//bazel:above_ghc_reading"],
    deps = [
        "//adapters/ghc:elf_symbols",
        "//lib/base",
        "//lib/ghc/names",
        "//lib/import",
        "//lib/read",
    ],
)
