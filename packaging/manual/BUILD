load("//bazel:install.bzl", "install_files")

# As a tool, the command would be compiled a second time.
HELP_SOURCES = [
    "//tools/heapcensus",
    "all-help",
]

SETUP = "export HEAPCENSUS_PROGRAM=$(location //tools/heapcensus); "

genrule(
    name = "man",
    srcs = HELP_SOURCES + ["heapcensus.h2m"],
    outs = ["heapcensus.1"],
    cmd = SETUP + "SOURCE_DATE_EPOCH=0 help2man --no-info --help-option=--for-help2man --include=$(location heapcensus.h2m) $(location all-help) | sed '/^.TH/s/January 1970//' >$@",
)

[
    genrule(
        name = shell,
        srcs = HELP_SOURCES + [
            "help.awk",
            shell + ".awk",
        ],
        outs = ["heapcensus." + shell],
        cmd = SETUP + "$(location all-help) | awk -v version=\"$$($(location all-help) --version)\" -f $(location help.awk) -f $(location %s.awk) >$@" % shell,
    )
    for shell in [
        "bash",
        "zsh",
    ]
]

install_files(
    name = "install",
    files = {
        ":bash": "share/bash-completion/completions/heapcensus",
        ":man": "share/man/man1/heapcensus.1",
        ":zsh": "share/zsh/site-functions/_heapcensus",
    },
)
