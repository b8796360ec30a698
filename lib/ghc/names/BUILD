load("//bazel:c.bzl", "c_library")

# heapcensus/ghc_names.h. It needs only libc, so that the GHC adapter can link it.
c_library(
    name = "names",
    srcs = glob(["*.c"]),
    visibility = ["//bazel:above_ghc_names"],
    deps = [
        "//include:headers",
    ],
)
