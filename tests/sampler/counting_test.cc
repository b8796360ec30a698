// Samples driven by hand, whose counts are exact.
#include <cstdlib>
#include <random>

#include "tests/sampler/host.h"

namespace sampler_test {
namespace {

void DescribeFully(uint64_t address, hcen_call_site *site) {
  site->environment = "main";
  site->expression = "(+ 1 (g))";
  site->subexpression = "(g)";
  site->module = "m";
  site->file = "a.scm";
  site->line = address * 10;
  site->column = 4;
}

TEST(Sampler, PrintsRarestFirstFromTheOutermostFrameWithoutARecorder) {
  Host host({}, false);
  host.describe = DescribeFully;
  hcen_span *span = host.Begin();
  for (int i = 0; i < 2; i++) host.Sample({1, 2, 2, 2, 3});
  host.Sample({3});

  EXPECT_STREQ(hcen_span_histogram(span, 0),
               "1 sample (33.3%)\n"
               "  f3 in main at a.scm:30\n"
               "    evaluating (+ 1 (g))\n"
               "    waiting for (g)\n\n"
               "2 samples (66.7%)\n"
               "  f3 in main at a.scm:30\n"
               "  f2 in main at a.scm:20 (3 frames)\n"
               "  f1 in main at a.scm:10\n"
               "    evaluating (+ 1 (g))\n"
               "    waiting for (g)\n\n"
               "3 samples in all\n");
  EXPECT_EQ(strstr(hcen_span_histogram(span, HCEN_HIDE_EXPRESSIONS), "(g)"),
            nullptr);
}

TEST(Sampler, KeepsControlCharactersOutOfTheHistogram) {
  Host host;
  host.describe = [](uint64_t, hcen_call_site *site) {
    site->name = "a\033[2J\n\302\233λ";
  };
  hcen_span *span = host.Begin();
  host.Sample({1});
  EXPECT_STREQ(hcen_span_histogram(span, 0),
               "1 sample (100.0%)\n  a [2J  λ\n\n1 sample in all\n");
}

TEST(Sampler, RecordsEveryFieldOfACallSite) {
  Host host;
  host.describe = DescribeFully;
  hcen_span *span = host.Begin();
  host.Sample({7});
  hcen_span_end(span);
  EXPECT_EQ(host.Read().innermost_fields,
            (std::map<std::string, std::string>{{"name", "f7"},
                                                {"environment", "main"},
                                                {"expression", "(+ 1 (g))"},
                                                {"subexpression", "(g)"},
                                                {"module", "m"},
                                                {"file", "a.scm"},
                                                {"line", "70"},
                                                {"column", "4"}}));
}

TEST(Sampler, AgreesWithAMapOnRandomStacksAndDescribesEachAddressOnce) {
  Host host;
  hcen_span *span = host.Begin();
  std::mt19937_64 random(1);
  Counts expected;
  for (int i = 0; i < 5000; i++) {
    Stack stack(1 + random() % (i % 50 ? 3 : 400));
    std::string names;
    for (size_t at = stack.size(); at-- > 0;) {
      // Zero, and addresses that differ only in their high or low bits.
      stack[at] = random() % 16 << (random() % 2 * 60);
      names += "f" + std::to_string(stack[at]) + (at ? ";" : "");
    }
    expected[names]++;
    host.Sample(stack);
  }
  hcen_span_end(span);
  EXPECT_EQ(host.Read().stacks, expected);
  for (auto [address, times] : host.descriptions)
    EXPECT_EQ(times, 1) << address;
}

TEST(Sampler, TellsApartDeepStacksThatShareTheirOuterFrames) {
  hcen_sampler_config config{};
  config.depth = 3000;
  Host host(config);
  hcen_span *span = host.Begin();
  std::mt19937_64 random(2);
  Counts expected;
  Stack outermost_first;
  for (int i = 0; i < 300; i++) {
    outermost_first.resize(random() % (outermost_first.size() + 1));
    size_t depth = outermost_first.size() + 1 + random() % (i % 30 ? 80 : 2500);
    while (outermost_first.size() < std::min(depth, config.depth))
      outermost_first.push_back(random() % 8 ? 1 : 2);
    std::string names;
    for (uint64_t address : outermost_first)
      names += (names.empty() ? "f" : ";f") + std::to_string(address);
    expected[names]++;
    host.Sample({outermost_first.rbegin(), outermost_first.rend()});
  }
  hcen_span_end(span);
  EXPECT_EQ(host.Read().stacks, expected);
}

TEST(Sampler, NestedSpansSeeTheirOwnFramesAndTheFileEachSampleOnce) {
  Host host;
  hcen_span *outer = host.Begin();
  host.Sample({3});
  hcen_span *inner = host.Begin();
  host.Sample({1, 2, 3}, {{inner, 1}, {outer, 3}});
  EXPECT_STREQ(hcen_span_histogram(inner, 0),
               "1 sample (100.0%)\n  f1\n\n1 sample in all\n");
  EXPECT_EQ(hcen_span_samples(outer), 2u);

  hcen_span_end(outer);
  host.Sample({3});
  EXPECT_EQ(hcen_span_samples(inner), 2u);
  hcen_span_end(inner);
  host.Sample({9});
  EXPECT_EQ(host.Read().stacks, (Counts{{"f3", 2}, {"f3;f2;f1", 1}}));
}

TEST(Sampler, CutsAndMarksOnlyStacksPastTheDepth) {
  hcen_sampler_config config{};
  config.depth = 2;
  Host host(config);
  hcen_span *span = host.Begin();
  host.Sample({1, 2, 3, 4}, {{span, 2}});
  EXPECT_EQ(strstr(hcen_span_histogram(span, 0), "[truncated]"), nullptr);
  host.Sample({1, 2});
  hcen_span_end(span);
  EXPECT_EQ(host.Read().stacks,
            (Counts{{"[truncated];f2;f1", 1}, {"f2;f1", 1}}));
}

TEST(Sampler, LeavesOutHiddenFramesButNotTheirSamples) {
  Host host;
  host.describe = [](uint64_t address, hcen_call_site *site) {
    site->hidden = address == 0;
  };
  hcen_span *span = host.Begin();
  host.Sample({0, 0, 1, 0, 2});
  host.Sample({0});
  hcen_span_end(span);
  EXPECT_EQ(host.Read().stacks, (Counts{{"f2;f1", 1}, {"[no frames]", 1}}));
}

TEST(Sampler, AddressesDescribedAlikeCountAsOne) {
  Host host;
  host.describe = [](uint64_t address, hcen_call_site *site) {
    *site = {"f"};
    site->column = address / 2;
  };
  hcen_span *span = host.Begin();
  for (uint64_t address : {0, 1, 2}) host.Sample({address});
  EXPECT_STREQ(hcen_span_histogram(span, 0),
               "1 sample (33.3%)\n  f\n\n"
               "2 samples (66.7%)\n  f\n\n3 samples in all\n");
}

TEST(Sampler, MovedCodeKeepsItsCountsAndADeadAddressIsDescribedAfresh) {
  Host host;
  hcen_span *span = host.Begin();
  host.Sample({1, 2, 3});
  auto swap_two_and_drop_the_third = [](void *, uint64_t *address) {
    *address = 3 - *address;
    return *address != 0;
  };
  hcen_sampler_relocate(host.sampler, swap_two_and_drop_the_third, nullptr);
  host.describe = [](uint64_t, hcen_call_site *site) { site->name = "new"; };
  host.Sample({2, 1, 3});
  hcen_span_end(span);
  EXPECT_EQ(host.Read().stacks, (Counts{{"f3;f2;f1", 1}, {"new;f2;f1", 1}}));
}

TEST(Sampler, KeepsTheTotalPastTheMemoryLimit) {
  hcen_sampler_config config{};
  config.memory_limit = 4096;
  Host host(config);
  hcen_span *span = host.Begin();
  for (uint64_t i = 0; i < 1000; i++) host.Sample({i % 10, i / 10});
  std::string text = hcen_span_histogram(span, 0);
  EXPECT_NE(text.find("[overflow]"), text.npos);
  EXPECT_NE(text.find("\n1000 samples in all"), text.npos);
  hcen_span_end(span);
  Recorded recorded = host.Read();
  EXPECT_EQ(recorded.samples, 1000u);
  EXPECT_GT(recorded.stacks["[overflow]"], 0u);
}

TEST(Sampler, RefusesAConfigWithoutASizeAndIgnoresNull) {
  hcen_sampler_config config{};
  hcen_error error{};
  EXPECT_EQ(hcen_sampler_open(&config, &error), nullptr);
  EXPECT_EQ(error.status, HCEN_ERROR_ARGUMENT);

  size_t capacity = 1;
  EXPECT_EQ(hcen_sample_begin(nullptr, &capacity), nullptr);
  EXPECT_EQ(capacity, 0u);
  hcen_sample_reach(nullptr, 0);
  hcen_sample_end(nullptr, 0);
  hcen_sampler_drop_ticks(nullptr);
  hcen_sampler_relocate(nullptr, nullptr, nullptr);
  hcen_span_end(nullptr);
  EXPECT_EQ(hcen_span_histogram(nullptr, 0), nullptr);
}

struct FailingHeap {
  int countdown;
  size_t held = 0;

