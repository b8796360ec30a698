#include <gtest/gtest.h>

#include "tests/support/recording.h"

namespace support {
namespace {

using Words = std::vector<uintptr_t>;
constexpr uint64_t kWord = sizeof(uintptr_t);

// A header is the object's size in words, but for these.
enum : uintptr_t { kPadding = 0, kArray = 100, kUnknown = 101 };

size_t SizeOf(void *context, const void *object, uint64_t identity,
              unsigned *traits) {
  ++*static_cast<int *>(context);
  if (identity == kUnknown) return 0;
  if (identity == kPadding) {
    *traits = HCEN_NOT_COUNTED;
    return kWord;
  }
  if (identity != kArray) return identity * kWord;
  *traits = HCEN_SIZE_VARIES;
  return static_cast<const uintptr_t *>(object)[1] * kWord;
}

struct Walk {
  Frame Run(const std::vector<Words> &heap) {
    std::vector<hcen_block> blocks;
    blocks.reserve(heap.size());
    for (const Words &words : heap)
      blocks.push_back({words.data(), words.data() + words.size()});
    Recording run;
    hcen_census *census = hcen_begin_heap(run.recorder);
    hcen_add_blocks(census, &layout, blocks.data(), blocks.size());
    hcen_end(census);
    return run.Finish().frames.at(0);
  }

  int questions = 0;
  hcen_layout layout = {sizeof layout, 0, 0, SizeOf, &questions};
};

TEST(Blocks, AsksForAFixedSizeOnce) {
  Walk walk;
  Frame frame = walk.Run(std::vector<Words>(9, {2, 9, 3, 9, 9, 2, 9}));
  EXPECT_EQ(frame.rows, (Rows{{"object:2", {36 * kWord, 18}},
                              {"object:3", {27 * kWord, 9}}}));
  EXPECT_EQ(frame.flags, 0U);
  EXPECT_EQ(walk.questions, 2);
}

TEST(Blocks, AsksForEachVaryingSizeAndSkipsPadding) {
  Walk walk;
  Frame frame =
      walk.Run({{kArray, 2, kPadding, kPadding, kArray, 3, 9, kPadding}, {}});
  EXPECT_EQ(frame.rows, (Rows{{"object:100", {5 * kWord, 2}}}));
  EXPECT_EQ(frame.flags, 0U);
  EXPECT_EQ(walk.questions, 3);
}

TEST(Blocks, FindsTheHeaderAtAnOffsetUnderAMask) {
  Walk walk;
  walk.layout.header_offset = kWord;
  walk.layout.header_mask = 0xff;
  Frame frame = walk.Run({{9, 0x102, 9, 0x7702, 9, 0x303, 9}});
  EXPECT_EQ(frame.rows,
            (Rows{{"object:2", {4 * kWord, 2}}, {"object:3", {3 * kWord, 1}}}));
  EXPECT_EQ(frame.flags, 0U);
}

TEST(Blocks, ABadSizeEndsItsBlockAndFlagsTheFrame) {
  for (const Words &bad :
       {Words{1, kUnknown, 1}, Words{1, 3, 1}, Words{1, kArray, 1 << 20}}) {
    Frame frame = Walk().Run({{1, 1}, bad, {1}, {1}, {1}});
    EXPECT_EQ(frame.rows, (Rows{{"object:1", {6 * kWord, 6}}}));
    EXPECT_EQ(frame.flags, HCEN_FRAME_INCOMPLETE);
  }
}

TEST(Blocks, NeverReadsAHeaderThatWouldCrossTheEnd) {
  Walk walk;
  walk.layout.header_offset = kWord;
  Frame frame = walk.Run({{9, 2, 9, 2, 9}, {9}});
  EXPECT_EQ(frame.rows, (Rows{{"object:2", {4 * kWord, 2}}}));
  EXPECT_EQ(frame.flags, HCEN_FRAME_INCOMPLETE);
}

TEST(Blocks, RefusesALayoutWithoutSizes) {
  Recording run;
  hcen_census *census = hcen_begin_heap(run.recorder);
  hcen_layout layout = {sizeof layout};
  hcen_block block = {};
  hcen_add_blocks(census, &layout, &block, 1);
  EXPECT_EQ(hcen_end(census), HCEN_ERROR_ARGUMENT);
}

}  // namespace
}  // namespace support
