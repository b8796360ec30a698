#include <gtest/gtest.h>

#include "tests/support/graph.h"

namespace support {
namespace {

class Trace : public testing::Test {
 protected:
  // The roots get the identities 0, 1 and so on, and first claim in that order.
  Frame Run(const std::vector<const Node *> &roots) {
    hcen_census *census = hcen_begin(series_);
    hcen_trace *trace = hcen_trace_begin(census, &config_);
    for (size_t i = 0; i < roots.size(); i++) {
      hcen_trace_root(trace, i, roots[i]);
      hcen_trace_run(trace);
    }
    EXPECT_EQ(hcen_trace_end(trace), HCEN_OK);
    hcen_set_live_bytes(census, graph_.nodes.size() * kNodeBytes);
    hcen_end(census);
    return run_.Finish().frames.at(0);
  }

  Graph graph_;
  Recording run_;
  hcen_domain *domain_ = run_.Domain("t");
  hcen_series *series_ =
      run_.Series("holders", {{"object", domain_}, {"chain", nullptr}});
  hcen_trace_config config_ = TraceConfig(domain_);
};

TEST_F(Trace, LeavesInternalsOutOfChainsAndShowsWhatItDidNotReach) {
  graph_.Add(9);
  Frame frame =
      Run({graph_.Add(5, {nullptr, graph_.Add(kInternal, {graph_.Add(6)})})});
  EXPECT_EQ(frame.rows, (Rows{{"t:5/[t:0]", {16, 1}},
                              {"t:100/[t:0 t:5]", {16, 1}},
                              {"t:6/[t:0 t:5]", {16, 1}},
                              {"unattributed/[unattributed]", {16, 0}}}));
}

TEST_F(Trace, CountsSharedObjectsAndCyclesOnceUnderTheFirstRoot) {
  Node *shared = graph_.Add(5);
  shared->children = {shared};
  Frame frame = Run({graph_.Add(kInternal, {shared}), graph_.Add(6, {shared})});
  EXPECT_EQ(frame.rows, (Rows{{"t:100/[t:0]", {16, 1}},
                              {"t:5/[t:0]", {16, 1}},
                              {"t:6/[t:1]", {16, 1}}}));
}

TEST_F(Trace, FoldsAListOfAMillionObjectsInLittleMemory) {
  Node *list = nullptr;
  for (int i = 0; i < 500000; i++) {
    Node *element = graph_.Add(7);
    list = i % 1000 < 500 ? graph_.Add(5, {element, list})
                          : graph_.Add(5, {list, element});
  }
  config_.granule = 16;
  config_.memory_limit = 2 << 20;
  Frame frame = Run({list});
  EXPECT_EQ(frame.flags, 0U);
  EXPECT_EQ(frame.rows, (Rows{{"t:5/[t:0]", {16, 1}},
                              {"t:5/[t:0 t:5]", {499999 * 16, 499999}},
                              {"t:7/[t:0 t:5]", {500000 * 16, 500000}}}));
}

TEST_F(Trace, ALongChainKeepsItsStartAndItsNearestHolder) {
  Node *node = graph_.Add(kInternal);
  for (uint64_t identity = 9; identity >= 1; identity--)
    node = graph_.Add(identity, {node});
  config_.chain_limit = 3;
  EXPECT_EQ(Run({node}).rows.count("t:100/[t:0 t:1 t:9]"), 1U);
}

TEST_F(Trace, TakesAHugeArrayInSlices) {
  Node *array = graph_.Add(5);
  for (int i = 0; i < 1000; i++) array->children.push_back(graph_.Add(6));
  EXPECT_EQ(Run({array}).rows,
            (Rows{{"t:5/[t:0]", {16, 1}}, {"t:6/[t:0 t:5]", {16000, 1000}}}));
}

TEST_F(Trace, PastItsCapTheFrameIsFlaggedAndStillAddsUp) {
  Node *list = nullptr;
  for (uint64_t i = 0; i < 100000; i++) list = graph_.Add(i % 5000, {list});
  config_.memory_limit = 16 << 10;
  Frame frame = Run({list});
  EXPECT_EQ(frame.flags, HCEN_FRAME_INCOMPLETE | HCEN_FRAME_OVERFLOWED);
  EXPECT_EQ(frame.Total(), 100000 * kNodeBytes);
}

TEST_F(Trace, RefusesASeriesOfAnotherShape) {
  hcen_census *census = hcen_begin(run_.Series("paths", {{"stack", nullptr}}));
  EXPECT_EQ(hcen_trace_begin(census, &config_), nullptr);
  EXPECT_EQ(hcen_end(census), HCEN_ERROR_ARGUMENT);
}

TEST(FirstVisit, IsTrueOncePerAddressAndCensus) {
  Recording run;
  std::vector<uint64_t> heap(100000);
  for (int frame = 0; frame < 2; frame++) {
    hcen_census *census = hcen_begin_heap(run.recorder);
    size_t firsts = 0;
    for (size_t i = 0; i < 3 * heap.size(); i++) {
      const uint64_t *object = &heap[i * 7 % heap.size()];
      ASSERT_EQ(hcen_has_visited(census, object), i >= heap.size());
      firsts += hcen_first_visit(census, object);
    }
    EXPECT_EQ(firsts, heap.size());
    hcen_end(census);
  }
}

TEST(UnendedTrace, IsFreedWithItsCensus) {
  CheckedAllocator allocator;
  hcen_config config = {};
  config.allocator = allocator.Get();
  Recording run(config);
  hcen_domain *domain = run.Domain("t");
  hcen_series *series =
      run.Series("holders", {{"object", domain}, {"chain", nullptr}});
  hcen_trace_config tracing = TraceConfig(domain);
  hcen_census *ended = hcen_begin(series);
  hcen_trace_begin(ended, &tracing);
  EXPECT_EQ(hcen_end(ended), HCEN_ERROR_ARGUMENT);
  hcen_trace_root(hcen_trace_begin(hcen_begin(series), &tracing), 0, &tracing);
  EXPECT_TRUE(run.Finish().frames.empty());
  EXPECT_EQ(allocator.live_bytes, 0U);
}

}  // namespace
}  // namespace support
