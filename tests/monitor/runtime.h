// A runtime for a monitor to watch, whose heap is only a number.
#ifndef HCEN_TESTS_MONITOR_RUNTIME_H
#define HCEN_TESTS_MONITOR_RUNTIME_H

#include <atomic>
#include <functional>

#include "heapcensus/monitor.h"
#include "tests/support/recording.h"

namespace support {

constexpr uint64_t kMillisecond = 1000000;
constexpr uint64_t kSecond = 1000 * kMillisecond;
constexpr uint64_t kMegabyte = 1 << 20;

// On its simulated clocks, a collection takes a nanosecond a live byte, a count
// a fifth of that, and a trace twice that.
class Runtime {
 public:
  Runtime();
  Runtime(const Runtime &) = delete;
  Runtime &operator=(const Runtime &) = delete;
  ~Runtime();

  void UseRealClocks();
  // Has `request` set `need`.
  void UseThread();
  hcen_monitor *Open(const std::string &options = "");
  Profile Finish();
  Profile SoFar() const { return ReadFile(path); }

  // The program's own work, then a safe point.
  void Work(uint64_t duration = kMillisecond);
  void WorkFor(uint64_t duration, uint64_t step = kMillisecond);
  void Poll();
  void Spend(uint64_t duration);
  void Collect(bool forced = false, bool settles = false);
  double Overhead() const;

  const std::string folder = ScratchFolder();
  const std::string path = folder + "run.census";
  hcen_host host = {};
  hcen_monitor *monitor = nullptr;
  hcen_error error = {};
  std::vector<std::string> reports;

  uint64_t live = kMegabyte, garbage = 0;
  std::atomic<uint64_t> now{0}, cpu{0};
  uint64_t worked = 0;
  uint64_t load = 1;  // Wall time for each unit of CPU time.
  int collections = 0, counts = 0, traces = 0;
  std::atomic<int> need{-1};
  // Each runs after the usual work, if it is set.
  std::function<bool(const hcen_frames *)> on_count;
  std::function<void()> on_collect;
  std::function<void(uint64_t, hcen_provenance *)> on_describe;
  std::function<void(hcen_heap_sizes *)> on_measure;
};

std::vector<Frame> FramesOf(const Profile &profile, const std::string &series);
Values TotalsOf(const Profile &profile, const std::string &series);

// Whether it comes true within a time that only a hang would exceed.
bool Eventually(const std::function<bool()> &condition);

// Returns the child's wait status, which is zero if `body` returned true.
int InChild(const std::function<bool()> &body, pid_t *child = nullptr);

}  // namespace support

#endif
