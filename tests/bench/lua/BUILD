load("//bazel:c.bzl", "c_binary")
load("//bazel:luas.bzl", "lua_tags")

c_binary(
    name = "clock.so",
    srcs = ["clock.c"],
    linkshared = True,
    tags = lua_tags("lua5.4"),
    deps = ["@lua5.4//:headers"],
)
