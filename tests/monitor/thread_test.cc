// The monitor's thread, signals and forks, on real clocks.
#include <gtest/gtest.h>

#include <unistd.h>

#include <csignal>
#include <thread>
#include <utility>

#include "tests/monitor/runtime.h"

namespace support {
namespace {

constexpr unsigned kLikeGhc = HCEN_NEEDS_COLLECTION | HCEN_COLLECTS_ON_REQUEST;

TEST(Thread, AsksForSafePointsAndLeavesAtTheEnd) {
  static std::atomic<bool> has_left;
  has_left = false;
  Runtime run;
  run.UseThread();
  run.host.leave_thread = [](void *) { has_left = true; };
  run.Open("interval=2ms");
  EXPECT_TRUE(Eventually([&] {
    if (run.need.exchange(-1) >= 0) hcen_monitor_poll(run.monitor);
    return run.counts >= 5;
  }));
  EXPECT_TRUE(run.Finish().finished);
  EXPECT_TRUE(has_left);
}

TEST(Thread, AsksAgainUntilItIsAnswered) {
  Runtime run;
  run.UseThread();
  run.Open("interval=1ms");
  for (int i = 0; i < 3; i++) {
    EXPECT_TRUE(Eventually([&] { return run.need.exchange(-1) >= 0; }));
  }
  EXPECT_EQ(run.counts, 0);
}

TEST(Thread, RecordsTheProcessOfAProgramThatComesToNoSafePoint) {
  Runtime run;
  run.UseThread();
  run.Open();
  EXPECT_TRUE(
      Eventually([&] { return FramesOf(run.SoFar(), "process").size() >= 2; }));
  EXPECT_EQ(run.counts, 0);
}

TEST(Thread, BringsACollectionAboutAndCountsInsideIt) {
  Runtime run;
  run.UseThread();
  run.host.traits |= kLikeGhc;
  run.host.collect = nullptr;
  hcen_census *open = nullptr;
  run.on_count = [&](const hcen_frames *frames) { return open = frames->heap; };
  run.on_measure = [&](hcen_heap_sizes *) {
    hcen_set_live_bytes(std::exchange(open, nullptr), run.live + 24);
  };
  run.Open("interval=1ms");
  ASSERT_TRUE(Eventually([&] { return run.need == HCEN_NEED_COLLECTION; }));
  EXPECT_EQ(hcen_monitor_need(run.monitor), HCEN_NEED_COLLECTION);
  run.Poll();
  const hcen_collection minor = {sizeof minor};
  hcen_monitor_collected(run.monitor, &minor);
  EXPECT_FALSE(hcen_monitor_census(run.monitor));
  EXPECT_EQ(run.counts, 0);

  run.Collect(/*forced=*/true, /*settles=*/true);
  EXPECT_TRUE(hcen_monitor_has_counted(run.monitor));
  EXPECT_EQ(FramesOf(run.Finish(), "heap").at(0).rows,
            (Rows{{"object:1", {run.live, 1}}, {"unattributed", {24, 0}}}));
  EXPECT_EQ(run.counts, 1);
}

TEST(Budget, PaysForTheCollectionsThatWereRequested) {
  for (bool settles : {false, true}) {
    Runtime run;
    run.host.traits |= kLikeGhc;
    run.host.collect = nullptr;
    run.live = 20 * kMegabyte;
    run.Open("budget=10%,holders=on");
    while (run.worked < 20 * kSecond) {
      run.Work();
      if (hcen_monitor_need(run.monitor) == HCEN_NEED_COLLECTION) {
        run.Collect(/*forced=*/true, settles);
      }
    }
    EXPECT_LE(run.Overhead(), 0.10);
    EXPECT_GE(run.Overhead(), 0.05);
    EXPECT_EQ(run.counts, run.collections);
  }
}

TEST(Thread, ManyMayCallOneMonitor) {
  Runtime run;
  run.UseThread();
  run.Open("interval=1ms,holders=on");
  std::atomic<int> recorded{0};
  std::vector<std::thread> threads(4);
  for (std::thread &thread : threads) {
    thread = std::thread([&] {
      for (int i = 0; i < 200; i++) {
        run.Poll();
        recorded += hcen_monitor_census(run.monitor);
        hcen_monitor_marker(run.monitor, "step");
      }
    });
  }
  for (std::thread &thread : threads) thread.join();
  Profile profile = run.Finish();
  EXPECT_TRUE(profile.damage.empty());
  EXPECT_EQ(profile.markers.size(), 800U);
  EXPECT_EQ(TotalsOf(profile, "heap"), Values(run.counts, run.live));
  EXPECT_GT(run.counts, recorded);
}

// ---- Signals ----

TEST(Signal, TakesACensusWithHoldersAlsoWhenPeriodicIsOff) {
  Runtime run;
  run.Open("signal=USR1,periodic=off,budget=1%");
  run.live = 900 * kMegabyte;
  run.Poll();
  raise(SIGUSR1);
  EXPECT_TRUE(hcen_monitor_is_asked(run.monitor));
  run.Poll();
  EXPECT_EQ(TotalsOf(run.SoFar(), "holders"), Values{run.live});
}

TEST(Signal, WakesTheThreadOfAnIdleProgram) {
  Runtime run;
  run.UseThread();
  run.Open("signal=USR2,periodic=off");
  usleep(20000);
  EXPECT_EQ(run.need, -1);
  raise(SIGUSR2);
  EXPECT_TRUE(Eventually([&] { return run.need == HCEN_NEED_COLLECTION; }));
}

TEST(Signal, ReachesEveryMonitorAndTheProgramsOwnHandlerWhichIsPutBack) {
  static volatile sig_atomic_t calls;
  calls = 0;
  auto handler = +[](int) { calls = calls + 1; };
  signal(SIGHUP, handler);
  {
    Runtime first, second;
    for (Runtime *run : {&first, &second}) run->Open("signal=HUP,periodic=off");
    raise(SIGHUP);
    for (Runtime *run : {&first, &second}) {
      EXPECT_EQ(TotalsOf(run->Finish(), "heap").size(), 1U);
    }
  }
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(signal(SIGHUP, SIG_DFL), handler);
}

TEST(Signal, IsNotTouchedUnasked) {
  Runtime run;
  run.Open();
  for (int number : {SIGUSR1, SIGUSR2, SIGHUP, SIGCHLD, SIGPROF, SIGALRM}) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    EXPECT_TRUE(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
  }
}

// ---- Forks ----

std::string FileOf(const Runtime &run, pid_t child) {
  return run.folder + "run." + std::to_string(child) + ".census";
}

TEST(Fork, AChildGetsItsOwnProfileAndThread) {
  Runtime run;
  run.UseThread();
  run.Open("interval=1ms");
  hcen_monitor_census(run.monitor);
  pid_t child = 0;
  EXPECT_EQ(InChild(
                [&] {
                  run.live = 5;
                  // As a sampler would, before the monitor has been called.
                  hcen_flush(hcen_monitor_recorder(run.monitor));
                  run.Poll();
                  run.need = -1;
                  exit(Eventually([&] { return run.need >= 0; }) &&
                               hcen_monitor_stop(run.monitor) == HCEN_OK
                           ? 0
                           : 1);
                  return false;
                },
                &child),
            0);
  Profile parents = run.Finish(), childs = ReadFile(FileOf(run, child));
  EXPECT_EQ(TotalsOf(parents, "heap"), Values(2, run.live));
  EXPECT_EQ(TotalsOf(childs, "heap").at(0), 5U);
  EXPECT_TRUE(childs.finished);
  EXPECT_EQ(childs.identities["object:1"].fields["name"], "1");
  EXPECT_EQ(childs.notes["pid"], std::to_string(child));
  EXPECT_EQ(childs.notes["run"], parents.notes["run"]);
  EXPECT_NE(childs.notes["profile"], parents.notes["profile"]);
}

TEST(Fork, AChildThatNeverCallsLeavesNoFileAndSparesTheParents) {
  Runtime run;
  run.Open();
  pid_t child = 0;
  EXPECT_EQ(InChild([]() -> bool { exit(0); }, &child), 0);
  EXPECT_NE(access(FileOf(run, child).c_str(), F_OK), 0);
  EXPECT_FALSE(run.SoFar().finished);
}

TEST(Fork, IsSafeWhileAnotherThreadCounts) {
  Runtime run;
  run.UseRealClocks();
  run.Open("holders=on");
  std::atomic<bool> done{false};
  std::thread counter([&] {
    while (!done) {
      hcen_monitor_census(run.monitor);
      usleep(50);
    }
  });
  for (int i = 0; i < 10; i++) {
    pid_t child = 0;
    EXPECT_EQ(InChild([&] { return hcen_monitor_census(run.monitor); }, &child),
              0);
    EXPECT_EQ(TotalsOf(ReadFile(FileOf(run, child)), "holders"),
              Values{run.live});
  }
  done = true;
  counter.join();
}

TEST(Fork, AChildSamplesOnButHasNoneOfItsParentsSamples) {
  static std::atomic<int> ticks;
  hcen_sampler_config config = {sizeof config};
  config.request = [](void *) { ticks++; };
  Runtime run;
  run.UseRealClocks();
  run.host.sampler = &config;
  run.Open("sample=1ms,clock=wall,depth=9,periodic=off");
  hcen_sampler *sampler = hcen_monitor_sampler(run.monitor);
  auto sample = [&](uint64_t address, uint64_t weight) {
    ticks = 0;
    hcen_sample_add(sampler, &address, 1, weight);
    return Eventually([] { return ticks > 0; });
  };
  ASSERT_TRUE(sample(1, 100));
  pid_t child = 0;
  EXPECT_EQ(InChild(
                [&] {
                  run.Poll();
                  return sample(2, 7) &&
                         hcen_monitor_stop(run.monitor) == HCEN_OK;
                },
                &child),
            0);
  EXPECT_EQ(TotalsOf(run.Finish(), "stacks"), Values{100});
  EXPECT_EQ(TotalsOf(ReadFile(FileOf(run, child)), "stacks"), Values{7});
}

}  // namespace
}  // namespace support
