# The adapter depends on the user's own GHC headers, so it is installed as
# source: one folder that is both a Cabal package and what `heapcensus ghc`
# compiles.

load("//bazel:c.bzl", "c_library")
load("//bazel:install.bzl", "install_files")
load("//packaging:sources.bzl", "source_files")

PACKAGE = "share/heapcensus/ghc/"

filegroup(
    name = "sources",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
)

source_files(
    name = "symbols_sources",
    library = "//lib/symbols",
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
        ":symbols_sources",
        "//packaging:version",
        "linking.h",
    ],
    outs = ["heapcensus.cabal"],
    cmd = "$(location fill_cabal.sh) $(location heapcensus.cabal.in) $(location //packaging:version) " +
          "$(location linking.h) $(locations :sources) $(locations :symbols_sources) >$@",
    tools = ["fill_cabal.sh"],
)

install_files(
    name = "install",
    files = {
        ":cabal_file": PACKAGE,
        ":public_headers": PACKAGE + "heapcensus/",
        ":sources": PACKAGE + "adapters/ghc/",
        ":symbols_sources": PACKAGE + "lib/symbols/",
        "//packaging:amalgamation": PACKAGE + "core/",
        "haskell/Heapcensus.hs": PACKAGE + "haskell/",
        "preload/preload.c": PACKAGE + "adapters/ghc/preload/",
    },
)

c_library(
    name = "linking",
    hdrs = ["linking.h"],
    visibility = ["//tools/heapcensus:__pkg__"],
)

c_library(
    name = "pace",
    srcs = ["pace.c"],
    hdrs = ["pace.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//:record"],
)
