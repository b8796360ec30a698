load("//bazel:c.bzl", "cxx_binary")

cxx_binary(
    name = "batch",
    srcs = ["batch.cc"],
    linkopts = [
        "-labsl_hash",
        "-labsl_raw_hash_set",
    ],
    tags = ["manual"],
    deps = ["//:record"],
)
