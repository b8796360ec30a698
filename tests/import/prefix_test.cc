// A run can be killed at any byte: every prefix gives its whole samples.
#include <gtest/gtest.h>

#include <cstring>
#include <string>
#include <vector>

extern "C" {
#include "lib/profile/input.h"
}

namespace {

struct Profile {
  std::string bytes;
  std::vector<size_t> sample_ends;
  size_t recognisable = 0;
};

struct Reading {
  std::vector<uint64_t> totals;
  int damage = 0;
  int warnings = 0;
  bool finished = false;
};

Reading Read(const std::string &bytes) {
  Reading reading;
  hcen_error error = {};
  hcen_input *input =
      hcen_input_open_memory("cut", bytes.data(), bytes.size(), &error);
  const hcen_event *event = nullptr;
  while (input && hcen_input_next(input, &event, &error) == HCEN_OK) {
    reading.damage += event->kind == HCEN_EVENT_DAMAGE;
    reading.warnings += event->kind == HCEN_EVENT_WARNING;
    reading.finished = event->finished;
    if (event->kind == HCEN_EVENT_END) break;
    if (event->kind != HCEN_EVENT_FRAME) continue;
    uint64_t &total = reading.totals.emplace_back();
    for (size_t row = 0; row < event->frame->row_count; row++) {
      total += event->frame->values[row];
    }
  }
  EXPECT_EQ(error.status, HCEN_OK) << error.message;
  hcen_input_close(input);
  return reading;
}

// Sample n has the bands A, of 1000 n bytes, and B, of 50.
void ExpectWholeSamplesOfEveryPrefix(const Profile &profile, size_t complete) {
  for (size_t length = profile.recognisable; length <= profile.bytes.size();
       length++) {
    SCOPED_TRACE(length);
    std::vector<uint64_t> expected;
    for (size_t end : profile.sample_ends) {
      if (end <= length) expected.push_back(1000 * expected.size() + 1050);
    }
    Reading reading = Read(profile.bytes.substr(0, length));
    ASSERT_EQ(reading.totals, expected);
    ASSERT_EQ(reading.damage, 0);
    ASSERT_EQ(reading.finished, length >= complete);
    ASSERT_EQ(reading.warnings > 0, length < complete);
  }
}

TEST(Prefixes, OfAHpFileGiveItsWholeSamples) {
  Profile hp = {"JOB \"p\"\nDATE \"d\"\nBEGIN_SAMPLE 0.0\nEND_SAMPLE 0.0\n"};
  hp.recognisable = std::strlen("JOB \"");
  for (const char *n : {"1", "2", "3"}) {
    hp.bytes += std::string("BEGIN_SAMPLE ") + n + ".0\nA\t" + n +
                "000\nB\t50\nEND_SAMPLE";
    hp.sample_ends.push_back(hp.bytes.size());
    hp.bytes += std::string(" ") + n + ".0\n";
  }
  hp.bytes += "BEGIN_SAMPLE 4.0\nEND_SAMPLE";
  size_t complete = hp.bytes.size();
  hp.bytes += " 4.0\n";
  ExpectWholeSamplesOfEveryPrefix(hp, complete);
}

std::string Number(uint64_t value, int width) {
  std::string bytes;
  while (width-- > 0) bytes += static_cast<char>(value >> 8 * width);
  return bytes;
}

std::string Sized(int type, const std::string &body, int excess = 0) {
  return Number(type, 2) + Number(1, 8) + Number(body.size() + excess, 2) +
         body;
}

std::string Declaration(int type) {
  return "etb" + Number(0, 1) + Number(type, 2) + Number(0xffff, 2) +
         Number(0, 8) + "ete" + Number(0, 1);
}

std::string Band(const char *name, uint64_t bytes) {
  return Sized(164, Number(0, 1) + Number(bytes, 8) + name + Number(0, 1));
}

TEST(Prefixes, OfAnEventlogGiveItsWholeSamples) {
  Profile log = {"hdrbhetb", {}, std::strlen("hdrb")};
  for (int type : {162, 164, 165, 169}) log.bytes += Declaration(type);
  log.bytes += "hetehdredatb";
  for (uint64_t n = 1; n <= 3; n++) {
    log.bytes += Sized(169, Number(n, 8) + std::string(6, 0), 1);
    log.bytes += Sized(162, Number(n, 8));
    log.bytes += Band("A", 1000 * n);
    log.bytes += Band("B", 50);
    log.bytes += Sized(165, Number(n, 8));
    log.sample_ends.push_back(log.bytes.size());
  }
  log.bytes += "\xff\xff";
  ExpectWholeSamplesOfEveryPrefix(log, log.bytes.size());
}

}  // namespace
