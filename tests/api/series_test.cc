#include <gtest/gtest.h>

#include "tests/support/recording.h"

namespace support {
namespace {

const hcen_value_column kSamples = {"samples", "count", HCEN_DELTA};

hcen_path Path(hcen_domain *domain, Values identities, hcen_path parent = {}) {
  return hcen_path_extend(domain, parent, identities.data(), identities.size());
}

void AddRow(hcen_census *census, Values keys, Values values) {
  hcen_add_row(census, keys.data(), values.data());
}

TEST(Series, OneWalkFeedsSeveralWithSeveralKeys) {
  Recording run;
  hcen_domain *type = run.Domain("type");
  hcen_domain *site = run.Domain("site");
  hcen_census *by_type = hcen_begin(run.Series("heap", {{"type", type}}));
  hcen_census *by_both =
      hcen_begin(run.Series("both", {{"type", type}, {"site", site}}));
  for (uint64_t site_number : {1, 2, 2}) {
    AddRow(by_type, {1}, {8, 1});
    AddRow(by_both, {1, site_number}, {8, 1});
  }
  hcen_end(by_both);
  hcen_end(by_type);
  Profile profile = run.Finish();
  EXPECT_EQ(profile.frames.at(0).rows,
            (Rows{{"type:1/site:1", {8, 1}}, {"type:1/site:2", {16, 2}}}));
  EXPECT_EQ(profile.frames.at(1).rows, (Rows{{"type:1", {24, 3}}}));
}

TEST(Series, AGaugeHasOneRowEvenOfZeros) {
  Recording run;
  hcen_series *gc = run.Series("gc", {},
                               {{"live_bytes", "bytes", HCEN_LEVEL},
                                {"allocated_bytes", "bytes", HCEN_CUMULATIVE}});
  EXPECT_EQ(hcen_gauge(gc, Values{0, 0}.data()), HCEN_OK);
  EXPECT_EQ(hcen_gauge(gc, Values{5, UINT64_MAX}.data()), HCEN_OK);
  Profile profile = run.Finish();
  EXPECT_EQ(profile.frames.at(0).rows, (Rows{{"", {0, 0}}}));
  EXPECT_EQ(profile.frames.at(1).rows, (Rows{{"", {5, UINT64_MAX}}}));
}

TEST(Series, RefusesBadDeclarationsAndRecordsOn) {
  Recording run;
  Recording other;
  hcen_domain *type = run.Domain("type");
  ASSERT_NE(run.Series("heap", {{"type", type}}), nullptr);
  EXPECT_EQ(run.Domain("type"), nullptr);
  EXPECT_EQ(run.Domain(nullptr), nullptr);
  EXPECT_EQ(run.Series("heap", {}), nullptr);
  EXPECT_STREQ(hcen_last_error(run.recorder)->message,
               "cannot declare series 'heap': the name is taken");
  EXPECT_EQ(run.Series("", {}), nullptr);
  EXPECT_EQ(run.Series("a", {{nullptr, type}}), nullptr);
  EXPECT_EQ(run.Series("b", {{"type", other.Domain("type")}}), nullptr);
  EXPECT_EQ(run.Series("c", {}, {{"n", nullptr, HCEN_LEVEL}}), nullptr);
  EXPECT_EQ(run.Series("d", std::vector<hcen_key_column>(5, {"k", type})),
            nullptr);
  EXPECT_EQ(hcen_marker(run.recorder, nullptr), HCEN_ERROR_ARGUMENT);
  EXPECT_EQ(hcen_note(run.recorder, "", "x"), HCEN_ERROR_ARGUMENT);
  EXPECT_EQ(run.reports.size(), 10U);
  EXPECT_TRUE(run.Finish().finished);
}

TEST(Series, AMisusedFrameIsDroppedAndTheNextOneKept) {
  Recording run;
  hcen_series *stacks = run.Series("stacks", {{"stack", nullptr}}, {kSamples});
  hcen_census *census = hcen_begin(stacks);
  hcen_add(census, 1, 8);
  EXPECT_EQ(hcen_end(census), HCEN_ERROR_ARGUMENT);
  census = hcen_begin(stacks);
  AddRow(census, {12345}, {1});
  EXPECT_EQ(hcen_end(census), HCEN_ERROR_ARGUMENT);
  EXPECT_EQ(
      run.reports.at(1),
      "dropped a frame of series 'stacks': a key is not from hcen_path_extend");
  EXPECT_EQ(hcen_gauge(stacks, Values{1}.data()), HCEN_ERROR_ARGUMENT);
  census = hcen_begin(stacks);
  EXPECT_EQ(hcen_end(hcen_split(census)), HCEN_ERROR_ARGUMENT);
  EXPECT_EQ(hcen_end(census), HCEN_OK);
  EXPECT_EQ(run.Finish().frames.size(), 1U);
}

TEST(Paths, EqualListsAreOnePath) {
  Recording run;
  hcen_domain *code = run.Domain("code");
  hcen_path whole = Path(code, {1, 2, 3});
  EXPECT_EQ(Path(code, {2, 3}, Path(code, {1})).key, whole.key);
  EXPECT_NE(Path(code, {3, 2, 1}).key, whole.key);

  hcen_census *census =
      hcen_begin(run.Series("stacks", {{"stack", nullptr}}, {kSamples}));
  AddRow(census, {whole.key}, {2});
  AddRow(census, {Path(code, {}).key}, {1});
  AddRow(census, {Path(run.Domain("native"), {9}, whole).key}, {4});
  hcen_end(census);
  EXPECT_EQ(run.Finish().frames.at(0).rows,
            (Rows{{"[]", {1}},
                  {"[code:1 code:2 code:3]", {2}},
                  {"[code:1 code:2 code:3 native:9]", {4}}}));
}

TEST(Paths, PastTheDepthLimitSamplesGoToTheOverflowBucket) {
  Recording run;
  hcen_domain *code = run.Domain("code");
  hcen_path deepest = Path(code, Values(HCEN_MAX_PATH_DEPTH, 1));
  hcen_census *census =
      hcen_begin(run.Series("stacks", {{"stack", nullptr}}, {kSamples}));
  AddRow(census, {deepest.key}, {1});
  AddRow(census, {Path(code, {1}, deepest).key}, {5});
  hcen_end(census);
  Frame frame = run.Finish().frames.at(0);
  EXPECT_EQ(frame.rows["[overflow]"], Values{5});
  EXPECT_EQ(frame.Total(), 6U);
  EXPECT_EQ(frame.flags, HCEN_FRAME_OVERFLOWED);
}

}  // namespace
}  // namespace support
