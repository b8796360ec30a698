load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:install.bzl", "install_files")

cc_library(
    name = "headers",
    hdrs = glob(["heapcensus/*.h"]),
    includes = ["."],
    visibility = ["//:__subpackages__"],
)

install_files(
    name = "install",
    files = {header: "include/heapcensus/" for header in glob(["heapcensus/*.h"])},
)
