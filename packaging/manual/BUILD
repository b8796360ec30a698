load("//bazel:install.bzl", "install_files")

# Each format, and where it is installed.
FORMATS = {
    "bash": "share/bash-completion/completions/heapcensus",
    "man": "share/man/man1/heapcensus.1",
    "zsh": "share/zsh/site-functions/_heapcensus",
}

[
    genrule(
        name = format,
        # As a tool, the command would be compiled a second time.
        srcs = [
            "//tools/heapcensus",
            "help.awk",
            format + ".awk",
        ],
        outs = ["heapcensus." + format],
        cmd = "$(location generate) $(location //tools/heapcensus) $(location help.awk) $(location %s.awk) >$@" % format,
        tools = ["generate"],
    )
    for format in FORMATS
]

install_files(
    name = "install",
    files = {":" + format: path for format, path in FORMATS.items()},
)
