load("//bazel:c.bzl", "c_binary")
load("//bazel:install.bzl", "install_files")

c_binary(
    name = "heapcensus",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        "//adapters/ghc:linking",
        "//lib/analyze",
        "//lib/base",
        "//lib/export",
        "//lib/import",
        "//lib/read",
        "//lib/record",
        "//lib/report",
        "//lib/text",
    ],
)

install_files(
    name = "install",
    files = {":heapcensus": "bin/heapcensus"},
)
