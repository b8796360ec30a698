// Cut and damaged files give the right numbers or a report, never a wrong one.

#include <gtest/gtest.h>

#include "tests/support/story.h"

namespace support {
namespace {

const std::string kMagic = "\x89HCEN\r\n\x1a";

struct File {
  explicit File(uint64_t rounds) : frames(Story::Frames(rounds)) {
    Recording run;
    Story::Tell(&run, rounds, [&] {
      hcen_flush(run.recorder);
      frame_ends.push_back(run.bytes.size());
    });
    run.Close();
    bytes = run.bytes;
  }

  size_t FramesWithin(size_t length) const {
    return std::upper_bound(frame_ends.begin(), frame_ends.end(), length) -
           frame_ends.begin();
  }

  // Whether each frame and name that was read is one that was written.
  bool Confirms(const Profile &profile) const {
    auto at = frames.begin();
    for (const Frame &frame : profile.frames) {
      at = std::find(at, frames.end(), frame);
      if (at++ == frames.end()) return false;
    }
    return std::all_of(profile.identities.begin(), profile.identities.end(),
                       [](const auto &entry) {
                         return entry.first == "unattributed" ||
                                entry.second ==
                                    Story::Provenance(entry.first.back() - '0');
                       });
  }

  std::vector<Frame> frames;
  std::vector<size_t> frame_ends;
  std::string bytes;
};

TEST(Damage, EveryPrefixYieldsExactlyItsFinishedFrames) {
  File file(5);
  for (size_t length = 1; length <= file.bytes.size(); length++) {
    SCOPED_TRACE("length " + std::to_string(length));
    Profile profile = ReadBytes(file.bytes.substr(0, length));
    ASSERT_EQ(profile.error.status, HCEN_OK);
    ASSERT_EQ(profile.frames.size(), file.FramesWithin(length));
    ASSERT_TRUE(std::equal(profile.frames.begin(), profile.frames.end(),
                           file.frames.begin()));
    ASSERT_TRUE(profile.damage.empty());
    ASSERT_EQ(profile.finished, length == file.bytes.size());
    ASSERT_EQ(profile.warnings.size(), profile.finished ? 0U : 1U);
  }
}

TEST(Damage, EveryChangeOfEveryByteIsReportedAndNoNumberIsWrong) {
  File file(1);
  for (size_t at = 0; at < file.bytes.size(); at++) {
    for (int change = 1; change < 256; change++) {
      std::string bytes = file.bytes;
      bytes[at] = static_cast<char>(bytes[at] ^ change);
      Profile profile = ReadBytes(bytes);
      ASSERT_TRUE(profile.error.status == HCEN_OK && !profile.damage.empty() &&
                  file.Confirms(profile))
          << "byte " << at << " changed by " << change;
    }
  }
}

TEST(Damage, CostsAtMostTheRestOfItsSegment) {
  File file(100);
  ASSERT_NE(file.bytes.find(kMagic, 1), std::string::npos);
  // Every byte of the first definitions, then a spread of the rest.
  for (size_t at = 0; at < file.bytes.size(); at += at < 600 ? 1 : 97) {
    SCOPED_TRACE("byte " + std::to_string(at));
    std::string bytes = file.bytes;
    bytes[at] = static_cast<char>(~bytes[at]);
    Profile profile = ReadBytes(bytes);
    ASSERT_FALSE(profile.damage.empty());
    ASSERT_TRUE(file.Confirms(profile));
    size_t exposed = file.FramesWithin(file.bytes.find(kMagic, at + 1)) -
                     file.FramesWithin(at);
    ASSERT_GE(profile.frames.size(), file.frames.size() - exposed);
  }
}

TEST(Damage, ALaterSegmentCanBeReadAlone) {
  File file(100);
  size_t start = file.bytes.find(kMagic, 1);
  Profile profile = ReadBytes(file.bytes.substr(start));
  EXPECT_EQ(profile.frames.size(),
            file.frames.size() - file.FramesWithin(start));
  EXPECT_TRUE(file.Confirms(profile));
}

TEST(Damage, NamesThePlaceAndTheLoss) {
  File file(5);
  std::string bytes = file.bytes;
  bytes[file.frame_ends[9] + 17] ^= 1;
  Profile profile = ReadBytes(bytes);
  ASSERT_EQ(profile.damage.size(), 2U);
  EXPECT_EQ(
      profile.damage[0].find("census: byte " +
                             std::to_string(file.frame_ends[9]) + ": skipped"),
      0U);
  EXPECT_EQ(profile.damage[1], "census: lost 1 of 20 frames to damage");
}

TEST(Damage, AWholeFrameCutOutIsNoticed) {
  File file(5);
  std::string bytes = file.bytes;
  bytes.erase(file.frame_ends[12], file.frame_ends[13] - file.frame_ends[12]);
  EXPECT_EQ(ReadBytes(bytes).damage,
            std::vector<std::string>{"census: lost 1 of 20 frames to damage"});
}

TEST(Damage, ASecondRecordingJoinedOnIsNotMixedIn) {
  File first(2);
  File second(5);
  for (size_t length : {first.bytes.size(), first.frame_ends.back()}) {
    Profile profile = ReadBytes(first.bytes.substr(0, length) + second.bytes);
    EXPECT_TRUE(profile.frames == first.frames);
    EXPECT_EQ(profile.damage.size(), 1U);
  }
}

}  // namespace
}  // namespace support
