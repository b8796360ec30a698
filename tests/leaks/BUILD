load("//bazel:c.bzl", "cxx_binary", "cxx_library", "gtest")

cxx_library(
    name = "families",
    srcs = ["families.cc"],
    hdrs = ["families.h"],
    deps = ["//lib/findings"],
)

# For tests/bench/verdicts_bench.py.
cxx_binary(
    name = "scores",
    srcs = ["scores.cc"],
    deps = [":families"],
)

gtest(
    name = "shape_test",
    srcs = ["shape_test.cc"],
    deps = [
        ":families",
        "//lib/findings",
    ],
)
