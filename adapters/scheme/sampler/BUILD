load("//bazel:c.bzl", "c_library")
load("//bazel:install.bzl", "install_files")

# The stack sampler: heapcensus/sampler.h.
c_library(
    name = "sampler",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    hdrs = ["heapcensus/sampler.h"],
    includes = ["."],
    linkopts = ["-pthread"],
    visibility = ["//visibility:public"],
    deps = ["//:record"],
)

install_files(
    name = "install",
    files = {"heapcensus/sampler.h": "include/heapcensus/"},
)
