load("//bazel:c.bzl", "c_library")

genrule(
    name = "assets",
    srcs = glob([
        "page/*.js",
    ]) + [
        "page/chart-js-licence.txt",
        "page/page.css",
        "@chart_js//:chart.min.js",
    ],
    outs = ["assets.c"],
    cmd = "sh $(location embed.sh) $$(dirname $(location page/page.css)) $(location @chart_js//:chart.min.js) >$@",
    tools = ["embed.sh"],
)

c_library(
    name = "report",
    srcs = glob(["*.c"]) + ["assets.c"],
    hdrs = glob(["*.h"]),
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//lib/analyze",
        "//lib/base",
        "//lib/read",
        "//lib/text",
    ],
)
