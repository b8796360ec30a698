load("//bazel:c.bzl", "cxx_binary")

# tools/fuzz builds these, with clang.
[cxx_binary(
    name = source[:-len(".cc")],
    srcs = [source] + glob(["*.h"]),
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [
        "//lib/format",
        "//lib/import",
        "//lib/record",
        "//lib/symbols",
    ],
) for source in glob(["*_fuzzer.cc"])]
