-- In a checkout's root: luarocks make adapters/lua/heapcensus-dev-1.rockspec
rockspec_format = "3.0"
package = "heapcensus"
version = "dev-1"
source = { url = "file://." }
description = {
  summary = "What fills a Lua program's heap, who holds it and which line made it",
  detailed = "The recording half. The heapcensus command reads what it writes.",
  license = "MIT",
}
supported_platforms = { "linux" }
dependencies = { "lua >= 5.1, < 5.5" }
external_dependencies = {
  UTHASH = { header = "uthash.h" },
  XXHASH = { header = "xxhash.h" },
}
build = {
  type = "command",
  build_command = "$(CC) $(CFLAGS) $(LIBFLAG) -o heapcensus.so -std=c11 -D_GNU_SOURCE -pthread"
    .. " -D_FILE_OFFSET_BITS=64 -fvisibility=hidden -I. -Iinclude -Iadapters/lua/include"
    .. " -I$(LUA_INCDIR) -I$(UTHASH_INCDIR) -I$(XXHASH_INCDIR)"
    .. " adapters/lua/*.c adapters/lua/*/*.c"
    .. " lib/base/*.c lib/count/*.c lib/format/*.c lib/record/*.c lib/sampler/*.c lib/monitor/*.c"
    .. " -Wl,--version-script=adapters/lua/exports.lds -Wl,-z,nodelete -ldl",
  install = { lib = { "heapcensus.so" } },
  copy_directories = {},
}
