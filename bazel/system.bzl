"""Libraries that the system provides, found through pkg-config."""

_BUILD = """
load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "headers",
    hdrs = glob(["include*/**/*.h", "include*/**/*.hpp"], allow_empty = True),
    includes = {includes},
    visibility = ["//visibility:public"],
)

cc_library(
    name = "library",
    linkopts = {linkopts},
    visibility = ["//visibility:public"],
    deps = [":headers"],
)
"""

def _flags(ctx, option, package):
    return [flag for flag in ctx.execute(["pkg-config", option, package]).stdout.strip().split(" ") if flag]

def _pkg_config_library_impl(ctx):
    found = [p for p in ctx.attr.packages if ctx.execute(["pkg-config", "--exists", p]).return_code == 0]
    if not found:
        fail("pkg-config cannot find %s: install its development package" % ctx.attr.packages[0])
    includes = []
    for flag in _flags(ctx, "--cflags-only-I", found[0]):
        if flag != "-I/usr":  # Guile lists this; it holds no header.
            includes.append("include%d" % len(includes))
            ctx.symlink(flag[2:], includes[-1])
    ctx.file("BUILD", _BUILD.format(includes = includes, linkopts = _flags(ctx, "--libs", found[0])))

pkg_config_library = repository_rule(
    implementation = _pkg_config_library_impl,
    attrs = {"packages": attr.string_list(doc = "Names to try, in order.")},
    environ = ["PKG_CONFIG_PATH"],
    doc = "Offers `:headers`, and `:library`, which also links.",
)
