load("//bazel:c.bzl", "c_binary")
load("//bazel:install.bzl", "install_files")

TAGS = [
    "manual",
    "needs-guile",
]

MODULES = [
    "heapcensus",
    "heapcensus/lines",
    "heapcensus/source",
]

c_binary(
    name = "extension.so",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    linkopts = ["-Wl,--version-script=$(location exports.lds)"],
    linkshared = True,
    tags = TAGS,
    deps = [
        "exports.lds",
        "//:record",
        "//:sampler",
        "@guile//:library",
    ],
)

[
    genrule(
        name = "compile_" + module,
        srcs = [each + ".scm" for each in MODULES],
        outs = [module + ".go"],
        cmd = "GUILE_AUTO_COMPILE=0 guild compile -W0 -L %s -o $@ $(location %s.scm) >/dev/null" % (
            package_name(),
            module,
        ),
        tags = TAGS,
    )
    for module in MODULES
]

# Sources come first: Guile ignores compiled files that are older.
# buildifier: disable=unsorted-dict-items
install_files(
    name = "install",
    files = {
        "heapcensus.scm": "lib/heapcensus/guile/",
        "heapcensus/lines.scm": "lib/heapcensus/guile/heapcensus/",
        "heapcensus/source.scm": "lib/heapcensus/guile/heapcensus/",
        "heapcensus.go": "lib/heapcensus/guile/",
        "heapcensus/lines.go": "lib/heapcensus/guile/heapcensus/",
        "heapcensus/source.go": "lib/heapcensus/guile/heapcensus/",
        "extension.so": "lib/heapcensus/guile/heapcensus/",
    },
    tags = TAGS,
)
