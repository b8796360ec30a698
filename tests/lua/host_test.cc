// The Lua adapter inside a program that embeds Lua.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <lua.hpp>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "heapcensus/lua.h"
#include "heapcensus/read.h"

namespace {

struct Amount {
  uint64_t bytes = 0;
  uint64_t objects = 0;
};
using Frame = std::map<std::string, Amount>;

Frame ByName(const hcen_frame &frame) {
  Frame named;
  for (size_t row = 0; row < frame.row_count; row++) {
    Amount &amount =
        named[hcen_identity_field(frame.buckets[row]->identity, "name")];
    amount.bytes += frame.values[2 * row];
    amount.objects += frame.values[2 * row + 1];
  }
  return named;
}

struct Recorded {
  std::vector<Frame> heap;
  // Samples and allocated bytes, by "SERIES FUNCTION".
  std::map<std::string, uint64_t> outermost;
};

void Take(const hcen_frame &frame, Recorded &recorded) {
  std::string series = frame.series->name;
  if (series == "heap") recorded.heap.push_back(ByName(frame));
  if (series != "stacks" && series != "allocations") return;
  for (size_t row = 0; row < frame.row_count; row++) {
    const hcen_path_node *node = frame.buckets[row]->path;
    while (node && node->parent) node = node->parent;
    if (!node) continue;
    recorded.outermost[series + " " +
                       hcen_identity_field(node->identity, "name")] +=
        frame.values[row * frame.series->value_count];
  }
}

Recorded Read(const std::string &path) {
  hcen_reader_config config = {sizeof config, path.c_str()};
  hcen_reader *reader = hcen_reader_open(&config, nullptr);
  Recorded recorded;
  const hcen_event *event = nullptr;
  while (reader && hcen_reader_next(reader, &event, nullptr) == HCEN_OK &&
         event->kind != HCEN_EVENT_END) {
    EXPECT_NE(event->kind, HCEN_EVENT_DAMAGE);
    if (event->kind == HCEN_EVENT_FRAME) Take(*event->frame, recorded);
  }
  EXPECT_TRUE(event && event->finished);
  hcen_reader_close(reader);
  return recorded;
}

// A Lua state whose allocator can be made to fail.
class Host {
 public:
  explicit Host(const std::string &name = "run")
      : L(lua_newstate(Allocate, this)),
        path_(testing::TempDir() + "/" + name + ".census") {
    luaL_openlibs(L);
  }
  ~Host() {
    if (L) lua_close(L);
  }

  void Run(const std::string &source) {
    EXPECT_EQ(luaL_dostring(L, source.c_str()), 0) << lua_tostring(L, -1);
  }

  std::string Options(const std::string &others) const {
    return "out=" + path_ + "," + others;
  }

  void Start(const std::string &options) {
    hcen_error error;
    EXPECT_TRUE(hcen_lua_attach(L, Options(options).c_str(), &error))
        << error.message;
  }

  Recorded Close() {
    lua_close(L);
    L = nullptr;
    return Read(path_);
  }

  long allocations_left = -1;  // Negative: no limit.
  lua_State *L;

 private:
  static void *Allocate(void *context, void *block, size_t old_size,
                        size_t new_size) {
    long &left = static_cast<Host *>(context)->allocations_left;
    if (new_size == 0) {
      free(block);
      return nullptr;
    }
    bool grows = !block || new_size > old_size;
    if (grows && left == 0) return nullptr;
    if (grows && left > 0) left--;
    return realloc(block, new_size);
  }

