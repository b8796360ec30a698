load("//bazel:c.bzl", "cxx_binary", "gtest")

gtest(
    name = "text_test",
    srcs = ["text_test.cc"],
    deps = [
        "//lib/base",
        "//lib/text",
    ],
)

# For tests/e2e/planted.py.
cxx_binary(
    name = "plant",
    srcs = ["plant.cc"],
    copts = ["-O0"],
    visibility = ["//tests/e2e:__pkg__"],
    deps = ["//:record"],
)
