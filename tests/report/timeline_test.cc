#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

extern "C" {
#include "lib/profile/timeline.h"
}

namespace {

using Values = std::vector<uint64_t>;
using Timeline = std::unique_ptr<hcen_timeline, void (*)(hcen_timeline *)>;

constexpr uint64_t kSecond = 1000000000;

// Frame `f` is at `f` seconds, and has no row where a value is zero.
Timeline Record(const std::vector<Values> &frames,
                hcen_timeline_options options = {}) {
  Timeline timeline(hcen_timeline_new(&options), hcen_timeline_free);
  hcen_series_info series{};
  series.value_count = 1;
  for (size_t f = 0; f < frames.size(); f++) {
    std::vector<hcen_bucket> buckets(frames[f].size());
    std::vector<const hcen_bucket *> rows;
    Values values;
    for (size_t b = 0; b < buckets.size(); b++) {
      buckets[b].index = b;
      if (!frames[f][b]) continue;
      rows.push_back(&buckets[b]);
      values.push_back(frames[f][b]);
    }
    hcen_frame frame{};
    frame.series = &series;
    frame.time_ns = f * kSecond;
    frame.row_count = rows.size();
    frame.buckets = rows.data();
    frame.values = values.data();
    EXPECT_TRUE(hcen_timeline_add(timeline.get(), &frame));
  }
  return timeline;
}

// Band `b` first appears in frame `10 * b`, and then comes and goes.
std::vector<Values> RandomFrames(size_t count, size_t bands) {
  std::mt19937 random(7);
  std::vector<Values> frames(count, Values(bands));
  for (size_t f = 0; f < count; f++) {
    for (size_t b = 0; b < bands && 10 * b <= f; b++)
      frames[f][b] = random() % 50 ? random() % 1000 : 0;
  }
  return frames;
}

uint64_t Total(const Values &frame) {
  return std::accumulate(frame.begin(), frame.end(), uint64_t{0});
}

void ExpectColumnsToSummarise(const hcen_timeline *timeline,
                              const std::vector<Values> &frames) {
  auto first = frames.begin();
  for (size_t c = 0; c < hcen_timeline_column_count(timeline); c++) {
    const hcen_timeline_column *column = hcen_timeline_column_at(timeline, c);
    auto end = first + static_cast<ptrdiff_t>(column->frames);
    auto fullest = std::max_element(
        first, end, [](auto &a, auto &b) { return Total(a) < Total(b); });
    ASSERT_EQ(column->first_ns, (first - frames.begin()) * kSecond);
    ASSERT_EQ(column->last_ns, (end - 1 - frames.begin()) * kSecond);
    ASSERT_EQ(column->sample_ns, (fullest - frames.begin()) * kSecond);
    ASSERT_EQ(column->total.high, Total(*fullest));
    for (size_t b = 0; b < first->size(); b++) {
      auto [low, high] = std::minmax_element(
          first, end, [b](auto &x, auto &y) { return x[b] < y[b]; });
      hcen_timeline_cell cell = hcen_timeline_cell_at(timeline, b, c);
      ASSERT_EQ((Values{cell.low, cell.high, cell.sample}),
                (Values{(*low)[b], (*high)[b], (*fullest)[b]}))
          << "band " << b << ", column " << c;
    }
    first = end;
  }
  EXPECT_TRUE(first == frames.end());
}

TEST(Timeline, KeepsEveryFrameOfAShortRun) {
  auto frames = RandomFrames(100, 8);
  Timeline timeline = Record(frames);
  EXPECT_EQ(hcen_timeline_column_count(timeline.get()), 100u);
  ExpectColumnsToSummarise(timeline.get(), frames);
}

TEST(Timeline, KeepsFloorsPeaksAndAWholeFrameWhenItThins) {
  auto frames = RandomFrames(333, 20);
  for (size_t limit : {1, 2, 7, 64}) {
    hcen_timeline_options options{};
    options.max_columns = limit;
    Timeline timeline = Record(frames, options);
    EXPECT_LE(hcen_timeline_column_count(timeline.get()), limit);
    EXPECT_GT(hcen_timeline_column_count(timeline.get()), limit / 2);
    ExpectColumnsToSummarise(timeline.get(), frames);
  }
}

TEST(Timeline, ThinsFurtherAsBandsAppear) {
  auto frames = RandomFrames(500, 50);
  hcen_timeline_options options{};
  options.max_cells = 4000;
  Timeline timeline = Record(frames, options);
  EXPECT_LE(hcen_timeline_column_count(timeline.get()) * 50, 4000u);
  ExpectColumnsToSummarise(timeline.get(), frames);
}

TEST(Statistics, SeeEveryFrameOfAThinnedRun) {
  hcen_timeline_options options{};
  options.max_columns = 1;
  Timeline timeline = Record({{0}, {4}, {2}, {6}}, options);
  hcen_statistics figures = hcen_timeline_statistics(timeline.get(), 0);
  EXPECT_EQ(figures.peak, 6u);
  EXPECT_EQ(figures.peak_time_ns, 3 * kSecond);
  EXPECT_DOUBLE_EQ(figures.integral, 2 + 3 + 4);
  EXPECT_DOUBLE_EQ(figures.deviation, std::sqrt(20.0 / 4));
  EXPECT_DOUBLE_EQ(figures.slope, 8.0 / 5);
  EXPECT_DOUBLE_EQ(figures.fit, 8.0 * 8 / (5 * 20));
}

TEST(Statistics, FindASlowRiseInAHugeHeap) {
  std::vector<Values> frames;
  for (uint64_t f = 0; f < 1000; f++) frames.push_back({(1ull << 40) + 8 * f});
  hcen_statistics figures = hcen_timeline_statistics(Record(frames).get(), 0);
  EXPECT_NEAR(figures.slope, 8, 1e-6);
  EXPECT_NEAR(figures.fit, 1, 1e-6);
}

TEST(Statistics, GiveAConstantNoSlopeAndNoFit) {
  for (size_t count : {1, 9}) {
    Timeline timeline = Record(std::vector<Values>(count, {5}));
    hcen_statistics figures = hcen_timeline_statistics(timeline.get(), 0);
    EXPECT_EQ(figures.deviation, 0);
    EXPECT_EQ(figures.slope, 0);
    EXPECT_EQ(figures.fit, 0);
  }
}

}  // namespace
