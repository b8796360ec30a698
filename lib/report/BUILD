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
    visibility = ["//bazel:above_output"],
    deps = [
        "//lib/base",
        "//lib/findings",
        "//lib/profile",
        "//lib/query",
        "//lib/read",
        "//lib/text",
    ],
)
