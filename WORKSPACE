workspace(name = "heapcensus")

load("//bazel:offline.bzl", "offline_stand_ins")
load("//bazel:system.bzl", "pkg_config_library")
load("//lib/report:chart_js.bzl", "chart_js")

offline_stand_ins()

chart_js(name = "chart_js")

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
