load("//bazel:c.bzl", "gtest")

gtest(
    name = "pace_test",
    srcs = ["pace_test.cc"],
    deps = ["//adapters/ghc:pace"],
)
