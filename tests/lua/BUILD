load("//bazel:c.bzl", "gtest")
load("//bazel:luas.bzl", "lua_tags")

# One of each layout's family; the end-to-end tests run every version.
HOSTS = [
    "lua5.1",
    "lua5.4",
    "luajit",
]

[
    gtest(
        name = lua + "_host_test",
        srcs = ["host_test.cc"],
        tags = lua_tags(lua),
        deps = [
            "//:read",
            "//adapters/lua:heapcensus-" + lua,
            "@%s//:library" % lua,
        ],
    )
    for lua in HOSTS
]

test_suite(
    name = "host_tests",
    tags = ["manual"],
    tests = [lua + "_host_test" for lua in HOSTS],
)
