// Names, named edges, gaps and ties.
#include <random>
#include <utility>

#include "tests/support/named_heap.h"

namespace support {
namespace {

TEST(Names, AreEqualInEveryRecorderAndDescribeThemselves) {
  const char *more[] = {"owns", "native", nullptr};
  hcen_name name{sizeof name, ".rooms", "path", "field", "user"};
  name.file = "app.lua";
  name.line = 120;
  name.more = more;
  Recording first, second;
  hcen_name other = name;
  other.line++;
  EXPECT_NE(hcen_intern(second.recorder, &other),
            hcen_intern(second.recorder, &name));
  uint64_t identity = hcen_intern(first.recorder, &name);
  EXPECT_EQ(identity, hcen_intern(second.recorder, &name));

  hcen_census *census = hcen_begin_heap(first.recorder);
  hcen_add(census, identity, 8);
  hcen_end(census);
  Identity expected{HCEN_FOUND,
                    {{"name", ".rooms"},
                     {"kind", "path"},
                     {"role", "field"},
                     {"origin", "user"},
                     {"file", "app.lua"},
                     {"line", "120"},
                     {"owns", "native"}}};
  EXPECT_EQ(first.Finish().identities.begin()->second, expected);
}

TEST(Names, StopAtTheMemoryCapAndTotalsHold) {
  CheckedAllocator allocator;
  hcen_config config{};
  config.allocator = allocator.Get();
  config.memory_limit = 256 << 10;
  Recording run(config);
  hcen_census *census = hcen_begin_heap(run.recorder);
  for (int i = 0; i < 20000; i++) {
    std::string text = std::string(200, 'x') + std::to_string(i);
    hcen_name name{sizeof name, text.c_str()};
    hcen_add(census, hcen_intern(run.recorder, &name), 8);
  }
  hcen_end(census);
  Frame frame = run.Finish().frames.at(0);
  EXPECT_EQ(frame.Total(), 20000U * 8);
  EXPECT_EQ(frame.flags, HCEN_FRAME_OVERFLOWED);
  EXPECT_LT(allocator.peak_bytes, 2 * config.memory_limit);
}

TEST(Names, AnEmptyOneIsRefused) {
  Recording run;
  hcen_name name{sizeof name};
  EXPECT_EQ(hcen_intern(run.recorder, &name), HCEN_NO_NAME);
  EXPECT_EQ(run.reports.size(), 1U);
  EXPECT_EQ(hcen_intern(nullptr, &name), HCEN_NO_NAME);
}

class Chains : public testing::TestWithParam<Order> {
 protected:
  Object *Leak() { return heap_.Add({}, 1000, "leak"); }

  std::string ChainOfLeak(const Object *root) {
    std::string found;
    for (auto &[key, values] :
         Rows(heap_.Record({{"app", root}})["holders"].rows))
      if (key.rfind("leak | ", 0) == 0) found += key.substr(7);
    return found;
  }

