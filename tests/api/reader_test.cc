// Files built by hand from docs/format.md, for what our writer never produces.
#include <gtest/gtest.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tests/support/recording.h"

namespace support {
namespace {

enum Type {
  kDomain = 1,
  kSeries,
  kIdentity,
  kPaths,
  kRows,
  kFrame,
  kMarker,
  kMessage,
  kNote,
  kEnd
};

std::string Fixed(uint64_t value, int width) {
  std::string bytes;
  for (int i = 0; i < width; i++) bytes += static_cast<char>(value >> 8 * i);
  return bytes;
}

std::string Checksum(const std::string &bytes) {
  return Fixed(XXH64(bytes.data(), bytes.size(), 0), 4);
}
std::string Checked(const std::string &header) {
  return header + Checksum(header);
}
std::string Sync(uint32_t version = 1) {
  return Checked("\x89HCEN\r\n\x1a" + Fixed(version, 4));
}
std::string Text(const std::string &text) { return text + '\0'; }

std::string Numbers(const Values &numbers) {
  std::string bytes;
  for (uint64_t number : numbers) {
    for (; number >= 128; number >>= 7)
      bytes += static_cast<char>(number | 128);
    bytes += static_cast<char>(number);
  }
  return bytes;
}

std::string Record(int type, const std::string &payload, int flags = 0) {
  return Checked(Fixed(type, 2) + Fixed(flags, 2) + Fixed(payload.size(), 4) +
                 Checksum(payload)) +
         payload;
}

std::string Start() {
  return Sync() + Record(kDomain, Numbers({0}) + Text("d") + Numbers({0})) +
         Record(kSeries, Numbers({0}) + Text("s") + Numbers({1}) + Text("k") +
                             Numbers({1, 1}) + Text("bytes") + Text("bytes") +
                             Numbers({0})) +
         Record(kIdentity, Numbers({3, 0, 42, 0, 0, 0}));
}

std::string OneFrame(const std::string &frame_tail = "") {
  return Record(kRows, Numbers({0, 0, 3, 100})) +
         Record(kFrame, Numbers({0, 0, 1, 5, 6, 0, 0, 0}) + frame_tail) +
         Record(kEnd, Numbers({1}));
}

const std::vector<Frame> kOneFrame = {{"s", 5, 6, 0, {{"d:42", {100}}}}};

TEST(Reader, SkipsUnknownRecordsAndTrailingFields) {
  Profile profile =
      ReadBytes(Start() + Record(999, "later") + OneFrame("later"));
  EXPECT_EQ(profile.frames, kOneFrame);
  EXPECT_TRUE(profile.finished && profile.damage.empty());
}

TEST(Reader, IgnoresUnknownFrameFlags) {
  Profile profile = ReadBytes(
      Start() + Record(kFrame, Numbers({0, 0, 0, 5, 6, 0x101, 0, 0})));
  EXPECT_EQ(profile.frames.at(0).flags, HCEN_FRAME_ESTIMATED);
}

TEST(Reader, RefusesAnUnknownRequiredRecord) {
  Profile profile = ReadBytes(Start() + Record(999, "later", 1) + OneFrame());
  EXPECT_EQ(profile.error.status, HCEN_ERROR_FORMAT);
  EXPECT_EQ(profile.error.message,
            "census: byte " + std::to_string(Start().size()) +
                ": this record needs a later heapcensus");
}

TEST(Reader, SaysWhyAFileCannotBeOpened) {
  EXPECT_STREQ(ReadBytes("").error.message, "census: the file is empty");
  EXPECT_STREQ(ReadBytes("\x89PNG\r\n\x1a\n").error.message,
               "census: not a census file");
  EXPECT_STREQ(ReadBytes(Sync(2)).error.message,
               "census: format version 2 needs a later heapcensus; this one "
               "reads version 1");
  EXPECT_STREQ(ReadFile("no-such.census").error.message,
               "no-such.census: No such file or directory");
  EXPECT_STREQ(ReadFile(".").error.message, ".: Is a directory");
  EXPECT_EQ(Read({}).error.status, HCEN_ERROR_ARGUMENT);
}

TEST(Reader, RefusesRecordsPastTheLimitsInLittleMemory) {
  const std::string bad_records[] = {
      Checked(Fixed(kRows, 4) + Fixed(UINT32_MAX, 4) + Fixed(0, 4)),
      Record(kMarker, Numbers({0}) + Text(std::string(HCEN_MAX_TEXT + 1, 'x'))),
      Record(kMarker, std::string(11, '\xff') + Text("a varint of 77 bits")),
      Record(kNote, "no terminator"),
      Record(kDomain,
             Numbers({HCEN_MAX_DECLARATIONS}) + Text("e") + Numbers({0})),
      Record(kSeries,
             Numbers({1}) + Text("t") + Numbers({HCEN_MAX_KEY_COLUMNS + 1})),
      Record(kIdentity, Numbers({HCEN_MAX_IDENTITIES, 0, 1, 0, 0, 0})),
      Record(kIdentity, Numbers({4, 0, 1, 0, 0, HCEN_MAX_FIELDS + 1})),
      Record(kIdentity, Numbers({4, 7, 1, 0, 0, 0})),
      Record(kPaths, Numbers({3, 3, 3})),
      Record(kRows, Numbers({0, 0, 3, UINT64_MAX, 3, 1})),
      Record(kRows, Numbers({0, 0, 0, 1})),
      Record(kEnd, "")};
  for (const std::string &bad : bad_records) {
    CheckedAllocator allocator;
    Profile profile =
        ReadBytes(Start().append(bad).append(OneFrame()), allocator.Get());
    EXPECT_EQ(profile.damage.size(), 1U) << &bad - bad_records;
    EXPECT_EQ(profile.frames, kOneFrame) << &bad - bad_records;
    EXPECT_LT(allocator.peak_bytes, 1U << 20);
  }
}

TEST(Reader, RefusesAPathPastTheDepthLimit) {
  Values nodes = {3, 0, 3};
  for (uint64_t number = 4; number < 4 + HCEN_MAX_PATH_DEPTH; number++)
    nodes.insert(nodes.end(), {number, number - 1, 3});
  Profile profile = ReadBytes(Start() + Record(kPaths, Numbers(nodes)));
  EXPECT_EQ(profile.error.status, HCEN_ERROR_LIMIT);
  EXPECT_NE(strstr(profile.error.message, "deeper than the limit of 65535"),
            nullptr);
}

TEST(Reader, TakesItsInputOneByteAtATime) {
  std::string rest = Start() + OneFrame();
  hcen_reader_config config = {};
  config.source.context = &rest;
  config.source.read = [](void *context, void *out, size_t) {
    auto &left = *static_cast<std::string *>(context);
    size_t given = left.copy(static_cast<char *>(out), 1);
    left.erase(0, given);
    return static_cast<ptrdiff_t>(given);
  };
  EXPECT_EQ(Read(config).frames, kOneFrame);
}

size_t PeakReadingBytes(uint64_t frames) {
  std::string bytes = Start();
  for (uint64_t i = 0; i < frames; i++) {
    bytes += Record(kRows, Numbers({i, 0, 3, i})) +
             Record(kFrame, Numbers({i, 0, 1, i, 0, 0, 0, 0}));
  }
  CheckedAllocator allocator;
  EXPECT_EQ(ReadBytes(bytes, allocator.Get()).frames.size(), frames);
  return allocator.peak_bytes;
}

TEST(Reader, Streams) {
  EXPECT_EQ(PeakReadingBytes(30000), PeakReadingBytes(3000));
}

}  // namespace
}  // namespace support
