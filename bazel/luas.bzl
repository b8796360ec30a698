"""The Luas that the adapter is built for, from one source."""

# By the name of each one's repository: what pkg-config may call it, and the
# module's path under lib/lua.
LUAS = {
    "lua5.1": struct(packages = ["lua5.1", "lua-5.1"], module = "5.1/heapcensus.so"),
    "lua5.2": struct(packages = ["lua5.2", "lua-5.2"], module = "5.2/heapcensus.so"),
    "lua5.3": struct(packages = ["lua5.3", "lua-5.3"], module = "5.3/heapcensus.so"),
    "lua5.4": struct(packages = ["lua5.4", "lua-5.4"], module = "5.4/heapcensus.so"),
    "luajit": struct(packages = ["luajit"], module = "5.1/heapcensus-luajit.so"),
}

def lua_tags(lua):
    return ["manual", "needs-" + lua]
