load("//bazel:c.bzl", "gtest")

[gtest(
    name = source[:-len(".cc")],
    srcs = [source] + glob(["*.h"]),
    deps = ["//tests/support"],
) for source in glob(["*_test.cc"])]