  NamedHeap heap_{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(EveryOrder, Chains, EveryOrder());

TEST_P(Chains, ATruePathHasNoGapThoughALongerOneLeadsNowhere) {
  heap_.config.chain_limit = 3;
  Object *leak = Leak();
  leak->edges = {{"self", leak}};
  EXPECT_EQ(ChainOfLeak(heap_.Way({"rooms", "[*]"}, leak)), "app rooms [*]");
}

TEST_P(Chains, ACutPathShowsWhere) {
  EXPECT_EQ(ChainOfLeak(heap_.Way({"a", "b", "c", "d", "e", "f", "z"}, Leak())),
            "app a b c d ~ z");
}

TEST_P(Chains, AFoldedPathShowsWhere) {
  EXPECT_EQ(ChainOfLeak(heap_.Way({"a", "b", "c", "a", "z"}, Leak())),
            "app a ~ z");
  EXPECT_EQ(ChainOfLeak(heap_.Way({"next", "next", "z"}, Leak())),
            "app next ~ z");
}

TEST_P(Chains, ARunOfLikeObjectsAndATableOfTablesNeedNoMark) {
  Object *tail =
      heap_.Add({{"", heap_.Way({"[*]", "[*]"}, Leak())}}, 16, "Node");
  EXPECT_EQ(ChainOfLeak(heap_.Add({{"", tail}}, 16, "Node")),
            "app Node [*] [*]");
}

TEST_P(Chains, NamedEdgesOutliveOtherLinksAtTheLimit) {
  heap_.config.chain_limit = 4;
  Object *inner = heap_.Add({{"", Leak()}}, 16, "C");
  Object *outer = heap_.Add({{"b", heap_.Way({"c"}, inner)}}, 16, "B");
  EXPECT_EQ(ChainOfLeak(heap_.Add({{"a", outer}}, 16, "A")), "app ~ a ~ b c ~");
}

TEST_P(Chains, WithARestAPathEndsWhereItWouldHaveBeenFoldedOrCut) {
  heap_.config.rest = heap_.Name("...");
  heap_.config.chain_limit = 4;
  heap_.config.edges_only = true;
  EXPECT_EQ(ChainOfLeak(heap_.Way({"a", "b", "a", "z"}, Leak())),
            "app a b ...");
  Object *typed = heap_.Add({{"c", heap_.Way({"d", "e"}, Leak())}}, 16, "T");
  EXPECT_EQ(ChainOfLeak(heap_.Way({"a", "b"}, typed)), "app a b c ...");
}

TEST_P(Chains, AGapThatComesLaterIsRecordedAndEverySegmentRestatesIt) {
  EXPECT_EQ(ChainOfLeak(heap_.Way({"next"}, Leak())), "app next");
  Object *list = heap_.Way({"next", "next"}, Leak());
  EXPECT_EQ(ChainOfLeak(list), "app next ~");
  for (int i = 0; i < 400; i++) hcen_end(heap_.Trace({{"app", list}}));
  heap_.run.Close();
  size_t last_segment = heap_.run.bytes.rfind("\x89HCEN");
  ASSERT_GT(last_segment, 0U);
  EXPECT_EQ(SpelledFrames(heap_.run.bytes.substr(last_segment))
                .at(0)
                .rows.count("leak | app next ~"),
            1U);
}

TEST_P(Chains, ACensusWithNoPathKeyGetsOnlyTotals) {
  NamedHeap heap(GetParam());
  heap.begin = hcen_begin_heap;
  heap.config.shared = true;
  Object *leaf = heap.Add({}, 100, "Leaf");
  auto frames = heap.Record({{"a", heap.Way({"x", "y"}, leaf)},
                             {"b", heap.Add({{"z", leaf}, {"w", leaf}})}});
  EXPECT_EQ(frames.size(), 1U);
  EXPECT_EQ(frames["heap"].rows, (Rows{{"Leaf", {100, 1}}, {"o", {48, 3}}}));
}

TEST_P(Chains, TheHeapMayMergeIdentitiesThatHoldersKeepApart) {
  NamedHeap heap(GetParam());
  heap.config.heap_identity = [](void *self, uint64_t) {
    return static_cast<NamedHeap *>(self)->Name("all");
  };
  std::vector<Edge> roots = {{"a", heap.Way({"x"}, heap.Add({}, 100, "leaf"))}};
  heap.config.heap = hcen_begin_heap(heap.run.recorder);
  EXPECT_EQ(heap.Record(roots)["holders"].rows,
            (Rows{{"leaf | a x", {100, 1}}, {"o | a", {16, 1}}}));
  EXPECT_EQ(hcen_total(heap.config.heap), 116U);
  hcen_end(std::exchange(heap.config.heap, nullptr));
  EXPECT_EQ(heap.Record(roots)["heap"].rows, (Rows{{"all", {116, 2}}}));
  heap.begin = hcen_begin_heap;
  roots.push_back({"b", heap.Add()});
  EXPECT_EQ(heap.Record(roots)["heap"].rows, (Rows{{"all", {132, 3}}}));
}

TEST_P(Chains, OneWalkFeedsTheHeapWithTheSameIdentities) {
  heap_.config.heap = hcen_begin_heap(heap_.run.recorder);
  hcen_end(heap_.Trace({{"app", heap_.Add({{"a", Leak()}, {"b", Leak()}})}}));
  hcen_end(heap_.config.heap);
  Profile profile = heap_.run.Finish();
  EXPECT_EQ(SpelledFrames(heap_.run.bytes).at(1).rows,
            (Rows{{"leak", {2000, 2}}, {"o", {16, 1}}}));
  for (auto &[key, values] : profile.frames.at(0).rows)
    EXPECT_EQ(profile.frames.at(1).rows.count(key.substr(0, key.find('/'))),
              1U);
}

class Ties : public Chains {};

INSTANTIATE_TEST_SUITE_P(BreadthFirst, Ties,
                         testing::Values(Order::kBreadthFirst,
                                         Order::kOwnWalk));

TEST_P(Ties, TheShortestPathWinsThenAFieldThenTheFirstName) {
  Object *held = heap_.Add({{"[*]", Leak()}});
  Object *root = heap_.Add({{"a", heap_.Way({"a", "a2"}, held)},
                            {"b", heap_.Way({"<v>"}, held)},
                            {"c", heap_.Way({"[*]"}, held)},
                            {"admin", heap_.Way({"store"}, held)},
                            {"users", heap_.Way({"cache"}, held)}});
  std::mt19937 random(1);
  for (int i = 0; i < 20; i++) {
    std::shuffle(root->edges.begin(), root->edges.end(), random);
    EXPECT_EQ(ChainOfLeak(root), "app admin store [*]");
  }
}

TEST_P(Ties, AnEarlierRootKeepsItsClaim) {
  Object *leak = Leak();
  Frame frame =
      heap_.Record({{"z", heap_.Way({"deep"}, leak)}, {"a", leak}})["holders"];
  EXPECT_EQ(frame.rows.count("leak | z deep"), 1U);
}

TEST_P(Ties, NoRowDependsOnTheOrderOfAnyObjectsEdges) {
  std::mt19937 random(2);
  heap_.config.rest = heap_.Name("...");
  for (int i = 0; i < 400; i++) heap_.Add({}, 8 * (1 + random() % 50));
  const char *names[] = {"a", "b", "c", "d", "e", "[*]", "<v>"};
  for (int i = 0; i < 1200; i++) {
    heap_.objects[i / 3].edges.push_back(
        {names[random() % 7], &heap_.objects[random() % 400]});
  }
  Rows first = heap_.Record({{"app", &heap_.objects[0]}})["holders"].rows;
  ASSERT_GT(first.size(), 50U);
  for (int round = 0; round < 5; round++) {
    for (Object &object : heap_.objects)
      std::shuffle(object.edges.begin(), object.edges.end(), random);
    EXPECT_EQ(heap_.Record({{"app", &heap_.objects[0]}})["holders"].rows,
              first);
  }
}

TEST(OwnWalk, ALinkThatIsNoObjectDoesNotEndALevel) {
  NamedHeap heap(Order::kOwnWalk);
  hcen_census *census = hcen_begin_holders(heap.run.recorder);
  hcen_trace *trace = hcen_trace_begin(census, &heap.config);
  Object *leak = heap.Add();
  hcen_node root = hcen_trace_reach(trace, 0, heap.Name("app"), heap.Add());
  hcen_node node = hcen_trace_reach(trace, root, heap.Name("z", "field"), leak);
  hcen_node frame = hcen_trace_reach(trace, root, heap.Name("frame"), nullptr);
  hcen_trace_reach(trace, frame, heap.Name("<v>", "variable"), heap.Add());
  EXPECT_EQ(hcen_trace_reach(trace, root, heap.Name("a", "field"), leak), 0U);
  hcen_trace_count_node(trace, node, heap.Name("leak"), 8, 1);
  EXPECT_TRUE(hcen_trace_has_reached(trace, leak));
  EXPECT_FALSE(hcen_trace_has_reached(trace, heap.Add()));
  hcen_trace_end(trace);
  hcen_end(census);
  heap.run.Close();
  EXPECT_EQ(SpelledFrames(heap.run.bytes).at(0).rows,
            (Rows{{"leak | app a", {8, 1}}}));
}

TEST(OwnWalk, ANodeThatIsNotItsOwnIsRefused) {
  NamedHeap heap(Order::kOwnWalk);
  hcen_census *census = hcen_begin_holders(heap.run.recorder);
  hcen_trace *trace = hcen_trace_begin(census, &heap.config);
  EXPECT_EQ(hcen_trace_reach(trace, 7, 0, heap.Add()), 0U);
  hcen_trace_count_node(trace, 7, 1, 8, 1);
  hcen_trace_end(trace);
  EXPECT_EQ(hcen_end(census), HCEN_ERROR_ARGUMENT);
}

}  // namespace
}  // namespace support
