load("//bazel:c.bzl", "c_binary")

c_binary(
    name = "tiny-vm",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    deps = ["//:monitor"],
)
