load("//bazel:c.bzl", "c_binary")
load("//bazel:install.bzl", "install_files")

NEEDS_PYTHON = [
    "manual",
    "needs-python",
]

PACKAGE = "lib/heapcensus/python/heapcensus/"

filegroup(
    name = "native_sources",
    srcs = glob([
        "native/**/*.c",
        "native/**/*.h",
    ]),
)

# Python's own functions come from the interpreter that loads the module.
c_binary(
    name = "_native.so",
    srcs = [":native_sources"],
    linkopts = ["-Wl,--version-script=$(location native/exports.lds)"],
    linkshared = True,
    tags = NEEDS_PYTHON,
    deps = [
        "native/exports.lds",
        "//:monitor",
        "@python_headers//:headers",
    ],
)

install_files(
    name = "install_native",
    files = {":_native.so": PACKAGE},
    tags = NEEDS_PYTHON,
)

filegroup(
    name = "package",
    srcs = glob(["heapcensus/*"]),
)

filegroup(
    name = "startup",
    srcs = ["heapcensus/startup/sitecustomize.py"],
)

# With these sources, any other Python compiles a module or a wheel of its own.
install_files(
    name = "install",
    files = {
        ":package": PACKAGE,
        ":startup": PACKAGE + "startup/",
        "//packaging:version": "share/heapcensus/adapters/python/",
    },
    trees = {
        source: "share/heapcensus/"
        for source in [
            ":native_sources",
            "build_native.py",
            "build_wheel.py",
            "native/exports.lds",
            "pyproject.toml",
        ]
    },
)
