load("//bazel:c.bzl", "gtest")

gtest(
    name = "sampler_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//:read",
        "//:record",
        "//:sampler",
        "//tests/support",
    ],
)
