// Sampling by bytes, stacks that the host weighs itself, and further threads.
#include <atomic>
#include <mutex>
#include <random>
#include <thread>

#include "heapcensus/sampler.h"
#include "tests/support/named_heap.h"

namespace support {
namespace {

uint64_t Allocate(hcen_countdown &countdown, size_t bytes) {
  return hcen_countdown_take(&countdown, bytes)
             ? hcen_countdown_restart(&countdown)
             : 0;
}

TEST(Countdown, WeightsAddUpToWithinOnePeriodWhateverTheSizes) {
  std::mt19937_64 random(1);
  for (uint64_t period : {1, 7, 4096, 1 << 20}) {
    hcen_countdown countdown;
    hcen_countdown_start(&countdown, period, period);
    uint64_t allocated = 0, weighed = 0;
    for (int i = 0; i < 20000; i++) {
      size_t bytes = random() % (uint64_t{1} << random() % 32);
      allocated += bytes;
      weighed += Allocate(countdown, bytes);
      ASSERT_LT(std::max(allocated, weighed) - std::min(allocated, weighed),
                period);
    }
  }
}

TEST(Countdown, AProgramInStepWithThePeriodCannotBiasIt) {
  hcen_countdown countdown;
  hcen_countdown_start(&countdown, 1000, 2);
  const size_t sizes[] = {700, 200, 99, 1};
  uint64_t weighed[4] = {};
  for (int round = 0; round < 200000; round++)
    for (int i = 0; i < 4; i++) weighed[i] += Allocate(countdown, sizes[i]);
  for (int i = 0; i < 4; i++)
    EXPECT_NEAR(weighed[i] / 200000.0, sizes[i], 0.3 * std::sqrt(sizes[i]));
}

TEST(Countdown, WithNoPeriodNeverComesDue) {
  hcen_countdown countdown;
  hcen_countdown_start(&countdown, 0, 0);
  EXPECT_FALSE(hcen_countdown_take(&countdown, size_t{1} << 31));
  EXPECT_EQ(hcen_countdown_restart(&countdown), 0U);
}

// Addresses from 10 up are in a library.
class Stacks : public testing::Test {
 protected:
  explicit Stacks(hcen_config recording = {}) : run_(recording) {
    config_.recorder = run_.recorder;
    config_.describe = [](void *, uint64_t address, hcen_call_site *site) {
      static std::string name;
      name = "f" + std::to_string(address);
      site->name = name.c_str();
      site->origin = address < 10 ? "user" : "library";
    };
  }

  hcen_sampler *Open() { return hcen_sampler_open(&config_, nullptr); }

  static void Add(hcen_sampler *sampler, Values stack, uint64_t ticks = 1) {
    hcen_sample_add(sampler, stack.data(), stack.size(), ticks);
  }

  std::vector<Frame> Frames() {
    hcen_flush(run_.recorder);
    return SpelledFrames(run_.bytes);
  }

