# The end-to-end tests, by the runtime that they need. Where that is absent, its
# adapter is left out and its tests skip. tools/test runs the same tests itself.

load("@present_runtimes//:defs.bzl", "ADAPTERS")
load("@rules_shell//shell:sh_test.bzl", "sh_test")

RUNTIMES = [
    "browser",
    "ghc",
    "guile",
    "lua",
    "mit",
    "python",
]

MARKS = dict(
    {runtime: runtime for runtime in RUNTIMES},
    command = " and ".join(["not " + runtime for runtime in RUNTIMES]),
)

[
    sh_test(
        name = name,
        size = "enormous" if name == "ghc" else "large",
        srcs = ["under_bazel.sh"],
        args = [marks],
        data = ADAPTERS + [
            "//adapters/ghc:install",
            "//adapters/python:install",
            "//examples/scheme",
            "//examples/tiny-vm",
            "//include:install",
            "//packaging:install",
            "//packaging/manual:install",
            "//tests/command:plant",
            "//tools/heapcensus:install",
            "//tools/support:manifests.sh",
        ],
        # They read files that Bazel does not know of, so no result is kept.
        tags = [
            "end-to-end",
            "external",
            "local",
            name,
        ],
    )
    for name, marks in MARKS.items()
]
