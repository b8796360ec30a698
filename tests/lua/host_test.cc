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

#include "heapcensus/read.h"

extern "C" int luaopen_heapcensus(lua_State *L);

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

std::vector<Frame> HeapFrames(const std::string &path) {
  hcen_reader_config config = {sizeof config, path.c_str()};
  hcen_reader *reader = hcen_reader_open(&config, nullptr);
  std::vector<Frame> frames;
  const hcen_event *event = nullptr;
  while (reader && hcen_reader_next(reader, &event, nullptr) == HCEN_OK &&
         event->kind != HCEN_EVENT_END) {
    EXPECT_NE(event->kind, HCEN_EVENT_DAMAGE);
    if (event->kind == HCEN_EVENT_FRAME &&
        std::string(event->frame->series->name) == "heap")
      frames.push_back(ByName(*event->frame));
  }
  EXPECT_TRUE(event && event->finished);
  hcen_reader_close(reader);
  return frames;
}

// A Lua state whose allocator can be made to fail.
class Host {
 public:
  explicit Host(const std::string &name = "run")
      : L(lua_newstate(Allocate, this)),
        path_(testing::TempDir() + "/" + name + ".census") {
    luaL_openlibs(L);
    luaL_requiref(L, "heapcensus", luaopen_heapcensus, 1);
    lua_pop(L, 1);
  }
  ~Host() {
    if (L) lua_close(L);
  }

  void Run(const std::string &source) {
    EXPECT_EQ(luaL_dostring(L, source.c_str()), LUA_OK) << lua_tostring(L, -1);
  }

  void Start(const std::string &options) {
    Run("assert(heapcensus.start('out=" + path_ + "," + options + "'))");
  }

  std::vector<Frame> Close() {
    lua_close(L);
    L = nullptr;
    return HeapFrames(path_);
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
    "local stop = os.clock() + 0.1 while os.clock() < stop do local _ = {} end";

TEST(LuaHost, SurvivesEachFailedAllocationOfACensus) {
  Host host;
  host.Run(kPlant);
  host.Start("periodic=off,holders=on");
  int failures = 0;
  for (bool taken = false; !taken; failures += !taken) {
    ASSERT_EQ(luaL_loadstring(host.L, "return heapcensus.census()"), LUA_OK);
    host.allocations_left = failures;
    taken = lua_pcall(host.L, 0, 1, 0) == LUA_OK && lua_toboolean(host.L, -1);
    host.allocations_left = -1;
    lua_pop(host.L, 1);
  }
  EXPECT_GT(failures, 10);
  std::vector<Frame> frames = host.Close();
  ASSERT_EQ(frames.size(), 1u);
  EXPECT_EQ(frames[0]["Planted"].objects, 600u);
}

TEST(LuaHost, SizesUserdataAndFollowsItsValues) {
  Host host;
  lua_State *L = host.L;
  luaL_newmetatable(L, "Box");
  lua_gc(L, LUA_GCCOLLECT);
  auto in_use = [L] {
    return lua_gc(L, LUA_GCCOUNT) * 1024 + lua_gc(L, LUA_GCCOUNTB);
  };
  int before = in_use();
  lua_newuserdatauv(L, 1000, 2);
  luaL_setmetatable(L, "Box");
  lua_newuserdatauv(L, 0, 0);
  luaL_setmetatable(L, "Box");
  int allocated = in_use() - before;
  lua_setiuservalue(L, -2, 2);
  lua_setglobal(L, "box");

  host.Start("periodic=off");
  host.Run("assert(heapcensus.census())");
  Amount boxes = host.Close().at(0)["Box"];
  EXPECT_EQ(boxes.objects, 2u);
  EXPECT_EQ(boxes.bytes, static_cast<uint64_t>(allocated));
}

TEST(LuaHost, TakesCensusesInACoroutineResumedFromC) {
  Host host;
  host.Start("interval=1ms");
  lua_State *coroutine = lua_newthread(host.L);
  ASSERT_EQ(luaL_loadstring(coroutine, kSpin), LUA_OK);
  int results;
  ASSERT_EQ(lua_resume(coroutine, nullptr, 0, &results), LUA_OK);
  EXPECT_GE(host.Close().size(), 5u);
}

TEST(LuaHost, GetsItsAllocatorBack) {
  Host host;
  host.Start("");
  host.Run("assert(heapcensus.stop())");
  void *context;
  lua_getallocf(host.L, &context);
  EXPECT_EQ(context, &host);
}

TEST(LuaHost, KeepsItsOwnSignalHandler) {
  void (*own)(int) = [](int) {};
  auto earlier = std::signal(SIGURG, own);
  Host host;
  host.Start("sample=1ms");
  EXPECT_FALSE(host.Close().empty());
  EXPECT_EQ(std::signal(SIGURG, earlier), own);
}

TEST(LuaHost, StatesOnSeveralThreadsRecordApart) {
  auto record = [](const char *name, bool plant) {
    Host host(name);
    if (plant) host.Run(kPlant);
    host.Start("interval=2ms,sample=200us,holders=on");
    host.Run(std::string("coroutine.wrap(function() ") + kSpin + " end)()");
    EXPECT_EQ(host.Close().at(0)["Planted"].objects, plant ? 600u : 0u);
  };
  std::thread other(record, "other", false);
  record("run", true);
  other.join();
}

TEST(LuaHost, AForkedChildLeavesTheParentsFileAlone) {
  Host host;
  host.Start("periodic=off,sample=1ms");
  pid_t child = fork();
  if (child == 0)
    _exit(luaL_dostring(
        host.L, "assert(not heapcensus.census()) assert(heapcensus.stop())"));
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  host.Run("assert(heapcensus.census())");
  EXPECT_EQ(host.Close().size(), 1u);
}

}  // namespace
