load("//bazel:c.bzl", "gtest")

gtest(
    name = "import_test",
    srcs = glob(["*.cc"]),
    deps = [
        "//adapters/ghc:elf_symbols",
        "//lib/ghc/names",
        "//lib/import",
        "//lib/profile",
    ],
)
