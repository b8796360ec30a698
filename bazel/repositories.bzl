"""What the build takes from the system, for WORKSPACE and MODULE.bazel alike."""

load("//lib/report:chart_js.bzl", "chart_js")
load(":system.bzl", "pkg_config_library")

# buildifier: disable=unnamed-macro
def system_repositories():
    """Declares them."""
    chart_js(name = "chart_js")

    # Only the adapters need these, and each is looked up only when it is built.
    pkg_config_library(
        name = "guile",
        packages = ["guile-3.0"],
    )

    pkg_config_library(
        name = "lua",
        packages = [
            "lua",
            "lua-5.4",
            "lua5.4",
        ],
    )

    pkg_config_library(
        name = "python_headers",
        packages = ["python3"],
    )
