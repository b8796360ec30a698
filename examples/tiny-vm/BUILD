load("//bazel:c.bzl", "c_binary")

c_binary(
    name = "tiny-vm",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    visibility = ["//tests:__subpackages__"],
    deps = ["//:monitor"],
)
