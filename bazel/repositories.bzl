"""What the build takes from the system, for WORKSPACE and MODULE.bazel alike."""

load("//lib/report:chart_js.bzl", "chart_js")
load(":adapters.bzl", "present_runtimes")
load(":luas.bzl", "LUAS")
load(":system.bzl", "pkg_config_library")

# buildifier: disable=unnamed-macro
def system_repositories():
    """Declares them."""
    chart_js(name = "chart_js")

    present_runtimes(name = "present_runtimes")

    # Only the adapters need these, and each is looked up only when it is built.
    pkg_config_library(
        name = "guile",
        packages = ["guile-3.0"],
    )

    pkg_config_library(
        name = "python_headers",
        packages = ["python3"],
    )

    for name, lua in LUAS.items():
        pkg_config_library(name = name, packages = lua.packages)
