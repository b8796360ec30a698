load("//bazel:c.bzl", "c_binary")
load("//bazel:install.bzl", "install_files")

TAGS = [
    "manual",
    "needs-mit-scheme",
]

COMPILED = [
    "shim",
    "sites",
    "walk",
    "sampling",
]

# After an error it waits for input, and exits with a failure at the end of it.
MIT_SCHEME = "timeout -s KILL 300 mit-scheme --quiet --no-init-file --eval '(begin %s (exit 0))' </dev/null"

genrule(
    name = "ffi_header",
    outs = ["mit-scheme.h"],
    cmd = MIT_SCHEME % '(copy-file (system-library-pathname "mit-scheme.h") "$@")',
    tags = TAGS,
)

c_binary(
    name = "heapcensus-shim.so",
    srcs = [
        "mit-scheme.h",
        "shim.c",
    ],
    linkopts = ["-Wl,--version-script=$(location exports.lds)"],
    linkshared = True,
    tags = TAGS,
    deps = [
        "exports.lds",
        "//:monitor",
    ],
)

# Compiled as one file, by which the adapter knows its own frames.
genrule(
    name = "compile",
    srcs = [name + ".scm" for name in COMPILED],
    outs = ["adapter.com"],
    cmd = " && ".join([
        "work=$$(mktemp -d)",
        "trap 'rm -r $$work' EXIT",
        "cat $(SRCS) >$$work/adapter.scm",
        "(cd $$work && %s >log || { cat log; false; })" % (MIT_SCHEME % '(cf "adapter")'),
        "cp $$work/adapter.com $@",
    ]),
    tags = TAGS,
)

install_files(
    name = "install",
    files = {
        "adapter.com": "lib/heapcensus/mit-scheme/",
        "heapcensus.scm": "lib/heapcensus/mit-scheme/",
        "heapcensus-shim.so": "lib/heapcensus/mit-scheme/",
    },
    tags = TAGS,
)
