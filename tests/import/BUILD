load("//bazel:c.bzl", "gtest")

gtest(
    name = "import_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//lib/import",
        "//lib/symbols",
    ],
)