  std::string path_;
};

const char kPlant[] =
    "local Planted = {__name = 'Planted'} kept = {} "
    "for i = 1, 600 do kept[i] = setmetatable({}, Planted) end ";
const char kSpin[] =
    "local stop = os.clock() + 0.1 while os.clock() < stop do last = {} end";

TEST(LuaHost, SurvivesEachFailedAllocationOfAttaching) {
  int failures = 0;
  for (bool attached = false; !attached; failures += !attached) {
    Host host;
    host.Run(kPlant);
    host.allocations_left = failures;
    hcen_error error;
    attached = hcen_lua_attach(host.L, host.Options("").c_str(), &error);
    host.allocations_left = -1;
    EXPECT_EQ(error.status, attached ? HCEN_OK : HCEN_ERROR_MEMORY);
    EXPECT_EQ(lua_gettop(host.L), 0);
    if (attached) {
      EXPECT_EQ(host.Close().heap.back()["Planted"].objects, 600u);
    }
  }
  EXPECT_GT(failures, 5);
}

TEST(LuaHost, CountsWhenLuaHasNoMemoryLeft) {
  Host host;
  host.Run(kPlant);
  host.Start("periodic=off,holders=on");
  ASSERT_EQ(luaL_dostring(host.L, "return require 'heapcensus'.census"), 0);
  lua_pushvalue(host.L, -1);
  ASSERT_EQ(lua_pcall(host.L, 0, 0, 0), 0);
  host.allocations_left = 0;
  EXPECT_EQ(lua_pcall(host.L, 0, 1, 0), 0);
  host.allocations_left = -1;
  EXPECT_TRUE(lua_toboolean(host.L, -1));
  EXPECT_EQ(host.Close().heap.at(1)["Planted"].objects, 600u);
}

TEST(LuaHost, SaysWhyACallFailed) {
  Host host;
  hcen_error error;
  EXPECT_FALSE(hcen_lua_census(host.L, &error));
  EXPECT_STREQ(error.message, "not recording");
  EXPECT_FALSE(hcen_lua_attach(host.L, "intreval=1s", &error));
  EXPECT_NE(std::string(error.message).find("intreval"), std::string::npos);
  EXPECT_FALSE(hcen_lua_attach(nullptr, "", nullptr));
  unsetenv("HEAPCENSUS");
  EXPECT_TRUE(hcen_lua_attach(host.L, nullptr, nullptr));
  host.Run("assert(not require 'heapcensus'.census())");
  host.Start("");
  EXPECT_FALSE(hcen_lua_marker(host.L, nullptr, nullptr));
  EXPECT_TRUE(hcen_lua_marker(host.L, "ready", nullptr));
  EXPECT_EQ(lua_gettop(host.L), 0);
}

TEST(LuaHost, SizesUserdataAndNamesItsClass) {
  Host host;
  lua_State *L = host.L;
  luaL_newmetatable(L, "Box");
  lua_newtable(L);
  lua_setfield(L, -2, "__index");
  lua_gc(L, LUA_GCSTOP, 0);
  auto in_use = [L] {
    return lua_gc(L, LUA_GCCOUNT, 0) * 1024 + lua_gc(L, LUA_GCCOUNTB, 0);
  };
  int before = in_use();
  for (size_t bytes : {size_t{1000}, size_t{0}}) {
    lua_newuserdata(L, bytes);
    lua_pushvalue(L, 1);
    lua_setmetatable(L, -2);
  }
  int allocated = in_use() - before;

  host.Start("periodic=off");
  EXPECT_TRUE(hcen_lua_census(L, nullptr));
  Amount boxes = host.Close().heap.at(0)["Box"];
  EXPECT_EQ(boxes.objects, 2u);
  EXPECT_EQ(boxes.bytes, static_cast<uint64_t>(allocated));
}

TEST(LuaHost, CountsAndSamplesInACoroutineResumedFromC) {
  Host host;
  host.Start("interval=1ms,sample=1ms,allocations=on");
  host.Run(std::string("function job() ") + kSpin + " end");
  lua_State *coroutine = lua_newthread(host.L);
  lua_getglobal(coroutine, "job");
#if LUA_VERSION_NUM == 501
  ASSERT_EQ(lua_resume(coroutine, 0), 0);
#else
  int results;
  ASSERT_EQ(lua_resume(coroutine, nullptr, 0, &results), 0);
#endif
  Recorded recorded = host.Close();
  EXPECT_GE(recorded.heap.size(), 5u);
  EXPECT_GE(recorded.outermost["stacks job"], 5u);
  EXPECT_GE(recorded.outermost["allocations job"], 100000u);
}

TEST(LuaHost, LeavesItsWrapperUnderAnotherOfTheHosts) {
  static struct {
    lua_Alloc allocate;
    void *context;
  } inner;
  Host host;
  host.Start("");
  inner.allocate = lua_getallocf(host.L, &inner.context);
  lua_setallocf(
      host.L,
      [](void *, void *block, size_t old_size, size_t new_size) {
        return inner.allocate(inner.context, block, old_size, new_size);
      },
      nullptr);
  EXPECT_TRUE(hcen_lua_stop(host.L, nullptr));
  host.Run(kPlant);
  EXPECT_EQ(host.Close().heap.back()["Planted"].objects, 0u);
}

TEST(LuaHost, GetsItsAllocatorBack) {
  Host host;
  host.Start("");
  host.Run("assert(require 'heapcensus'.stop())");
  void *context;
  lua_getallocf(host.L, &context);
  EXPECT_EQ(context, &host);
}

TEST(LuaHost, KeepsItsOwnSignalHandler) {
  void (*own)(int) = [](int) {};
  auto earlier = std::signal(SIGURG, own);
  Host host;
  host.Start("sample=1ms");
  EXPECT_FALSE(host.Close().heap.empty());
  EXPECT_EQ(std::signal(SIGURG, earlier), own);
}

TEST(LuaHost, StatesOnSeveralThreadsRecordApart) {
  auto record = [](const char *name, bool plant) {
    Host host(name);
    if (plant) host.Run(kPlant);
    host.Start("interval=2ms,sample=200us,holders=on");
    host.Run(std::string("coroutine.wrap(function() ") + kSpin + " end)()");
    EXPECT_EQ(host.Close().heap.at(0)["Planted"].objects, plant ? 600u : 0u);
  };
  std::thread other(record, "other", false);
  record("run", true);
  other.join();
}

TEST(LuaHost, AForkedChildLeavesTheParentsFileAlone) {
  Host host;
  host.Start("periodic=off");
  pid_t child = fork();
  if (child == 0) {
    host.Run(kPlant);
    _exit(!hcen_lua_census(host.L, nullptr) || !hcen_lua_stop(host.L, nullptr));
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(hcen_lua_census(host.L, nullptr));
  Recorded recorded = host.Close();
  ASSERT_EQ(recorded.heap.size(), 1u);
  EXPECT_EQ(recorded.heap[0]["Planted"].objects, 0u);
}

}  // namespace
