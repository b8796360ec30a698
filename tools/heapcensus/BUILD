load("//bazel:c.bzl", "c_binary")
load("//bazel:install.bzl", "install_files")

c_binary(
    name = "heapcensus",
    srcs = glob([
        "**/*.c",
        "**/*.h",
    ]),
    linkopts = ["-lelf"],
    visibility = ["//visibility:public"],
    deps = [
        "//adapters/ghc:linking",
        "//lib/base",
        "//lib/export",
        "//lib/findings",
        "//lib/format",
        "//lib/ghc/export",
        "//lib/import",
        "//lib/monitor",
        "//lib/profile",
        "//lib/query",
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
