load("//bazel:c.bzl", "c_binary")

c_binary(
    name = "many_bands",
    testonly = True,
    srcs = ["many_bands.c"],
    deps = ["//:record"],
)
