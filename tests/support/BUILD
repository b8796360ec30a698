load("//bazel:c.bzl", "cxx_library")

cxx_library(
    name = "support",
    srcs = ["recording.cc"],
    hdrs = glob(["*.h"]),
    copts = ["-O1"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//:read",
        "//:record",
    ],
)