  Recording run_;
  hcen_sampler_config config_{sizeof config_};
};

TEST_F(Stacks, AnAllocationIsRecordedAndFollowedUnderTheUsersNearestFrame) {
  config_.survivors = hcen_survivors_open(run_.recorder);
  hcen_sampler *sampler = Open();
  const uint64_t stack[] = {11, 2, 1};
  hcen_allocation kept{6400, 64, &kept}, lost{6400, 128, nullptr};
  hcen_sample_allocation(sampler, stack, 3, &kept);
  hcen_sample_allocation(sampler, stack, 3, &lost);
  hcen_sampler_close(sampler);
  hcen_census *census = hcen_begin_heap(run_.recorder);
  hcen_survivors_record(config_.survivors, census);
  hcen_end(census);
  hcen_survivors_close(config_.survivors);

  std::vector<Frame> frames = Frames();
  ASSERT_EQ(frames.size(), 3U);
  EXPECT_EQ(frames[0].series, "allocations");
  EXPECT_EQ(frames[0].rows, (Rows{{"f1 f2 f11", {12800, 150}}}));
  EXPECT_EQ(frames[2].rows, (Rows{{"f2 |  | [unknown]", {6400, 100}}}));
}

TEST_F(Stacks, TheHostsOwnDomainDescribesAddressesButNotLabelsOrCuts) {
  config_.domain = run_.Domain("code");
  config_.describe = nullptr;
  config_.depth = 2;
  hcen_sampler *sampler = Open();
  hcen_sampler_label(sampler, "worker");
  Add(sampler, {5, 6, 7}, 3);
  hcen_sampler_label(sampler, nullptr);
  Add(sampler, {6});
  hcen_sampler_close(sampler);
  EXPECT_EQ(Frames().at(0).rows,
            (Rows{{"worker [truncated] code:6 code:5", {3}}, {"code:6", {1}}}));
}

TEST_F(Stacks, AMonthOfSamplesMakesFewFramesAndLosesNone) {
  hcen_sampler *sampler = Open();
  uint64_t samples = 0;
  constexpr uint64_t kSecond = 1000000000;
  for (; run_.now < kSecond * 86400 * 30;
       run_.now += run_.now < 100 * kSecond ? kSecond / 100 : 60 * kSecond) {
    Add(sampler, {1});
    samples++;
  }
  hcen_sampler_close(sampler);
  std::vector<Frame> frames = Frames();
  EXPECT_LT(frames.size(), 2000U);
  EXPECT_LT(frames.at(10).time_ns, 3e9);
  for (const Frame &frame : frames) samples -= frame.Total();
  EXPECT_EQ(samples, 0U);
}

TEST_F(Stacks, ThreadsShareOneTimerAndOneSeriesEachUnderItsLabel) {
  config_.request = [](void *asked) {
    *static_cast<std::atomic<bool> *>(asked) = true;
  };
  hcen_sampler *first = Open();
  std::mutex hosts_lock;
  std::map<std::string, uint64_t> counted, recorded;
  auto work = [&](const std::string &label) {
    std::atomic<bool> asked{false};
    std::unique_lock<std::mutex> hold(hosts_lock);
    hcen_sampler *sampler = hcen_sampler_join(first, &asked);
    hcen_sampler_label(sampler, label.c_str());
    hcen_span_config rate{sizeof rate, 200000};
    hcen_span *span = hcen_span_begin(sampler, &rate, nullptr);
    while (hcen_span_samples(span) < 10) {
      hold.unlock();
      while (!asked.exchange(false)) continue;
      hold.lock();
      size_t capacity = 0;
      *hcen_sample_begin(sampler, &capacity) = 1;
      hcen_sample_end(sampler, 1);
    }
    counted[label + " f1"] = hcen_span_samples(span);
    hcen_sampler_close(sampler);
  };
  std::thread a(work, "a"), b(work, "b");
  work("c");
  a.join();
  b.join();
  hcen_sampler_close(first);
  for (const Frame &frame : Frames())
    for (auto &[stack, values] : frame.rows) recorded[stack] += values[0];
  EXPECT_EQ(recorded, counted);
}

class CappedStacks : public Stacks {
 protected:
  static constexpr size_t kCap = 256 << 10;

  CappedStacks() : Stacks(Capped()) {}

  static hcen_config Capped() {
    hcen_config config{};
    config.memory_limit = kCap;
    return config;
  }
};

TEST_F(CappedStacks, KeepToAQuarterOfTheRecordersCapAndLoseNoSample) {
  CheckedAllocator allocator;
  config_.allocator = allocator.Get();
  hcen_sampler *sampler = Open();
  size_t fixed = allocator.live_bytes;
  for (uint64_t i = 0; i < 50000; i++) Add(sampler, {i, i % 100, i % 7});
  hcen_sampler_close(sampler);
  EXPECT_LE(allocator.peak_bytes - fixed, kCap / 4 + 1);
  EXPECT_EQ(allocator.live_bytes, 0U);
  EXPECT_EQ(Frames().at(0).Total(), 50000U);
}

}  // namespace
}  // namespace support
