load("//bazel:c.bzl", "c_binary")
load("//bazel:install.bzl", "install_files")

TAGS = [
    "manual",
    "needs-guile",
]

c_binary(
    name = "extension.so",
    srcs = glob([
        "**/*.c",
        "**/*.h",
    ]),
    copts = [
        "-DGC_THREADS",
        "-DGC_NO_THREAD_REDIRECTS",
    ],
    linkopts = ["-Wl,--version-script=$(location exports.lds)"],
    linkshared = True,
    tags = TAGS,
    deps = [
        "exports.lds",
        "//:monitor",
        "@guile//:library",
    ],
)

genrule(
    name = "compile",
    srcs = ["heapcensus.scm"],
    outs = ["heapcensus.go"],
    cmd = "GUILE_AUTO_COMPILE=0 guild compile -W0 -L %s -o $@ $< >/dev/null" % package_name(),
    tags = TAGS,
)

# The source comes first: Guile ignores a compiled file that is older.
# buildifier: disable=unsorted-dict-items
install_files(
    name = "install",
    files = {
        "heapcensus.scm": "lib/heapcensus/guile/",
        "heapcensus.go": "lib/heapcensus/guile/",
        "extension.so": "lib/heapcensus/guile/heapcensus/",
        "preload/init.scm": "lib/heapcensus/guile/preload/",
    },
    tags = TAGS,
)
