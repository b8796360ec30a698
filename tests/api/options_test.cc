#include <gtest/gtest.h>

#include "tests/support/recording.h"

namespace support {
namespace {

hcen_options Parse(const char *text) {
  hcen_options options = {sizeof options};
  hcen_error error = {};
  EXPECT_EQ(hcen_options_parse(text, &options, nullptr, 0, &error), HCEN_OK)
      << error.message;
  return options;
}

TEST(Options, ReadsEveryCommonOption) {
  hcen_options options = Parse(
      "out=a "
      "b=%p.census,interval=30ms,budget=2.5%,memory=64M,holders=on,sample="
      "250us,depth=9,clock=wall");
  EXPECT_STREQ(options.out, "a b=%p.census");
  EXPECT_EQ(options.interval_ns, 30000000U);
  EXPECT_EQ(options.budget_ppm, 25000U);
  EXPECT_EQ(options.memory_limit, 64U << 20);
  EXPECT_EQ(options.holders, 1U);
  EXPECT_EQ(options.sample_ns, 250000U);
  EXPECT_EQ(options.depth, 9U);
  EXPECT_EQ(options.wall_clock, 1U);
}

TEST(Options, IgnoresEmptyItemsAndSpacesAndTheLastOneWins) {
  EXPECT_EQ(Parse(",, interval = 1.25 s ,").interval_ns, 1250000000U);
  EXPECT_EQ(Parse("interval=.5ms").interval_ns, 500000U);
  EXPECT_EQ(Parse("holders=on,holders=off").holders, 0U);
  EXPECT_EQ(Parse("memory=1.5GiB").memory_limit, 3U << 29);
  EXPECT_EQ(Parse("").interval_ns, 0U);
}

TEST(Options, NamesTheBadOne) {
  for (std::string bad :
       {"intervall=1s", "interval", "interval=30", "interval=0s",
        "interval=-1s", "interval=1.2.3s", "interval=ms",
        "interval=99999999999999999999s", "depth=18446744073709551617",
        "budget=101%", "budget=10", "depth=1.5", "depth=0", "holders=maybe",
        "clock=sun", "memory=3X", "out=", "=1"}) {
    hcen_options options = {sizeof options};
    hcen_error error = {};
    EXPECT_EQ(hcen_options_parse(("holders=on," + bad).c_str(), &options,
                                 nullptr, 0, &error),
              HCEN_ERROR_ARGUMENT)
        << bad;
    EXPECT_EQ(std::string(error.message).find("bad option '" + bad + "': "), 0U)
        << error.message;
  }
}

TEST(Options, TakesTheHostsOwn) {
  uint64_t only = 0;
  uint64_t threads = 4;
  const hcen_option own[] = {{"only", HCEN_OPTION_CHOICE, "all|thunks", &only},
                             {"threads", HCEN_OPTION_COUNT, nullptr, &threads}};
  hcen_options options = {sizeof options};
  EXPECT_EQ(hcen_options_parse("only=thunks", &options, own, 2, nullptr),
            HCEN_OK);
  EXPECT_EQ(only, 1U);
  EXPECT_EQ(threads, 4U);
  hcen_error error;
  hcen_options_parse("only=thunk", &options, own, 2, &error);
  EXPECT_STREQ(error.message, "bad option 'only=thunk': expected all|thunks");
}

TEST(Options, WritesNothingPastAnEarlierVersionsStruct) {
  hcen_options options = {offsetof(hcen_options, depth)};
  options.depth = 77;
  EXPECT_EQ(
      hcen_options_parse("depth=5,sample=1ns", &options, nullptr, 0, nullptr),
      HCEN_OK);
  EXPECT_EQ(options.sample_ns, 1U);
  EXPECT_EQ(options.depth, 77U);
}

TEST(Environment, UnsetMeansOffAndABadOptionGetsOneLine) {
  hcen_options options = {sizeof options};
  testing::internal::CaptureStderr();
  unsetenv("HEAPCENSUS");
  EXPECT_FALSE(hcen_options_from_env(&options, nullptr, 0));
  setenv("HEAPCENSUS", "", 1);
  EXPECT_TRUE(hcen_options_from_env(&options, nullptr, 0));
  setenv("HEAPCENSUS", "holders=\033[2J\nx", 1);
  EXPECT_FALSE(hcen_options_from_env(&options, nullptr, 0));
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "heapcensus: HEAPCENSUS: bad option 'holders=?[2J?x': expected on "
            "or off; not recording\n");
}

TEST(Options, SupplyTheRecordersFileAndCap) {
  std::string path = ScratchFolder() + "run.census";
  hcen_options options = Parse(("memory=1,out=" + path).c_str());
  hcen_config config = {};
  config.options = &options;
  Recording run(config);
  hcen_census *census = hcen_begin_heap(run.recorder);
  hcen_add(census, 1, 8);
  hcen_end(census);
  run.Close();
  EXPECT_EQ(ReadFile(path).frames.at(0).rows, (Rows{{"overflow", {8, 1}}}));
}

}  // namespace
}  // namespace support
