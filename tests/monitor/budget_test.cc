// When censuses are taken, and what they cost, on simulated clocks.
#include <gtest/gtest.h>

#include <sys/stat.h>

#include <algorithm>

#include "tests/monitor/runtime.h"

namespace support {
namespace {

// The allowance that pays for the first census, whatever the budget.
constexpr double kFirstCensus = 10 * kMillisecond;

// The runtime collects by itself when its heap has doubled.
void Grow(
    Runtime &run, uint64_t bytes_a_step, uint64_t duration,
    const std::function<void()> &after_each_step = [] {}) {
  uint64_t last_live = run.live;
  for (uint64_t end = run.worked + duration; run.worked < end;) {
    run.live += bytes_a_step;
    if (run.live >= 2 * last_live) {
      last_live = run.live;
      run.Collect();
    }
    run.Work();
    after_each_step();
  }
}

TEST(Budget, MostOfTheDefaultIsSpentAndNoMore) {
  for (const char *options : {"", "holders=on"}) {
    for (uint64_t megabytes : {20, 400}) {
      Runtime run;
      run.live = megabytes * kMegabyte;
      run.Open(options);
      run.WorkFor(120 * kSecond, 10 * kMillisecond);
      EXPECT_LE(run.Overhead(), 0.10) << megabytes << options;
      EXPECT_GE(run.Overhead(), 0.045) << megabytes << options;
    }
  }
}

TEST(Budget, HoldsAtEveryMomentWithTracesAndGrowth) {
  for (int percent : {1, 10, 100}) {
    for (uint64_t growth : {0, 1000, 30000, 300000}) {
      Runtime run;
      run.Open("holders=on,budget=" + std::to_string(percent) + "%");
      double worst = 0;
      Grow(run, growth, 10 * kSecond, [&] {
        worst =
            std::max(worst, run.Overhead() -
                                kFirstCensus / static_cast<double>(run.worked));
      });
      EXPECT_LE(worst, percent / 100.0) << percent << "% at " << growth;
    }
  }
}

TEST(Budget, UnderRunABusyProgramTakesAtMostTwiceAsLong) {
  for (uint64_t load : {1, 8}) {
    Runtime run;
    run.load = load;
    run.Open("holders=on,budget=100%,run=1");
    Grow(run, 30000, 5 * kSecond);
    EXPECT_LE(run.Overhead(), 1.0) << load;
  }
}

TEST(Budget, PaysForDescribingAndWriting) {
  Runtime run;
  run.on_count = [&](const hcen_frames *frames) {
    hcen_add(frames->heap, 100 + run.counts, 8);
    return true;
  };
  run.on_describe = [&](uint64_t, hcen_provenance *) {
    run.Spend(20 * kMillisecond);
  };
  run.Open("budget=10%");
  run.WorkFor(20 * kSecond);
  EXPECT_LE(run.Overhead(), 0.10);
  EXPECT_GE(run.counts, 20);
}

TEST(Budget, PaysForWhatTheAdapterCharges) {
  Runtime run;
  run.live = 10 * kMegabyte;
  run.Open("budget=10%");
  while (run.worked < 20 * kSecond) {
    run.Spend(kMillisecond / 20);
    hcen_monitor_charge(run.monitor, kMillisecond / 20);
    run.Work();
  }
  EXPECT_LE(run.Overhead(), 0.10);
  EXPECT_GE(run.counts, 5);
}

TEST(Budget, IsOfCpuTimeSoWaitingEarnsNothing) {
  Runtime run;
  run.live = 10 * kMegabyte;
  run.Open("budget=10%");
  for (int i = 0; i < 10000; i++) {
    run.now += 99 * kMillisecond;
    run.Work();
  }
  EXPECT_LE(run.Overhead(), 0.10);
}

TEST(Budget, ByDefaultASleepingProgramIsStillCounted) {
  Runtime run;
  run.Open();
  for (; run.now < 100 * kSecond; run.now += 10 * kMillisecond) run.Poll();
  EXPECT_GE(run.counts, 100);
  EXPECT_LE(run.cpu, kSecond);
}

TEST(Budget, UnderRunAProgramThatMostlyWaitsGetsFramesForAVerdict) {
  Runtime run;
  run.live = 3 * kMegabyte;
  run.Open("holders=on,budget=100%,run=1");
  for (; run.now < 2 * kSecond; run.now += 19 * kMillisecond) run.Work();
  EXPECT_GE(run.counts, 30);
  EXPECT_GE(run.traces, 15);
}

TEST(Budget, ALongQuietSpellDoesNotPayForALongBurst) {
  Runtime run;
  run.live = 1000;
  run.Open("interval=10ms,budget=10%");
  run.WorkFor(3600 * kSecond, kSecond);
  int before = run.counts;
  run.live = 400 * kMegabyte;
  run.WorkFor(10 * kSecond);
  EXPECT_LE(run.counts - before, 6);
}

TEST(Budget, AnIntervalAloneHasNone) {
  Runtime run;
  run.live = 400 * kMegabyte;
  run.Open("interval=10ms");
  run.Poll();
  int before = run.counts;
  run.WorkFor(kSecond);
  EXPECT_EQ(run.counts - before, 100);
}

TEST(Budget, ACallIsOutsideIt) {
  Runtime asked, plain;
  for (Runtime *run : {&asked, &plain}) {
    run->live = 20 * kMegabyte;
    run->Open("budget=10%");
  }
  for (int i = 0; i < 50; i++) EXPECT_TRUE(hcen_monitor_census(asked.monitor));
  for (Runtime *run : {&asked, &plain}) run->WorkFor(10 * kSecond);
  EXPECT_NEAR(asked.counts - 50, plain.counts, 2);
}

TEST(Pacing, AShortRunWithHoldersGetsFramesForHalfASecondAtMost) {
  Runtime run;
  run.Open("holders=on");
  Grow(run, 10000, 1500 * kMillisecond);
  EXPECT_GE(run.counts, 30);
  EXPECT_LE(run.now, (1500 + 150 + 500 + 110) * kMillisecond);
}

TEST(Pacing, TracesGoOnToTheEnd) {
  Runtime run;
  run.live = 50 * kMegabyte;
  run.Open("holders=on");
  run.WorkFor(60 * kSecond);
  EXPECT_GE(FramesOf(run.SoFar(), "holders").back().time_ns, run.now * 9 / 10);
}

TEST(Pacing, CensusesStayFrequentAfterASlowFirstTrace) {
  Runtime run;
  run.on_count = [&](const hcen_frames *frames) {
    if (frames->holders && run.traces == 1) run.Spend(632 * kMillisecond);
    return true;
  };
  run.Open("holders=on,budget=100%");
  Grow(run, 5000, kSecond);
  EXPECT_GE(run.counts, 20);
  Grow(run, 5000, 5 * kSecond);
  EXPECT_GE(run.traces, 2);
}

TEST(Pacing, ASpikeBetweenTwoIntervalsIsCounted) {
  for (const char *options : {"", "interval=1h", "budget=100%,run=1"}) {
    Runtime run;
    run.live = 10 * kMegabyte;
    run.Open(options);
    run.WorkFor(2 * kSecond);
    run.live = 600 * kMegabyte;
    run.Work(1000);
    run.live = 10 * kMegabyte;
    run.WorkFor(kSecond);
    Values totals = TotalsOf(run.Finish(), "heap");
    EXPECT_EQ(*std::max_element(totals.begin(), totals.end()), 600 * kMegabyte);
  }
}

TEST(Pacing, APeakThatCannotBeCountedStillShowsInGc) {
  Runtime run;
  run.Open("budget=1%");
  run.WorkFor(kSecond);
  run.live = 900 * kMegabyte;
  run.Collect();
  run.live = kMegabyte;
  Profile profile = run.Finish();
  Values heap = TotalsOf(profile, "heap"), gc = TotalsOf(profile, "gc");
  EXPECT_EQ(*std::max_element(heap.begin(), heap.end()), kMegabyte);
  EXPECT_EQ(*std::max_element(gc.begin(), gc.end()), 900 * kMegabyte);
}

TEST(Pacing, AShortRunHasATraceNearItsPeakWhereverThatFalls) {
  for (uint64_t milliseconds = 100; milliseconds <= 1000; milliseconds += 50) {
    Runtime run;
    run.Open("holders=on,budget=100%");
    Grow(run, 50000, milliseconds * kMillisecond);
    Values traced = TotalsOf(run.SoFar(), "holders");
    ASSERT_FALSE(traced.empty());
    EXPECT_GE(traced.back(), run.live * 6 / 10) << milliseconds;
  }
}

TEST(Pacing, AHeapThatEmptiesSoonAfterItsPeakIsSeenToFall) {
  for (uint64_t milliseconds = 200; milliseconds <= 1000; milliseconds += 50) {
    Runtime run;
    run.Open("holders=on,budget=100%,run=1");
    Grow(run, 200000, milliseconds * kMillisecond);
    run.garbage = run.live - kMegabyte;
    run.live = kMegabyte;
    run.WorkFor(run.worked / 2);
    EXPECT_EQ(TotalsOf(run.SoFar(), "heap").back(), kMegabyte) << milliseconds;
  }
}

TEST(Pacing, GarbageAloneSoonStopsMakingACensusDue) {
  Runtime run;
  run.live = 10 * kMegabyte;
  run.Open("interval=1h");
  for (int i = 0; i < 10000; i++) {
    run.garbage += kMegabyte / 10;
    if (run.garbage > run.live) run.garbage = 0;
    run.Work();
  }
  EXPECT_LE(run.counts, 5);
}

TEST(Pacing, ACollectionThatHappensAnywaySparesAForcedOne) {
  Runtime run;
  run.Open();
  for (int i = 0; i < 100; i++) {
    run.WorkFor(8 * kMillisecond);
    run.Collect();
  }
  EXPECT_GE(run.counts, 30);
  EXPECT_LE(run.collections, 105);
}

TEST(Pacing, ForceOffNeverCollects) {
  for (unsigned trait : {0U, unsigned{HCEN_NEEDS_COLLECTION}}) {
    Runtime run;
    run.host.traits |= trait;
    run.Open("force=off");
    run.WorkFor(kSecond);
    EXPECT_EQ(hcen_monitor_census(run.monitor), !trait);
    EXPECT_EQ(run.counts == 0, trait != 0);
    run.Collect();
    run.Finish();
    EXPECT_GT(run.counts, 0);
    EXPECT_EQ(run.collections, 1);
  }
}

TEST(Pacing, PeriodicOffRecordsOnlyWhatIsAskedFor) {
  Runtime run;
  run.Open("periodic=off");
  Grow(run, 10000, kSecond);
  hcen_monitor_ask(run.monitor);
  EXPECT_TRUE(hcen_monitor_is_asked(run.monitor));
  run.Poll();
  EXPECT_FALSE(hcen_monitor_is_asked(run.monitor));
  Profile profile = run.Finish();
  EXPECT_EQ(TotalsOf(profile, "heap"), Values{run.live});
  EXPECT_EQ(profile.frames.size(), 3U);  // With "gc" and "process".
}

TEST(Pacing, AMonthOfLargeFramesTakesUnder100MB) {
  Runtime run;
  run.on_count = [](const hcen_frames *frames) {
    for (uint64_t identity = 10; identity < 5000; identity++) {
      hcen_add(frames->heap, identity, identity << 20);
    }
    return true;
  };
  uint64_t last_census = 0;
  run.on_collect = [&] { last_census = run.now; };
  run.Open();
  while (run.now < kSecond * 3600 * 24 * 31) {
    run.Work(kMillisecond + run.now / 500);
  }
  struct stat file = {};
  stat(run.path.c_str(), &file);
  EXPECT_LT(file.st_size, 100000000);
  EXPECT_GE(run.counts, 500);
  EXPECT_GE(last_census, run.now / 100 * 95);
}

}  // namespace
}  // namespace support
