load("//bazel:c.bzl", "cxx_binary")

# tools/fuzz builds these, with clang.
[cxx_binary(
    name = source[:-len(".cc")],
    srcs = [source] + glob(["*.h"]),
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [
        "//adapters/ghc:elf_symbols",
        "//lib/format",
        "//lib/ghc/names",
        "//lib/import",
        "//lib/profile",
        "//lib/record",
    ],
) for source in glob(["*_fuzzer.cc"])]
