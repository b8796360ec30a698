# The rules and macros that the other BUILD files load.

load(":layers.bzl", "layers")

# From the bottom up. A package may use only the layers before its own.
layers(
    order = [
        (
            "base",
            ["//lib/base"],
        ),
        (
            "count",
            ["//lib/count"],
        ),
        (
            "format",
            ["//lib/format"],
        ),
        (
            "record",
            ["//lib/record"],
        ),
        (
            "sampler",
            ["//lib/sampler"],
        ),
        (
            "monitor",
            ["//lib/monitor"],
        ),
        (
            "read",
            ["//lib/read"],
        ),
        (
            "text",
            ["//lib/text"],
        ),
        (
            "import",
            ["//lib/import"],
        ),
        (
            "ghc_names",
            ["//lib/ghc/names"],
        ),
        (
            "ghc_reading",
            [
                "//lib/ghc/import",
                "//lib/ghc/meaning",
            ],
        ),
        (
            "profile",
            ["//lib/profile"],
        ),
        (
            "query",
            ["//lib/query"],
        ),
        (
            "findings",
            ["//lib/findings"],
        ),
        (
            "export",
            ["//lib/export"],
        ),
        (
            "output",
            [
                "//lib/ghc/export",
                "//lib/report",
            ],
        ),
    ],
    # Adapters and examples are absent: they see only the aliases in //.
    top = [
        "//",
        "//tests/...",
        "//tools/...",
    ],
)
