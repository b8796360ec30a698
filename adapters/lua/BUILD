load("//bazel:c.bzl", "c_binary", "c_library")
load("//bazel:install.bzl", "install_files")
load("//bazel:luas.bzl", "LUAS", "lua_tags")

# Lua's own functions come from the program that loads or links the adapter.
[
    c_library(
        name = "heapcensus-" + lua,
        srcs = glob(
            [
                "**/*.c",
                "**/*.h",
            ],
            exclude = ["include/**"],
        ),
        hdrs = ["include/heapcensus/lua.h"],
        includes = ["include"],
        linkopts = ["-ldl"],
        tags = lua_tags(lua),
        visibility = ["//visibility:public"],
        deps = [
            "//:monitor",
            "@%s//:headers" % lua,
        ],
    )
    for lua in LUAS
]

[
    c_binary(
        name = lua + ".so",
        linkopts = [
            "-Wl,--undefined=luaopen_heapcensus",
            "-Wl,--version-script=$(location exports.lds)",
            # Signal handlers must outlive lua_close, which unloads modules.
            "-Wl,-z,nodelete",
        ],
        linkshared = True,
        tags = lua_tags(lua),
        deps = [
            "exports.lds",
            ":heapcensus-" + lua,
        ],
    )
    for lua in LUAS
]

[
    install_files(
        name = "install-" + lua,
        files = {
            "include/heapcensus/lua.h": "include/heapcensus/",
            ":heapcensus-" + lua: "lib/libheapcensus-%s.a" % lua,
            ":%s.so" % lua: "lib/lua/" + LUAS[lua].module,
        },
        tags = lua_tags(lua),
    )
    for lua in LUAS
]
