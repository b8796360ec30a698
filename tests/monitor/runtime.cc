#include "tests/monitor/runtime.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

namespace support {
namespace {

Runtime &Of(void *context) { return *static_cast<Runtime *>(context); }

bool Count(void *context, const hcen_frames *frames) {
  Runtime &runtime = Of(context);
  runtime.counts++;
  runtime.Spend(runtime.live / 5);
  hcen_add(frames->heap, 1, runtime.live);
  if (frames->holders) {
    runtime.traces++;
    runtime.Spend(2 * runtime.live);
    const uint64_t root = 2;
    const uint64_t keys[] = {
        1, hcen_path_extend(frames->domain, {}, &root, 1).key};
    const uint64_t values[] = {runtime.live, 1};
    hcen_add_row(frames->holders, keys, values);
  }
  return !runtime.on_count || runtime.on_count(frames);
}

hcen_lookup Describe(void *context, uint64_t identity, hcen_provenance *out) {
  hcen_provenance_set_number(out, "name", identity);
  if (Of(context).on_describe) Of(context).on_describe(identity, out);
  return HCEN_FOUND;
}

bool CollectNow(void *context) {
  Runtime &runtime = Of(context);
  runtime.collections++;
  runtime.garbage = 0;
  runtime.Spend(runtime.live);
  if (runtime.on_collect) runtime.on_collect();
  return true;
}

void Measure(void *context, hcen_heap_sizes *sizes) {
  Runtime &runtime = Of(context);
  sizes->used_bytes = runtime.live + runtime.garbage;
  if (runtime.on_measure) runtime.on_measure(sizes);
}

}  // namespace

Runtime::Runtime() {
  host.size = sizeof host;
  host.runtime = "toy 1.0";
  host.traits = HCEN_CAN_TRACE;
  host.context = this;
  host.count = Count;
  host.describe = Describe;
  host.collect = CollectNow;
  host.measure = Measure;
  host.report = [](void *context, const char *message) {
    Of(context).reports.emplace_back(message);
  };
  host.clock = [](void *context) { return Of(context).now.load(); };
  host.cpu_clock = [](void *context) { return Of(context).cpu.load(); };
}

Runtime::~Runtime() {
  hcen_monitor_close(monitor);
  unlink(path.c_str());
}

void Runtime::UseRealClocks() { host.clock = host.cpu_clock = nullptr; }

void Runtime::UseThread() {
  UseRealClocks();
  host.request = [](void *context, hcen_need asked) {
    Of(context).need = asked;
  };
}

hcen_monitor *Runtime::Open(const std::string &options) {
  setenv("HEAPCENSUS", ("out=" + path + "," + options).c_str(), 1);
  monitor = hcen_monitor_open(&host, &error);
  unsetenv("HEAPCENSUS");
  return monitor;
}

Profile Runtime::Finish() {
  hcen_monitor_stop(monitor);
  return SoFar();
}

void Runtime::Spend(uint64_t duration) {
  now += duration * load;
  cpu += duration;
}

void Runtime::Poll() {
  if (hcen_monitor_due(monitor, live + garbage)) hcen_monitor_poll(monitor);
}

void Runtime::Work(uint64_t duration) {
  Spend(duration);
  worked += duration;
  Poll();
}

void Runtime::WorkFor(uint64_t duration, uint64_t step) {
  for (uint64_t end = worked + duration; worked < end;) Work(step);
}

void Runtime::Collect(bool forced, bool settles) {
  uint64_t start = cpu;
  CollectNow(this);
  if (!forced) worked += live;
  if (settles) hcen_monitor_settled(monitor);
  hcen_collection done = {sizeof done, true, forced, cpu - start, live};
  hcen_monitor_collected(monitor, &done);
}

double Runtime::Overhead() const {
  return static_cast<double>(cpu - worked) / static_cast<double>(worked);
}

std::vector<Frame> FramesOf(const Profile &profile, const std::string &series) {
  std::vector<Frame> frames;
  for (const Frame &frame : profile.frames) {
    if (frame.series == series) frames.push_back(frame);
  }
  return frames;
}

Values TotalsOf(const Profile &profile, const std::string &series) {
  Values totals;
  for (const Frame &frame : FramesOf(profile, series)) {
    totals.push_back(frame.Total());
  }
  return totals;
}

bool Eventually(const std::function<bool()> &condition) {
  for (int i = 0; i < 30000; i++) {
    if (condition()) return true;
    usleep(1000);
  }
  return false;
}

int InChild(const std::function<bool()> &body, pid_t *child) {
  pid_t process = fork();
  if (process == 0) _exit(body() ? 0 : 1);
  if (child) *child = process;
  int status = -1;
  waitpid(process, &status, 0);
  return status;
}

}  // namespace support
