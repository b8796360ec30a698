load("//bazel:c.bzl", "gtest")

gtest(
    name = "report_test",
    srcs = glob(["*.cc"]),
    deps = ["//lib/profile"],
)
