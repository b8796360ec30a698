load("//bazel:c.bzl", "gtest")

gtest(
    name = "host_test",
    srcs = ["host_test.cc"],
    tags = [
        "manual",
        "needs-lua",
    ],
    deps = [
        "//:read",
        "//adapters/lua",
        "@lua//:library",
    ],
)