  static void *Resize(void *context, void *block, size_t before, size_t after) {
    auto &heap = *static_cast<FailingHeap *>(context);
    if (after && heap.countdown-- == 0) return nullptr;
    heap.held += after - before;
    if (after) return realloc(block, after);
    free(block);
    return nullptr;
  }
};

void SampleOnHeap(FailingHeap &heap) {
  hcen_sampler_config config{};
  config.allocator = {FailingHeap::Resize, &heap};
  Host host(config);
  hcen_span *span = host.sampler ? host.Begin() : nullptr;
  if (!span) {
    EXPECT_EQ(host.error.status, HCEN_ERROR_MEMORY);
    return;
  }
  for (uint64_t i = 0; i < 100; i++) host.Sample({i % 50, 1000});
  if (const char *text = hcen_span_histogram(span, 0)) {
    EXPECT_NE(strstr(text, "\n100 samples in all\n"), nullptr);
  }
  hcen_span_end(span);
  EXPECT_EQ(host.Read().samples, 100u);
}

TEST(Sampler, LosesNoSampleAndLeaksNothingWhicheverAllocationFails) {
  for (int nth = 0;; nth++) {
    SCOPED_TRACE(nth);
    FailingHeap heap{nth};
    SampleOnHeap(heap);
    ASSERT_EQ(heap.held, 0u);
    if (heap.countdown < 0) continue;
    EXPECT_GT(nth, 20);
    break;
  }
}

}  // namespace
}  // namespace sampler_test
