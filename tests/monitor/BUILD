load("//bazel:c.bzl", "gtest")

gtest(
    name = "monitor_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//lib/monitor",
        "//tests/support",
    ],
)
