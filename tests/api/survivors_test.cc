// Sampled allocations that are followed until they die.
#include <random>

#include "tests/support/named_heap.h"

namespace support {
namespace {

const void *Address(uintptr_t number) {
  return reinterpret_cast<const void *>(16 * (number + 1));
}

class Survivors : public testing::TestWithParam<Order> {
 protected:
  ~Survivors() override { hcen_survivors_close(survivors_); }

  void Add(const std::string &site, const void *object,
           uint64_t weight = 1000) {
    hcen_allocation allocation{weight, 100, object};
    hcen_survivors_add(survivors_, heap_.Name(site), &allocation);
  }

  std::map<std::string, uint64_t> BytesBySite() {
    hcen_census *census = hcen_begin_heap(heap_.run.recorder);
    hcen_survivors_record(survivors_, census);
    hcen_end(census);
    hcen_flush(heap_.run.recorder);
    std::map<std::string, uint64_t> bytes;
    for (auto &[key, values] : Rows(SpelledFrames(heap_.run.bytes).back().rows))
      bytes[key.substr(0, key.find(' '))] = values[0];
    return bytes;
  }

  NamedHeap heap_{GetParam()};
  hcen_survivors *survivors_ = hcen_survivors_open(heap_.run.recorder);
};

class Following : public Survivors {};

INSTANTIATE_TEST_SUITE_P(EveryOrder, Survivors, EveryOrder());
INSTANTIATE_TEST_SUITE_P(NoTrace, Following, testing::Values(Order::kOwnWalk));

TEST_P(Survivors, ATraceGivesEachItsChainAndLeavesOutGarbage) {
  Object *kept = heap_.Add({}, 100, "session");
  Add("open", kept);
  Add("scratch", heap_.Add());
  heap_.config.survivors = survivors_;
  heap_.config.shared = true;
  Frame origins = heap_.Record(
      {{"app", heap_.Way({"all", "[*]"}, kept)}, {"alias", kept}})["origins"];
  EXPECT_EQ(origins.rows, (Rows{{"open | app all [*] | session", {1000, 10}}}));
  EXPECT_EQ(origins.flags, HCEN_FRAME_ESTIMATED);
}

TEST_P(Following, AgreesWithAMapThroughFreesMovesAndSweeps) {
  std::mt19937 random(4);
  std::map<const void *, std::string> model;
  for (int step = 0; step < 60000; step++) {
    const void *object = Address(random() % 5000),
               *to = Address(random() % 5000);
    if (step % 3 == 0) {
      Add(model[object] = "s" + std::to_string(random() % 50), object);
    } else if (step % 3 == 1) {
      model.erase(object);
      hcen_survivors_freed(survivors_, object);
    } else {
      auto moved = model.extract(object);
      if (moved) model[to] = moved.mapped();
      hcen_survivors_move(survivors_, object, to);
    }
  }
  auto locate = [](void *, const void *object) -> const void * {
    auto address = reinterpret_cast<uintptr_t>(object);
    return address % 32 ? Address(address / 16) : nullptr;
  };
  hcen_survivors_sweep(survivors_, locate, nullptr);
  std::map<std::string, uint64_t> expected;
  for (auto &[object, site] : model)
    if (locate(nullptr, object)) expected[site] += 1000;
  EXPECT_EQ(BytesBySite(), expected);

  for (auto &[object, site] : model)
    hcen_survivors_freed(survivors_, locate(nullptr, object));
  EXPECT_TRUE(BytesBySite().empty());
  for (uint64_t word : survivors_->bits) ASSERT_EQ(word, 0U);
}

TEST_P(Following, PastItsRoomFewerStandForMoreAndEarlyOnesAreNotFavoured) {
  Add("huge", Address(0), 50000000);
  for (uintptr_t i = 1; i <= 200000; i++)
    Add(i <= 60000 ? "early" : "late", Address(i));
  auto bytes = BytesBySite();
  EXPECT_EQ(bytes["huge"], 50000000U);
  EXPECT_NEAR(bytes["early"], 60e6, 6e6);
  EXPECT_NEAR(bytes["late"], 140e6, 14e6);
}

TEST(SurvivorFilter, PassesAllThatAreFollowedAndFewOthers) {
  Recording run;
  hcen_survivors *survivors = hcen_survivors_open(run.recorder);
  auto object = [](uintptr_t number) {
    return reinterpret_cast<const void *>(0x10000000 + 48 * number);
  };
  constexpr uintptr_t kObjects = 1000000, kEvery = 251;
  for (uintptr_t number = 0; number < kObjects; number += kEvery) {
    hcen_allocation sample{4096, 48, object(number)};
    hcen_survivors_add(survivors, 1, &sample);
  }
  for (uintptr_t number = 0; number < kObjects; number += 2 * kEvery)
    hcen_survivors_freed(survivors, object(number));
  size_t false_hits = 0;
  for (uintptr_t number = 0; number < kObjects; number++) {
    bool passes = hcen_survivors_may_follow(survivors, object(number));
    if (number % (2 * kEvery) == kEvery) {
      ASSERT_TRUE(passes) << number;
    } else {
      false_hits += passes;
    }
  }
  EXPECT_LT(false_hits, kObjects / 100);
  hcen_survivors_close(survivors);
}

}  // namespace
}  // namespace support
