# The adapter depends on the user's own GHC headers, so it is installed as
# source: one folder that is both a Cabal package and what `heapcensus ghc`
# compiles.

load("//bazel:c.bzl", "c_library")
load("//bazel:install.bzl", "install_files")
load("//packaging:sources.bzl", "source_files")

PACKAGE = "share/heapcensus/ghc/"

filegroup(
    name = "sources",
    srcs = glob(
        [
            "**/*.c",
            "**/*.h",
        ],
        exclude = ["preload/**"],
    ),
)

# What only `heapcensus ghc` and `run` build.
filegroup(
    name = "command_sources",
    srcs = glob([
        "plugin/**/*.hs",
        "preload/*.c",
    ]),
)

source_files(
    name = "names_sources",
    library = "//:ghc_names",
)

source_files(
    name = "public_headers",
    library = "//include:headers",
)

genrule(
    name = "cabal_file",
    srcs = [
        "heapcensus.cabal.in",
        ":sources",
        ":names_sources",
        "//packaging:version",
        "attach/linking.h",
    ],
    outs = ["heapcensus.cabal"],
    cmd = "$(location fill_cabal.sh) $(location heapcensus.cabal.in) $(location //packaging:version) " +
          "$(location attach/linking.h) $(locations :sources) $(locations :names_sources) >$@",
    tools = ["fill_cabal.sh"],
)

install_files(
    name = "install",
    files = {
        ":cabal_file": PACKAGE,
        ":public_headers": PACKAGE + "heapcensus/",
        ":names_sources": PACKAGE + "core/",
        "//packaging:amalgamation": PACKAGE + "core/",
        "haskell/Heapcensus.hs": PACKAGE + "haskell/",
    },
    trees = {
        ":sources": PACKAGE,
        ":command_sources": PACKAGE,
    },
)

c_library(
    name = "linking",
    hdrs = ["attach/linking.h"],
    visibility = ["//tools/heapcensus:__pkg__"],
)

c_library(
    name = "elf_symbols",
    srcs = ["provenance/elf_symbols.c"],
    hdrs = ["provenance/elf_symbols.h"],
    visibility = [
        "//tests:__subpackages__",
    ],
)
