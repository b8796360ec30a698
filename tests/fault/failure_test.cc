// Fails the Nth allocation and the Nth write, for every N.

#include <gtest/gtest.h>

#include "tests/support/story.h"

namespace support {
namespace {

constexpr uint64_t kRounds = 3;

std::vector<Frame> FirstFrames(size_t count) {
  std::vector<Frame> frames = Story::Frames(kRounds);
  frames.resize(count);
  return frames;
}

// Tells the story, and returns how many frames were flushed without an error.
size_t TellAndFlush(Recording *run) {
  size_t flushed = 0;
  Story::Tell(run, kRounds, [&] {
    flushed += run->recorder && hcen_flush(run->recorder) == HCEN_OK;
  });
  return flushed;
}

void ExpectStoppedCleanly(Recording *run, hcen_status expected,
                          const std::string *bytes) {
  size_t flushed = TellAndFlush(run);
  bool opened = run->recorder != nullptr;
  EXPECT_EQ(run->Close(), opened ? expected : HCEN_OK);
  EXPECT_EQ(run->reports.size(), 1U);
  Profile profile = ReadBytes(*bytes);
  EXPECT_GE(profile.frames.size(), flushed);
  EXPECT_TRUE(profile.frames == FirstFrames(profile.frames.size()));
  EXPECT_TRUE(profile.damage.empty());
  EXPECT_FALSE(profile.finished);
}

size_t CountAllocations() {
  CheckedAllocator allocator;
  hcen_config config = {};
  config.allocator = allocator.Get();
  Recording run(config);
  TellAndFlush(&run);
  EXPECT_TRUE(run.Finish().frames == Story::Frames(kRounds));
  return allocator.requests;
}

TEST(Allocation, AnyFailureStopsTheRecordingOnceAndLeaksNothing) {
  size_t allocations = CountAllocations();
  ASSERT_GT(allocations, 50U);
  for (size_t n = 0; n < 2 * allocations; n++) {
    SCOPED_TRACE("allocation " + std::to_string(n / 2));
    CheckedAllocator allocator{n / 2, n % 2 == 1};
    hcen_config config = {};
    config.allocator = allocator.Get();
    Recording run(config);
    ExpectStoppedCleanly(&run, HCEN_ERROR_MEMORY, &run.bytes);
    ASSERT_EQ(allocator.live_bytes, 0U);
    ASSERT_EQ(allocator.wrong_sizes, 0U);
  }
}

TEST(Allocation, FramesThatWereWaitingAreStillWritten) {
  CheckedAllocator allocator;
  hcen_config config = {};
  config.allocator = allocator.Get();
  Recording run(config);
  hcen_end(hcen_begin_heap(run.recorder));
  allocator.fail_at = allocator.requests;
  EXPECT_EQ(hcen_begin_heap(run.recorder), nullptr);
  EXPECT_EQ(run.reports,
            std::vector<std::string>{"out of memory; recording stopped"});
  EXPECT_EQ(run.Finish().frames.size(), 1U);
}

TEST(Allocation, AnyFailureInTheReaderIsAnErrorAndLeaksNothing) {
  Recording run;
  TellAndFlush(&run);
  run.Close();
  for (size_t n = 0;; n++) {
    CheckedAllocator allocator{n};
    Profile profile = ReadBytes(run.bytes, allocator.Get());
    ASSERT_EQ(allocator.live_bytes + allocator.wrong_sizes, 0U) << n;
    ASSERT_TRUE(profile.frames == FirstFrames(profile.frames.size())) << n;
    ASSERT_EQ(profile.error.status,
              n < allocator.requests ? HCEN_ERROR_MEMORY : HCEN_OK)
        << n;
    if (n >= allocator.requests) break;
  }
}

// Takes a few bytes at a time, and is interrupted before every other write.
struct GrudgingSink {
  static ptrdiff_t Write(void *context, const void *data, size_t length) {
    auto &self = *static_cast<GrudgingSink *>(context);
    size_t call = self.calls++;
    if (call == self.fail_at || call % 2 == 0) {
      errno = call == self.fail_at ? ENOSPC : EINTR;
      return -1;
    }
    length = std::min(length, 1 + call % 23);
    self.bytes.append(static_cast<const char *>(data), length);
    return static_cast<ptrdiff_t>(length);
  }

  size_t fail_at = SIZE_MAX;
  size_t calls = 0;
  std::string bytes;
};

TEST(Writing, SurvivesShortWritesAndStopsAtAnyFailure) {
  GrudgingSink healthy;
  hcen_config config = {};
  config.sink = {GrudgingSink::Write, &healthy};
  Recording whole(config);
  TellAndFlush(&whole);
  ASSERT_EQ(whole.Close(), HCEN_OK);
  ASSERT_TRUE(ReadBytes(healthy.bytes).frames == Story::Frames(kRounds));

  for (size_t n = 0; n < healthy.calls; n++) {
    SCOPED_TRACE("write " + std::to_string(n));
    GrudgingSink sink{n};
    CheckedAllocator allocator;
    config.sink.context = &sink;
    config.allocator = allocator.Get();
    Recording run(config);
    ExpectStoppedCleanly(&run, HCEN_ERROR_IO, &sink.bytes);
    ASSERT_EQ(
        run.reports.at(0),
        "cannot write the census: No space left on device; recording stopped");
    ASSERT_EQ(sink.calls, n + 1);
    ASSERT_EQ(allocator.live_bytes, 0U);
  }
}

TEST(Writing, ASinkThatTakesNothingIsAnErrorAndNotALoop) {
  hcen_config config = {sizeof config};
  config.sink.write = [](void *, const void *, size_t) { return ptrdiff_t{0}; };
  hcen_error error;
  EXPECT_EQ(hcen_open(&config, &error), nullptr);
  EXPECT_EQ(error.status, HCEN_ERROR_IO);
}

}  // namespace
}  // namespace support
