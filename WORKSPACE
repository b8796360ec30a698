workspace(name = "heapcensus")

load("//bazel:offline.bzl", "offline_stand_ins")
load("//bazel:system.bzl", "pkg_config_library")

offline_stand_ins()

# Only the adapters need these, and each is looked up only when it is built.
pkg_config_library(
    name = "guile",
    packages = ["guile-3.0"],
)

pkg_config_library(
    name = "lua",
    packages = [
        "lua",
        "lua-5.4",
        "lua5.4",
    ],
)
