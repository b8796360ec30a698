// Objects that have more than one holder.
#include <random>
#include <set>

#include "tests/support/named_heap.h"

namespace support {
namespace {

enum { kBytes, kObjects, kReferences, kDistinctBytes };

class Shared : public testing::TestWithParam<Order> {
 protected:
  Shared() { heap_.config.shared = true; }

  // Each session is 16 bytes, and has a buffer of 100.
  Object *Sessions(size_t count) {
    Object *table = heap_.Add();
    for (size_t i = 0; i < count; i++)
      table->edges.push_back(
          {"[*]", heap_.Way({"buffer"}, heap_.Add({}, 100))});
    return table;
  }

  Object *First(int count, const Object *table) {
    return heap_.Add({table->edges.begin(), table->edges.begin() + count});
  }

  NamedHeap heap_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(EveryOrder, Shared, EveryOrder());

TEST_P(Shared, EveryFurtherHolderGetsAllThatLiesBeneathWhatItHolds) {
  Object *timers = Sessions(1000);
  auto frames = heap_.Record({{"timers", timers},
                              {"all", First(600, timers)},
                              {"few", First(7, timers)}});
  EXPECT_EQ(frames["shared"].rows,
            (Rows{{"all [*] | timers [*]", {600 * 116, 1200, 600, 600 * 116}},
                  {"few [*] | timers [*]", {7 * 116, 14, 7, 0}}}));
  EXPECT_EQ(frames["shared"].flags, 0U);
  EXPECT_EQ(frames["holders"].Total(), 1000U * 116 + 3 * 16);
}

TEST_P(Shared, AnAliasIsOneReference) {
  Object *timers = Sessions(10);
  EXPECT_EQ(
      heap_.Record({{"timers", timers}, {"alias", timers}})["shared"].rows,
      (Rows{{"alias | timers", {1176, 21, 1, 1176}}}));
}

TEST_P(Shared, APointerBackToAnOwnerIsNoHolder) {
  Object *server = heap_.Add();
  server->edges = {{"client", heap_.Way({"server"}, server)}};
  auto frames = heap_.Record({{"app", server}});
  ASSERT_EQ(frames.count("shared"), 1U);
  EXPECT_EQ(frames["shared"].rows, Rows{});
}

TEST_P(Shared, AnIndexOfAListsCellsCountsEachOnce) {
  Object *index = heap_.Add(), *list = heap_.Add();
  for (int i = 0; i < 500; i++) {
    list = heap_.Add({{"", list}});
    index->edges.push_back({"[*]", list});
  }
  EXPECT_EQ(heap_.Record({{"list", list}, {"index", index}})["shared"].rows,
            (Rows{{"index [*] | list", {501 * 16, 501, 500, 501 * 16}}}));
}

TEST_P(Shared, AFoldedHolderCountsWhatAllItsCellsPointToOnce) {
  Object *config = heap_.Add({}, 100), *list = heap_.Add();
  for (int i = 0; i < 5; i++) list = heap_.Add({{"", config}, {"next", list}});
  Frame shared = heap_.Record(
      {{"config", config}, {"app", heap_.Way({"next"}, list)}})["shared"];
  ASSERT_EQ(shared.rows.size(), 1U);
  EXPECT_EQ(shared.rows.begin()->second[kBytes], 100U);
}

TEST_P(Shared, EndsWithItsCensusAtItsTimeOrNotAtAll) {
  Object *object = heap_.Add();
  hcen_cancel(heap_.Trace({{"a", object}, {"b", object}}));
  hcen_census *census = heap_.Trace({{"a", object}, {"b", object}});
  hcen_set_time(census, 77);
  hcen_end(census);
  std::vector<Frame> frames = heap_.run.Finish().frames;
  ASSERT_EQ(frames.size(), 2U);
  EXPECT_EQ(frames[1].series, "shared");
  EXPECT_EQ(frames[1].time_ns, 77U);
}

TEST_P(Shared, WithTooManyReferencesALargeHolderIsEstimatedAndASmallOneExact) {
  heap_.config.memory_limit = 16 << 20;
  Object *timers = Sessions(60000);
  Frame shared = heap_.Record({{"timers", timers},
                               {"most", First(40000, timers)},
                               {"a few", First(3, timers)}})["shared"];
  EXPECT_EQ(shared.flags, HCEN_FRAME_ESTIMATED);
  EXPECT_NEAR(shared.rows.at("most [*] | timers [*]")[kBytes], 40000 * 116,
              40000 * 116 * 0.05);
  EXPECT_EQ(shared.rows.at("a few [*] | timers [*]")[kBytes], 3U * 116);
}

TEST_P(Shared, TheSmallestOfTooManyHoldersAreSummedWithoutAName) {
  Object *sessions = Sessions(3000), *others = heap_.Add();
  for (size_t i = 0; i < 3000; i++)
    others->edges.push_back({"f" + std::to_string(i), sessions->edges[i].to});
  Frame shared = heap_.Record({{"a", sessions}, {"b", others}})["shared"];
  EXPECT_EQ(shared.rows,
            (Rows{{" | a [*]", {3000 * 116, 6000, 3000, 3000 * 116}}}));
}

uint64_t BytesReached(const std::vector<Edge> &roots) {
  std::set<const Object *> seen;
  uint64_t bytes = 0;
  for (std::vector<Edge> waiting = roots; !waiting.empty();) {
    const Object *object = waiting.back().to;
    waiting.pop_back();
    if (!seen.insert(object).second) continue;
    bytes += object->bytes;
    waiting.insert(waiting.end(), object->edges.begin(), object->edges.end());
  }
  return bytes;
}

struct Figures {
  int64_t alone = 0;
  uint64_t retained = 0;
};

// The sums that docs/format.md gives, for the root with this initial.
Figures FiguresOf(char root, std::map<std::string, Frame> &frames) {
  Figures figures;
  auto second = [](const std::string &key) { return key[key.find('|') + 2]; };
  for (auto &[key, values] : frames["holders"].rows)
    if (second(key) == root) figures.retained += values[kBytes];
  figures.alone = static_cast<int64_t>(figures.retained);
  for (auto &[key, values] : frames["shared"].rows) {
    if (key[0] == root && second(key) != root)
      figures.retained += values[kBytes];
    if (key[0] != root && second(key) == root)
      figures.alone -= static_cast<int64_t>(values[kDistinctBytes]);
  }
  return figures;
}

// The elements are small trees, in which the sums are exact.
TEST_P(Shared, AgreesWithRemovingEachRootFromAModel) {
  std::mt19937 random(3);
  for (int round = 0; round < 20; round++) {
    std::vector<Object *> tables = {heap_.Add(), heap_.Add(), heap_.Add()};
    for (int i = 0; i < 200; i++) {
      Object *element = heap_.Add({}, 8 * (1 + random() % 99));
      while (random() % 3)
        element = heap_.Way({random() % 2 ? "x" : ""}, element);
      for (Object *table : tables)
        if (random() % 2) table->edges.push_back({"[*]", element});
    }
    std::vector<Edge> roots = {
        {"a", tables[0]}, {"b", tables[1]}, {"c", tables[2]}};
    auto frames = heap_.Record(roots);
    for (size_t i = 0; i < roots.size(); i++) {
      std::vector<Edge> others = roots;
      others.erase(others.begin() + static_cast<ptrdiff_t>(i));
      Figures figures = FiguresOf(roots[i].name[0], frames);
      EXPECT_EQ(figures.retained, BytesReached({roots[i]}));
      EXPECT_EQ(figures.alone, BytesReached(roots) - BytesReached(others));
    }
  }
}

TEST(SharedInOnePass, IsFlaggedIfADepthFirstHostDoesNotGoAgain) {
  NamedHeap heap(Order::kDepthFirst);
  heap.config.shared = true;
  hcen_census *census = hcen_begin_holders(heap.run.recorder);
  hcen_trace *trace = hcen_trace_begin(census, &heap.config);
  for (uint64_t root : {1, 2})
    hcen_trace_root(trace, root, root == 1 ? heap.Add() : &heap.objects[0]);
  hcen_trace_end(trace);
  hcen_end(census);
  EXPECT_EQ(heap.run.Finish().frames.at(1).flags, HCEN_FRAME_INCOMPLETE);
}

// Returns whether a frame was recorded.
bool TraceTwoHolders(Order order, CheckedAllocator &allocator, size_t limit) {
  hcen_config config{};
  config.allocator = allocator.Get();
  NamedHeap heap(order, config);
  heap.config.shared = true;
  heap.config.memory_limit = limit;
  heap.config.survivors = hcen_survivors_open(heap.run.recorder);
  Object *table = heap.Add();
  for (int i = 0; i < 40; i++)
    table->edges.push_back({"f" + std::to_string(i), heap.Add()});
  hcen_allocation sample{64, 16, table};
  hcen_survivors_add(heap.config.survivors, heap.Name("line"), &sample);
  auto frames = heap.Record({{"a", table}, {"b", heap.Add(table->edges)}});
  hcen_survivors_close(heap.config.survivors);
  if (!frames.count("holders")) return false;
  if (!(frames["holders"].flags & HCEN_FRAME_INCOMPLETE)) {
    EXPECT_EQ(frames["holders"].Total(), 42U * 16);
  }
  if (frames.count("shared") && !frames["shared"].flags &&
      !frames["holders"].flags) {
    EXPECT_EQ(frames["shared"].Total(), 40U * 16);
  }
  return true;
}

TEST_P(Shared, NoFailedAllocationLeaksOrGivesAWrongFrame) {
  for (size_t nth = 0;; nth++) {
    CheckedAllocator allocator;
    allocator.fail_at = nth;
    bool recorded = TraceTwoHolders(GetParam(), allocator, 0);
    ASSERT_EQ(allocator.live_bytes + allocator.wrong_sizes, 0U) << nth;
    if (allocator.requests > nth) continue;
    EXPECT_TRUE(recorded);
    break;
  }
}

TEST_P(Shared, NoCapGivesAWrongFrame) {
  for (size_t limit = 64; limit < 400000; limit += limit / 4) {
    CheckedAllocator allocator;
    EXPECT_TRUE(TraceTwoHolders(GetParam(), allocator, limit)) << limit;
    ASSERT_EQ(allocator.live_bytes, 0U);
  }
}

}  // namespace
}  // namespace support
