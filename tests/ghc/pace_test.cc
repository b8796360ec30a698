// The GHC adapter's budget, driven by a simulated program and clock.
#include "adapters/ghc/attach/pace.h"

#include <gtest/gtest.h>

#include <functional>

namespace {

constexpr uint64_t kMillisecond = 1000000;
constexpr uint64_t kSecond = 1000 * kMillisecond;
constexpr uint64_t kMegabyte = 1 << 20;

// Gives the live bytes after so much of the program's own time.
using Heap = std::function<uint64_t(uint64_t)>;

Heap Steady(uint64_t bytes) {
  return [bytes](uint64_t) { return bytes; };
}

Heap Growing(uint64_t bytes_per_millisecond) {
  return [=](uint64_t time) {
    return kMegabyte + time / kMillisecond * bytes_per_millisecond;
  };
}

// A collection takes a nanosecond a byte, a walk a fifth of that and a trace
// twice that. The runtime collects by itself when the heap has doubled.
class Simulation {
 public:
  explicit Simulation(hcen_options options)
      : holders_(options.holders != 0), pace_(hcen_ghc_pace_start(&options)) {}

  void Run(const Heap &heap, uint64_t duration, uint64_t step = kMillisecond) {
    for (uint64_t end = worked_ + duration; worked_ < end; worked_ += step) {
      now_ += step;
      uint64_t live = heap(worked_);
      hcen_ghc_pace_note_minor(&pace_, live);
      if (live >= 2 * last_live_) {
        Collect(live, /*forced=*/false);
      } else if (hcen_ghc_pace_wait(&pace_, now_) == 0) {
        Collect(live, /*forced=*/true);
      }
    }
  }

  void Collect(uint64_t live, bool forced) {
    now_ += live;
    last_live_ = live;
    bool counts = forced || hcen_ghc_pace_allows_census(&pace_, now_);
    hcen_ghc_pace_note_major(&pace_, live, live);
    if (!counts) return;
    bool traced = holders_ && hcen_ghc_pace_allows_trace(&pace_, now_);
    uint64_t walk = live / 5;
    uint64_t trace = traced ? 2 * live : 0;
    uint64_t census = walk + (forced ? live : 0);
    now_ += walk + trace;
    hcen_ghc_pace_note_walk(&pace_, walk);
    hcen_ghc_pace_charge(&pace_, now_, census, trace);
    cost_ += census + trace;
    censuses++;
    if (traced) last_trace = now_;
  }

  double Overhead() const {
    return static_cast<double>(cost_) / static_cast<double>(now_ - cost_);
  }
  uint64_t now() const { return now_; }

  int censuses = 0;
  uint64_t last_trace = 0;

 private:
  bool holders_;
  hcen_ghc_pace pace_;
  uint64_t now_ = 0, worked_ = 0, cost_ = 0, last_live_ = 0;
};

TEST(Pace, SpendsMostOfTheDefaultBudgetAndNoMore) {
  for (const Heap &heap :
       {Steady(20 * kMegabyte), Steady(400 * kMegabyte), Growing(10000)}) {
    Simulation run({});
    run.Run(heap, 60 * kSecond);
    EXPECT_LE(run.Overhead(), 0.10);
    EXPECT_GE(run.Overhead(), 0.05);
  }
}

TEST(Pace, KeepsToTheBudgetAtEveryMoment) {
  Simulation run({});
  run.Run(Growing(100000), kSecond);
  for (int tenth = 0; tenth < 300; tenth++) {
    run.Run(Growing(100000), kSecond / 10);
    ASSERT_LE(run.Overhead(), 0.10) << "at " << run.now();
  }
}

TEST(Pace, TracesCountInTheBudgetAndGoOnToTheEnd) {
  Simulation run({.holders = 1});
  run.Run(Steady(50 * kMegabyte), 60 * kSecond);
  EXPECT_LE(run.Overhead(), 0.10);
  EXPECT_GE(run.last_trace, run.now() * 9 / 10);
}

TEST(Pace, HoldersAddHalfASecondAtMostUnlessABudgetIsGiven) {
  Simulation by_default({.holders = 1});
  by_default.Run(Growing(10000), 1500 * kMillisecond);
  EXPECT_GE(by_default.censuses, 30);
  EXPECT_LE(by_default.now(), (1500 + 150 + 500) * kMillisecond);

  Simulation strict({.budget_ppm = 100000, .holders = 1});
  strict.Run(Growing(10000), 1500 * kMillisecond);
  EXPECT_LE(strict.Overhead(), 0.10);
}

TEST(Pace, GivesAShortRunEnoughFrames) {
  Simulation run({});
  run.Run(Steady(kMegabyte), 1500 * kMillisecond);
  EXPECT_GE(run.censuses, 40);
}

TEST(Pace, GivesAWeekOnlyThousandsOfFrames) {
  Simulation run({});
  run.Run(Steady(kMegabyte), kSecond * 7 * 24 * 3600, kSecond);
  EXPECT_GE(run.censuses, 2000);
  EXPECT_LE(run.censuses, 10000);
}

TEST(Pace, AnIntervalAloneHasNoBudget) {
  Simulation run({.interval_ns = 10 * kMillisecond});
  run.Run(Steady(400 * kMegabyte), kSecond);
  EXPECT_EQ(run.censuses, 100);
  run.Collect(400 * kMegabyte, /*forced=*/false);
  EXPECT_EQ(run.censuses, 101);
}

TEST(Pace, ALongQuietSpellDoesNotPayForALongBurst) {
  Simulation run({.interval_ns = 10 * kMillisecond, .budget_ppm = 100000});
  run.Run(Steady(1000), 3600 * kSecond, kSecond);
  int before = run.censuses;
  run.Run(Steady(400 * kMegabyte), 10 * kSecond);
  EXPECT_LE(run.censuses - before, 5);
}

}  // namespace
