"""Finds out which adapters can be built here."""

load(":luas.bzl", "LUAS")

# What each adapter installs, with the names that pkg-config may know its runtime
# by, or else the runtime's program.
_ADAPTERS = dict(
    {"//adapters/lua:install-" + name: lua.packages for name, lua in LUAS.items()},
    **{
        "//adapters/python:install_native": ["python3"],
        "//adapters/scheme/guile:install": ["guile-3.0"],
        "//adapters/scheme/mit:install": "mit-scheme",
    }
)

def _is_present(ctx, needs):
    if type(needs) == "string":
        return ctx.which(needs) != None
    return any([ctx.execute(["pkg-config", "--exists", name]).return_code == 0 for name in needs])

def _present_runtimes_impl(ctx):
    present = [target for target, needs in _ADAPTERS.items() if _is_present(ctx, needs)]
    ctx.file("BUILD", "")
    ctx.file("defs.bzl", "ADAPTERS = %s\n" % present)

present_runtimes = repository_rule(
    implementation = _present_runtimes_impl,
    environ = ["PKG_CONFIG_PATH"],
    local = True,
    doc = "Offers `ADAPTERS` in defs.bzl: the install targets whose runtimes are present.",
)
