// Every way in, against a std::map. A failure prints the seed that replays it.
#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <thread>

#include "tests/support/recording.h"

namespace support {
namespace {

using Random = std::mt19937_64;

struct Model {
  void Add(uint64_t identity, uint64_t bytes) {
    Values &row =
        rows.try_emplace("object:" + std::to_string(identity), 2).first->second;
    row[0] += bytes;
    row[1]++;
  }

  Rows rows;
};

// Small numbers, aligned addresses, high bits, or anything.
Values MakeIdentities(Random &random) {
  Values identities(size_t{1} << random() % 12);
  uint64_t style = random() % 4;
  for (uint64_t i = 0; i < identities.size(); i++) {
    const uint64_t styles[] = {i, 0x400000 + i * 4096, i << 52, random()};
    identities[i] = styles[style];
  }
  return identities;
}

// Skewed, so that busy identities evict quiet ones from their slots.
uint64_t Pick(Random &random, const Values &identities) {
  return identities[identities.size() - 1 -
                    random() % (1 + random() % identities.size())];
}

bool SizeVaries(uint64_t identity) { return identity % 7 == 3; }
bool IsPadding(uint64_t identity) { return identity % 11 == 5; }
size_t FixedWords(uint64_t identity) { return 1 + identity % 5; }

size_t SizeOf(void *, const void *object, uint64_t identity, unsigned *traits) {
  *traits = (SizeVaries(identity) ? HCEN_SIZE_VARIES : 0) |
            (IsPadding(identity) ? HCEN_NOT_COUNTED : 0);
  size_t words = SizeVaries(identity)
                     ? static_cast<const uintptr_t *>(object)[1]
                     : FixedWords(identity);
  return words * sizeof(uintptr_t);
}

void AddBlocks(Random &random, const Values &identities, hcen_census *census,
               Model *model) {
  std::vector<std::vector<uintptr_t>> heap(random() % 12);
  std::vector<hcen_block> blocks;
  for (auto &block : heap) {
    for (size_t left = random() % 3 ? random() % 200 : random() % 3; left > 0;
         left--) {
      auto identity = static_cast<uintptr_t>(Pick(random, identities));
      size_t words =
          SizeVaries(identity) ? 2 + random() % 9 : FixedWords(identity);
      block.push_back(identity);
      block.insert(block.end(), words - 1, words);
      if (!IsPadding(identity)) model->Add(identity, words * sizeof(uintptr_t));
    }
    block.shrink_to_fit();  // So that a sanitizer sees any read past the end.
    blocks.push_back({block.data(), block.data() + block.size()});
  }
  hcen_layout layout = {sizeof layout, 0, 0, SizeOf};
  hcen_add_blocks(census, &layout, blocks.data(), blocks.size());
}

void AddSomehow(Random &random, const Values &identities, hcen_census *census,
                Model *model) {
  uint64_t way = random() % 3;
  if (way == 0) return AddBlocks(random, identities, census, model);
  std::vector<hcen_object> objects(random() % 1500);
  for (hcen_object &object : objects) {
    object = {Pick(random, identities), random() % 4096};
    model->Add(object.identity, object.bytes);
    if (way == 1) hcen_add(census, object.identity, object.bytes);
  }
  if (way == 2) hcen_add_batch(census, objects.data(), objects.size());
}

std::vector<Frame> RecordRandomly(uint64_t seed, Recording *run) {
  Random random(seed);
  Values identities = MakeIdentities(random);
  std::vector<Frame> expected;
  for (size_t left = 1 + random() % 4; left > 0; left--) {
    run->now += random() % 1000;
    std::vector<hcen_census *> counters = {hcen_begin_heap(run->recorder)};
    while (random() % 2) counters.push_back(hcen_split(counters.back()));
    Model model;
    for (int step = 0; step < 5; step++) {
      AddSomehow(random, identities, counters[random() % counters.size()],
                 &model);
    }
    EXPECT_EQ(hcen_end(counters[0]), HCEN_OK);
    if (random() % 2) hcen_flush(run->recorder);
    expected.push_back({"heap", run->now, 0, 0, model.rows});
  }
  return expected;
}

TEST(Counting, AgreesWithAMap) {
  for (uint64_t seed = 0; seed < 100; seed++) {
    Recording run;
    std::vector<Frame> expected = RecordRandomly(seed, &run);
    ASSERT_TRUE(run.Finish().frames == expected) << "seed " << seed;
  }
}

TEST(Counting, UnderAnyCapTotalsAreExactAndNoBucketIsTooLarge) {
  for (uint64_t seed = 0; seed < 60; seed++) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    hcen_config config = {};
    config.memory_limit = size_t{1} << seed % 20;
    Recording run(config);
    std::vector<Frame> expected = RecordRandomly(seed, &run);
    std::vector<Frame> frames = run.Finish().frames;
    ASSERT_EQ(frames.size(), expected.size());
    for (size_t i = 0; i < frames.size(); i++) {
      ASSERT_EQ(frames[i].Total(0), expected[i].Total(0));
      ASSERT_EQ(frames[i].Total(1), expected[i].Total(1));
      ASSERT_EQ(frames[i].flags == HCEN_FRAME_OVERFLOWED,
                frames[i].rows.erase("overflow") == 1);
      for (const auto &[id, values] : frames[i].rows)
        ASSERT_LE(values[0], expected[i].rows.at(id)[0]);
    }
  }
}

TEST(Counting, LargeTablesAgreeWhicheverBitsDiffer) {
  for (uint64_t stride :
       {uint64_t{1}, uint64_t{1} << 48, uint64_t{0x9f3a1c5577}}) {
    Random random(stride);
    Model model;
    std::vector<hcen_object> objects(60000);
    for (hcen_object &object : objects) {
      object = {(1 + random() % 20000) * stride, random() % 100};
      model.Add(object.identity, object.bytes);
    }
    // Zero comes when the table is large, and its slots may well be empty.
    objects.insert(objects.end(), 100, {0, 8});
    for (int i = 0; i < 100; i++) model.Add(0, 8);
    Recording run;
    hcen_census *census = hcen_begin_heap(run.recorder);
    hcen_add_batch(census, objects.data(), objects.size());
    hcen_end(census);
    EXPECT_TRUE(run.Finish().frames.at(0).rows == model.rows) << stride;
  }
}

TEST(Counting, ThreadsCountAtOnceWithoutLocks) {
  Recording run;
  hcen_census *census = hcen_begin_heap(run.recorder);
  std::vector<Model> models(4);
  std::vector<std::thread> threads;
  for (size_t i = 0; i < models.size(); i++) {
    threads.emplace_back([i, &models, counter = hcen_split(census)] {
      Random random(i);
      Values identities(3000);
      std::iota(identities.begin(), identities.end(), 0);
      for (int step = 0; step < 30; step++)
        AddSomehow(random, identities, counter, &models[i]);
    });
  }
  for (std::thread &thread : threads) thread.join();
  hcen_end(census);
  Rows expected;
  for (const Model &model : models) {
    for (const auto &[id, values] : model.rows) {
      Values &sum = expected.try_emplace(id, 2).first->second;
      sum = {sum[0] + values[0], sum[1] + values[1]};
    }
  }
  EXPECT_TRUE(run.Finish().frames.at(0).rows == expected);
}

TEST(Paths, AgreeWithAMapOfListsAcrossSegments) {
  for (uint64_t seed = 0; seed < 5; seed++) {
    Random random(seed);
    Recording run;
    hcen_domain *code = run.Domain("c");
    hcen_series *series = run.Series("s", {{"stack", nullptr}, {"leaf", code}},
                                     {{"n", "count", HCEN_DELTA}});
    std::vector<Frame> expected(300, {"s"});
    for (Frame &frame : expected) {
      hcen_census *census = hcen_begin(series);
      hcen_census *counters[] = {census, hcen_split(census)};
      for (int sample = 0; sample < 40; sample++) {
        Values stack(random() % 5);
        std::string key = "[";
        for (uint64_t &address : stack) {
          address = random() % 4;
          key += (key.size() > 1 ? " c:" : "c:") + std::to_string(address);
        }
        uint64_t keys[] = {
            hcen_path_extend(code, {}, stack.data(), stack.size()).key,
            random() % 2};
        uint64_t count = random() % 1000;
        hcen_add_row(counters[random() % 2], keys, &count);
        frame.rows.try_emplace(key + "]/c:" + std::to_string(keys[1]), 1)
            .first->second[0] += count;
      }
      hcen_end(census);
    }
    ASSERT_TRUE(run.Finish().frames == expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace support
