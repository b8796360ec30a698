// The timer's thread. Load can only delay ticks, so these tests wait for what
// must happen and put upper bounds on counts, never lower ones on speed.
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "tests/sampler/host.h"

namespace sampler_test {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr uint64_t kMillisecond = 1000000;

void Serve(Host &host, int samples) {
  for (int i = 0; i < samples; i++) {
    while (!host.requested) continue;
    host.Sample({1});
  }
}

uint64_t NanosecondsSince(Clock::time_point start) {
  return static_cast<uint64_t>((Clock::now() - start) / 1ns);
}

TEST(Timer, RecordsTheRealPeriod) {
  Host host;
  auto start = Clock::now();
  hcen_span *span = host.Begin(kMillisecond, true);
  auto begun = Clock::now();
  Serve(host, 30);
  uint64_t at_least = NanosecondsSince(begun);
  hcen_span_end(span);
  uint64_t at_most = NanosecondsSince(start);

  Recorded recorded = host.Read();
  EXPECT_GE((recorded.period_ns + 1) * recorded.samples, at_least);
  EXPECT_LE(recorded.period_ns * recorded.samples, at_most);
  EXPECT_GT(recorded.period_ns, kMillisecond * 8 / 10);
}

TEST(Timer, FlushesFramesWhileTheSpanIsOpen) {
  Host host;
  host.Begin();
  host.Sample({1});
  std::this_thread::sleep_for(250ms);
  host.Sample({1});
  EXPECT_EQ(host.Read().samples, 2u);
}

TEST(Timer, CountsNoCpuTimeInASleepAndDoesNotShortenIt) {
  Host host;
  host.Begin(20 * kMillisecond);
  EXPECT_EQ(usleep(100000), 0);
  EXPECT_FALSE(host.requested);
}

TEST(Timer, ChargesALateSampleWithEveryTickThatWaitedUnlessDropped) {
  Host host;
  std::atomic<int> ticks{0};
  host.on_request = [&] { ticks++; };
  hcen_span *span = host.Begin(kMillisecond, true);
  while (ticks < 20) usleep(1000);
  host.Sample({1});
  uint64_t first = hcen_span_samples(span);
  EXPECT_GE(first, 20u);

  for (ticks = 0; ticks < 20;) usleep(1000);
  auto start = Clock::now();
  hcen_sampler_drop_ticks(host.sampler);
  host.Sample({1});
  EXPECT_LE(hcen_span_samples(span) - first,
            2 + NanosecondsSince(start) / kMillisecond);
  hcen_span_end(span);
}

TEST(Timer, GivesEachSpanTheShareOfItsInterval) {
  Host host;
  hcen_span *slow = host.Begin(4 * kMillisecond, true);
  hcen_span *fast = host.Begin(kMillisecond);
  Serve(host, 40);
  uint64_t samples = hcen_span_samples(fast);
  EXPECT_EQ(hcen_span_samples(slow), samples / 4);
  hcen_span_end(fast);
  hcen_span_end(slow);
  EXPECT_EQ(host.Read().samples, samples);
}

TEST(Timer, LetsTheProgramRunWhenSamplesOutlastTheInterval) {
  Host host;
  host.describe = [](uint64_t, hcen_call_site *) { usleep(3000); };
  host.Begin(kMillisecond / 10, true);
  Clock::duration rested{};
  for (uint64_t address = 0; address < 30; address++) {
    auto start = Clock::now();
    host.Sample({address});
    host.requested = false;
    while (!host.requested) usleep(50);
    rested += Clock::now() - start - 3ms;
  }
  EXPECT_GT(rested, 30 * 3ms / 2);
}

TEST(Timer, BlocksSignalsInItsOwnThreadOnly) {
  Host host;
  sigset_t timers, ours;
  sigemptyset(&timers);
  host.on_request = [&] { pthread_sigmask(SIG_BLOCK, nullptr, &timers); };
  hcen_span *span = host.Begin(kMillisecond, true);
  Serve(host, 1);
  hcen_span_end(span);
  pthread_sigmask(SIG_BLOCK, nullptr, &ours);
  for (int signal : {SIGINT, SIGTERM, SIGALRM, SIGPROF, SIGCHLD, SIGUSR1}) {
    EXPECT_TRUE(sigismember(&timers, signal)) << signal;
    EXPECT_FALSE(sigismember(&ours, signal)) << signal;
  }
}

// ThreadSanitizer watches this one: every transition, against a busy timer.
TEST(Timer, SurvivesSpansComingAndGoingOnSeveralThreads) {
  auto churn = [] {
    Host host;
    uint64_t samples = 0;
    for (int round = 0; round < 20; round++) {
      hcen_span *every = host.Begin();
      hcen_span *outer = host.Begin(kMillisecond / 5, round % 2);
      Serve(host, 1);
      hcen_span *inner = host.Begin(kMillisecond / 20);
      Serve(host, 2);
      hcen_sampler_drop_ticks(host.sampler);
      hcen_span_end(round % 3 ? inner : outer);
      Serve(host, 1);
      hcen_span_end(round % 3 ? outer : inner);
      samples += hcen_span_samples(every);
      hcen_span_end(every);
    }
    EXPECT_EQ(host.Read().samples, samples);
  };
  std::thread other(churn);
  churn();
  other.join();
}

#ifdef __SANITIZE_THREAD__
constexpr bool kChildMayStartThreads = false;
#else
constexpr bool kChildMayStartThreads = true;
#endif

[[noreturn]] void CarryOnInChild(Host &host, bool restart) {
  alarm(60);
  size_t frames = host.Read().frames;
  host.Sample({2});
  if (restart) {
    host.Begin(kMillisecond, true);
    Serve(host, 2);
  }
  hcen_sampler_close(host.sampler);
  _exit(host.Read().frames == frames ? 0 : 1);
}

TEST(Timer, AForkedChildNeitherHangsNorWritesEvenIfTheTimerHeldItsLock) {
  for (bool restart : {false, kChildMayStartThreads}) {
    Host host;
    std::atomic<bool> in_request{false}, forked{false};
    host.on_request = [&] {
      in_request = true;
      while (!forked) usleep(100);
    };
    hcen_span *span = host.Begin(kMillisecond, true);
    while (!in_request) usleep(100);
    pid_t child = fork();
    forked = true;
    if (child == 0) CarryOnInChild(host, restart);

    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    Serve(host, 2);
    hcen_span_end(span);
    EXPECT_EQ(host.Read().stacks.size(), 1u);
  }
}

}  // namespace
}  // namespace sampler_test
