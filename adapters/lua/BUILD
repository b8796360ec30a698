load("//bazel:c.bzl", "c_binary", "c_library")
load("//bazel:install.bzl", "install_files")

NEEDS_LUA = [
    "manual",
    "needs-lua",
]

# Lua's own functions come from the program that loads the module.
c_library(
    name = "lua",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    # A walk is mostly calls into Lua.
    copts = ["-fno-plt"],
    tags = NEEDS_LUA,
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//:record",
        "//:sampler",
        "@lua//:headers",
    ],
    alwayslink = True,
)

c_binary(
    name = "heapcensus.so",
    linkopts = [
        "-Wl,--version-script=$(location exports.lds)",
        # The signal handler must outlive lua_close, which unloads modules.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    tags = NEEDS_LUA,
    deps = [
        "exports.lds",
        ":lua",
    ],
)

install_files(
    name = "install",
    files = {":heapcensus.so": "lib/lua/5.4/"},
    tags = NEEDS_LUA,
)
