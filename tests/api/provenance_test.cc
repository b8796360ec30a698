#include <gtest/gtest.h>

#include "tests/support/recording.h"

namespace support {
namespace {

struct CodeMap {
  std::map<uint64_t, std::string> names;
  std::map<uint64_t, int> lookups;
};

hcen_lookup Describe(void *context, uint64_t identity, hcen_provenance *out) {
  auto &map = *static_cast<CodeMap *>(context);
  map.lookups[identity]++;
  hcen_provenance_set(out, "kind", "guess");
  hcen_provenance_set(out, "label", nullptr);
  hcen_provenance_set_number(out, "line", identity);
  hcen_provenance_set(out, "kind", "THUNK");
  if (!map.names.count(identity)) return HCEN_MISSING;
  hcen_provenance_set(out, "name", map.names[identity].c_str());
  return HCEN_FOUND;
}

void Count(hcen_series *series, const Values &identities) {
  hcen_census *census = hcen_begin(series);
  for (uint64_t identity : identities) hcen_add(census, identity, 8);
  hcen_end(census);
}

TEST(Provenance, HasThreeAnswers) {
  CodeMap map{{{1, "main"}}, {}};
  Recording run;
  Count(run.Series("a", {{"k", run.Domain("code", Describe, &map)}}), {1, 2});
  Count(run.Series("b", {{"k", run.Domain("bare")}}), {1});
  Profile profile = run.Finish();
  EXPECT_EQ(profile.identities["code:1"],
            (Identity{HCEN_FOUND,
                      {{"kind", "THUNK"}, {"line", "1"}, {"name", "main"}}}));
  EXPECT_EQ(profile.identities["code:2"],
            (Identity{HCEN_MISSING, {{"kind", "THUNK"}, {"line", "2"}}}));
  EXPECT_EQ(profile.identities.at("bare:1"), (Identity{HCEN_NO_MAP, {}}));
}

TEST(Provenance, IsAskedOncePerIdentityAndOnlyAtTheFlush) {
  CodeMap map;
  Recording run;
  hcen_series *heap =
      run.Series("heap", {{"k", run.Domain("code", Describe, &map)}});
  Count(heap, {1, 1, 2});
  EXPECT_TRUE(map.lookups.empty());
  for (int frame = 0; frame < 2000; frame++) {  // Enough for several segments.
    Count(heap, {2, 3});
    hcen_flush(run.recorder);
  }
  EXPECT_EQ(map.lookups, (std::map<uint64_t, int>{{1, 1}, {2, 1}, {3, 1}}));
}

TEST(Provenance, AForgottenAddressIsANewIdentity) {
  for (uint64_t last : {uint64_t{11}, UINT64_MAX}) {
    CodeMap map{{{9, "kept"}, {10, "unloaded"}}, {}};
    Recording run;
    hcen_domain *code = run.Domain("code", Describe, &map);
    hcen_series *heap = run.Series("heap", {{"k", code}});
    hcen_series *other = run.Series("other", {{"k", run.Domain("data")}});
    Count(heap, {9, 10});
    Count(other, {10});
    EXPECT_EQ(hcen_forget(code, 10, last), HCEN_OK);
    EXPECT_EQ(hcen_forget(code, 10, 9), HCEN_ERROR_ARGUMENT);
    map.names = {{9, "changed"}, {10, "loaded"}};
    Count(heap, {9, 10});
    Count(other, {10});

    Profile profile = run.Finish();
    EXPECT_EQ(profile.frames.at(2).rows,
              (Rows{{"code:9", {8, 1}}, {"code:10#1", {8, 1}}}));
    EXPECT_EQ(profile.frames.at(3).rows, (Rows{{"data:10", {8, 1}}}));
    EXPECT_EQ(profile.identities["code:9"].fields["name"], "kept");
    EXPECT_EQ(profile.identities["code:10"].fields["name"], "unloaded");
    EXPECT_EQ(profile.identities["code:10#1"].fields["name"], "loaded");
  }
}

TEST(Provenance, OnlyAddressesBeginWith0xAndNoTwoIdsAreAlike) {
  Recording run;
  hcen_domain_config tables = {sizeof tables, "tables", nullptr,
                               nullptr,       true,     16};
  hcen_domain_config code = {sizeof code, "code", nullptr, nullptr, true, 0};
  Count(run.Series("a", {{"k", hcen_declare_domain(run.recorder, &tables)}}),
        {0x40a0e0});
  Count(run.Series("b", {{"k", hcen_declare_domain(run.recorder, &code)}}),
        {0x40a0d0});
  Count(run.Series("c", {{"k", run.Domain("0x")}}), {1});
  Profile profile = run.Finish();
  EXPECT_EQ(profile.frames.at(0).rows.begin()->first, "0x40a0d0");
  EXPECT_EQ(profile.frames.at(1).rows.begin()->first, "0x40a0d0@code");
  EXPECT_EQ(profile.frames.at(2).rows.begin()->first, "Domain2:1");
}

std::string Trees(size_t count) {
  std::string text;
  while (count--) text += "木";
  return text;
}

TEST(Provenance, TextAndFieldsPastTheLimitsAreCut) {
  hcen_config config = {};
  config.describe = [](void *, uint64_t, hcen_provenance *out) {
    EXPECT_EQ(hcen_provenance_set(out, "name", ("a" + Trees(30000)).c_str()),
              HCEN_ERROR_LIMIT);
    for (int i = 1; i <= HCEN_MAX_FIELDS; i++) {
      EXPECT_EQ(hcen_provenance_set(out, std::to_string(i).c_str(), "x"),
                i < HCEN_MAX_FIELDS ? HCEN_OK : HCEN_ERROR_LIMIT);
    }
    return HCEN_FOUND;
  };
  Recording run(config);
  hcen_census *census = hcen_begin_heap(run.recorder);
  hcen_add(census, 1, 8);
  hcen_end(census);
  EXPECT_EQ(hcen_marker(run.recorder, std::string(70000, 'm').c_str()),
            HCEN_ERROR_LIMIT);
  Profile profile = run.Finish();
  EXPECT_EQ(profile.identities["object:1"].fields.size(), HCEN_MAX_FIELDS);
  EXPECT_EQ(profile.identities["object:1"].fields["name"],
            "a" + Trees((HCEN_MAX_TEXT - 1) / 3));
  EXPECT_EQ(profile.markers.at(0).second.size(), HCEN_MAX_TEXT);
}

TEST(Provenance, ForgettingAgainAndAgainStaysUnderTheCap) {
  CheckedAllocator allocator;
  hcen_config config = {};
  config.allocator = allocator.Get();
  config.memory_limit = 1 << 20;
  Recording run(config);
  hcen_domain *code = run.Domain("code");
  hcen_series *heap = run.Series("heap", {{"k", code}});
  Values identities(1000);
  for (size_t i = 0; i < identities.size(); i++) identities[i] = i;
  for (int frame = 0; frame < 100; frame++) {
    Count(heap, identities);
    hcen_forget(code, 0, UINT64_MAX);
  }
  EXPECT_LT(allocator.peak_bytes, config.memory_limit);
  EXPECT_EQ(run.Finish().frames.back().Total(), 8000U);
}

}  // namespace
}  // namespace support
