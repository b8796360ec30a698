#include <gtest/gtest.h>

#include "tests/support/recording.h"

namespace support {
namespace {

TEST(Recorder, FirstProgramIsFiveCalls) {
  std::string path = ScratchFolder() + "run.census";
  hcen_config config = {sizeof config};
  config.out = path.c_str();
  hcen_recorder *recorder = hcen_open(&config, nullptr);
  hcen_census *census = hcen_begin_heap(recorder);
  hcen_add(census, 7, 16);
  hcen_add(census, 7, 24);
  EXPECT_EQ(hcen_end(census), HCEN_OK);
  EXPECT_EQ(hcen_close(recorder, nullptr), HCEN_OK);

  Profile profile = ReadFile(path);
  EXPECT_TRUE(profile.finished);
  ASSERT_EQ(profile.frames.size(), 1U);
  EXPECT_EQ(profile.frames[0].series, "heap");
  EXPECT_EQ(profile.frames[0].rows, (Rows{{"object:7", {40, 2}}}));
  EXPECT_EQ(profile.notes["date"].size(), strlen("2000-01-01T00:00:00Z"));
}

TEST(Recorder, EveryIdentityIsOrdinary) {
  Recording run;
  hcen_census *census = hcen_begin_heap(run.recorder);
  hcen_add(census, 0, 1);
  hcen_add(census, 1, 2);
  hcen_add(census, UINT64_MAX, 3);
  hcen_add(census, 5, 0);
  hcen_end(census);
  EXPECT_EQ(run.Finish().frames.at(0).rows,
            (Rows{{"object:0", {1, 1}},
                  {"object:1", {2, 1}},
                  {"object:5", {0, 1}},
                  {"object:18446744073709551615", {3, 1}}}));
}

TEST(Recorder, NullHandlesDoNothing) {
  EXPECT_EQ(hcen_begin_heap(nullptr), nullptr);
  EXPECT_EQ(hcen_begin(nullptr), nullptr);
  EXPECT_EQ(hcen_split(nullptr), nullptr);
  EXPECT_EQ(hcen_declare_domain(nullptr, nullptr), nullptr);
  EXPECT_EQ(hcen_declare_series(nullptr, nullptr), nullptr);
  EXPECT_EQ(hcen_trace_begin(nullptr, nullptr), nullptr);
  hcen_add(nullptr, 1, 1);
  hcen_add_batch(nullptr, nullptr, 1);
  hcen_add_blocks(nullptr, nullptr, nullptr, 1);
  hcen_add_row(nullptr, nullptr, nullptr);
  hcen_set_live_bytes(nullptr, 1);
  hcen_set_flags(nullptr, 1);
  hcen_set_time(nullptr, 1);
  hcen_set_cost(nullptr, 1);
  hcen_cancel(nullptr);
  hcen_path_extend(nullptr, {}, nullptr, 0);
  hcen_trace_root(nullptr, 1, "");
  hcen_trace_run(nullptr);
  EXPECT_FALSE(hcen_first_visit(nullptr, ""));
  EXPECT_EQ(hcen_total(nullptr) + hcen_now(nullptr), 0U);
  for (hcen_status status :
       {hcen_end(nullptr), hcen_flush(nullptr), hcen_marker(nullptr, ""),
        hcen_note(nullptr, "", ""), hcen_gauge(nullptr, nullptr),
        hcen_forget(nullptr, 0, 1), hcen_trace_end(nullptr),
        hcen_last_error(nullptr)->status, hcen_close(nullptr, nullptr)}) {
    EXPECT_EQ(status, HCEN_OK);
  }
}

TEST(Recorder, RefusesAConfigWithoutItsSize) {
  hcen_config config = {};
  hcen_error error;
  EXPECT_EQ(hcen_open(&config, &error), nullptr);
  EXPECT_EQ(error.status, HCEN_ERROR_ARGUMENT);
  EXPECT_STREQ(error.message, "hcen_open: config.size is not set");
}

TEST(Recorder, IgnoresWhatLiesPastAnEarlierVersionsConfig) {
  std::string path = ScratchFolder() + "run.census";
  hcen_config config;
  memset(&config, 0xff, sizeof config);
  config.size = offsetof(hcen_config, runtime);
  config.options = nullptr;
  config.out = path.c_str();
  EXPECT_EQ(hcen_close(hcen_open(&config, nullptr), nullptr), HCEN_OK);
  EXPECT_TRUE(ReadFile(path).finished);
}

TEST(Recorder, EndingWritesNothingUntilTheFlush) {
  Recording run;
  size_t opened = run.bytes.size();
  hcen_end(hcen_begin_heap(run.recorder));
  EXPECT_EQ(run.bytes.size(), opened);
  hcen_flush(run.recorder);
  Profile killed = ReadBytes(run.bytes);
  EXPECT_EQ(killed.frames.size(), 1U);
  EXPECT_FALSE(killed.finished);
}

TEST(Recorder, KeepsTimesCostsFlagsMarkersAndNotes) {
  hcen_config config = {};
  config.runtime = "vm 1";
  config.job = "main --fast";
  Recording run(config);
  run.now = 100;
  hcen_census *census = hcen_begin_heap(run.recorder);
  run.now = 130;
  hcen_end(census);
  hcen_marker(run.recorder, "phase \"two\"\n");
  census = hcen_begin_heap(run.recorder);
  hcen_set_time(census, 500);
  hcen_set_cost(census, 7);
  hcen_set_flags(census, HCEN_FRAME_ESTIMATED);
  hcen_end(census);
  hcen_note(run.recorder, "job", "replaced");

  Profile profile = run.Finish();
  EXPECT_EQ(profile.frames,
            (std::vector<Frame>{{"heap", 100, 30, 0, {}},
                                {"heap", 500, 7, HCEN_FRAME_ESTIMATED, {}}}));
  ASSERT_EQ(profile.markers.size(), 1U);
  EXPECT_EQ(profile.markers[0].first, 130U);
  EXPECT_EQ(profile.markers[0].second, "phase \"two\"\n");
  EXPECT_EQ(profile.notes["runtime"], "vm 1");
  EXPECT_EQ(profile.notes["job"], "replaced");
}

TEST(Recorder, TimeNeverGoesBackWithinASeries) {
  Recording run;
  for (uint64_t time : {50, 20, 60}) {
    run.now = time;
    hcen_end(hcen_begin_heap(run.recorder));
  }
  Profile profile = run.Finish();
  EXPECT_EQ(profile.frames.at(1).time_ns, 50U);
  EXPECT_EQ(profile.frames.at(2).time_ns, 60U);
}

TEST(Recorder, CancelledAndUnendedCensusesLeaveNoFrame) {
  Recording run;
  hcen_census *cancelled = hcen_begin_heap(run.recorder);
  hcen_add(hcen_split(hcen_begin_heap(run.recorder)), 1, 8);
  hcen_add(cancelled, 1, 8);
  hcen_cancel(cancelled);
  EXPECT_TRUE(run.Finish().frames.empty());
}

Frame Reconciled(uint64_t live_bytes) {
  Recording run;
  hcen_census *census = hcen_begin_heap(run.recorder);
  hcen_add(census, 1, 60);
  hcen_add(hcen_split(census), 1, 40);
  EXPECT_EQ(hcen_total(census), 100U);
  hcen_set_live_bytes(census, live_bytes);
  hcen_end(census);
  return run.Finish().frames.at(0);
}

TEST(Reconciliation, ShowsEveryDifferenceFromTheHostsLiveBytes) {
  EXPECT_EQ(Reconciled(100).rows, (Rows{{"object:1", {100, 2}}}));
  EXPECT_EQ(Reconciled(100).flags, 0U);
  EXPECT_EQ(Reconciled(130).rows,
            (Rows{{"object:1", {100, 2}}, {"unattributed", {30, 0}}}));
  EXPECT_EQ(Reconciled(90).rows, (Rows{{"object:1", {100, 2}}}));
  EXPECT_EQ(Reconciled(90).flags, HCEN_FRAME_OVERCOUNTED);
}

size_t PeakBytes(int frames, int objects, bool flush) {
  CheckedAllocator allocator;
  hcen_config config = {};
  config.allocator = allocator.Get();
  Recording run(config);
  for (int frame = 0; frame < frames; frame++) {
    hcen_census *census = hcen_begin_heap(run.recorder);
    for (int i = 0; i < objects; i++) hcen_add(census, i % 500, 16);
    hcen_end(census);
    if (flush) hcen_flush(run.recorder);
  }
  return allocator.peak_bytes;
}

TEST(Memory, FollowsIdentitiesAndNotObjectsOrFrames) {
  size_t few = PeakBytes(2, 1000, true);
  EXPECT_LE(PeakBytes(2, 1000000, true), few + few / 10);
  EXPECT_LE(PeakBytes(500, 1000, true), few + few / 10);
  EXPECT_EQ(PeakBytes(2000, 500, false), PeakBytes(1000, 500, false));
}

TEST(Memory, PastTheCapTotalsStayExact) {
  CheckedAllocator allocator;
  hcen_config config = {};
  config.allocator = allocator.Get();
  config.memory_limit = 256 << 10;
  Recording run(config);
  for (uint64_t frame = 0; frame < 3; frame++) {
    hcen_census *census = hcen_begin_heap(run.recorder);
    for (uint64_t i = 0; i < 200000; i++)
      hcen_add(census, frame * 200000 + i, 24);
    EXPECT_EQ(hcen_end(census), HCEN_OK);
    hcen_flush(run.recorder);
  }
  EXPECT_LT(allocator.peak_bytes, 2 * config.memory_limit);
  Profile profile = run.Finish();
  ASSERT_EQ(profile.frames.size(), 3U);
  EXPECT_GT(profile.frames[0].rows.size(), 500U);
  for (const Frame &frame : profile.frames) {
    EXPECT_EQ(frame.flags, HCEN_FRAME_OVERFLOWED);
    EXPECT_EQ(frame.rows.count("overflow"), 1U);
    EXPECT_EQ(frame.Total(0), 200000U * 24);
    EXPECT_EQ(frame.Total(1), 200000U);
  }
  EXPECT_TRUE(run.reports.empty());
}

TEST(Memory, SplitsShareAGenerousCapWithoutLosingDetail) {
  hcen_config config = {};
  config.memory_limit = 16 << 20;
  Recording run(config);
  hcen_census *census = hcen_begin_heap(run.recorder);
  for (int thread = 0; thread < 16; thread++) {
    hcen_census *split = hcen_split(census);
    for (uint64_t identity = 0; identity < 3000; identity++)
      hcen_add(split, identity, 8);
    EXPECT_EQ(hcen_total(split), 3000U * 8);
  }
  hcen_end(census);
  Frame frame = run.Finish().frames.at(0);
  EXPECT_EQ(frame.flags, 0U);
  EXPECT_EQ(frame.rows.size(), 3000U);
}

TEST(Recorder, RefusesAFrameThatItsReaderWouldCallDamaged) {
  Recording run;
  hcen_census *census = hcen_begin_heap(run.recorder);
  hcen_add(census, 1, 100);
  hcen_add(census, 2, static_cast<uint64_t>(-8));
  EXPECT_EQ(hcen_end(census), HCEN_ERROR_ARGUMENT);
  EXPECT_TRUE(run.Finish().damage.empty());
}

TEST(Recorder, RefusesCallsFromInsideItsOwnFlush) {
  hcen_config config = {};
  config.describe = [](void *context, uint64_t, hcen_provenance *) {
    hcen_recorder *recorder = static_cast<Recording *>(context)->recorder;
    EXPECT_EQ(hcen_begin_heap(recorder), nullptr);
    EXPECT_EQ(hcen_marker(recorder, "inside"), HCEN_ERROR_ARGUMENT);
    EXPECT_EQ(hcen_flush(recorder), HCEN_ERROR_ARGUMENT);
    EXPECT_EQ(hcen_close(recorder, nullptr), HCEN_ERROR_ARGUMENT);
    return HCEN_FOUND;
  };
  Recording run(config);
  hcen_census *census = hcen_begin_heap(run.recorder);
  hcen_add(census, 1, 8);
  hcen_end(census);
  Profile profile = run.Finish();
  EXPECT_TRUE(profile.finished && profile.markers.empty());
  EXPECT_EQ(profile.frames.size(), 1U);
  EXPECT_EQ(run.reports.size(), 3U);
}

}  // namespace
}  // namespace support
