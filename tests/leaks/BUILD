load("//bazel:c.bzl", "gtest")

gtest(
    name = "shape_test",
    srcs = ["shape_test.cc"],
    deps = ["//lib/findings"],
)
