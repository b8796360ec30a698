// What a trace leaves behind in the process.
#include <gtest/gtest.h>
#include <malloc.h>

#include "heapcensus/monitor.h"
#include "tests/support/recording.h"

namespace {

size_t MallocHolds() {
  struct mallinfo2 info = mallinfo2();
  return info.arena + info.hblkhd;
}

// A million objects that are never read take 24 MB of a breadth-first trace.
bool Count(void *held_meanwhile, const hcen_frames *frames) {
  hcen_trace_config config{sizeof config};
  config.breadth_first = true;
  hcen_trace *trace = hcen_trace_begin(frames->holders, &config);
  for (uintptr_t object = 1; object <= 1000000; object++) {
    auto address = reinterpret_cast<const void *>(object << 9);
    hcen_trace_count_node(trace, hcen_trace_reach(trace, 0, 1, address), 2, 8,
                          1);
  }
  *static_cast<size_t *>(held_meanwhile) = MallocHolds();
  hcen_trace_end(trace);
  return hcen_total(frames->holders) == 8000000;
}

TEST(TraceMemory, DoesNotComeFromMalloc) {
  std::string text =
      "periodic=off,holders=on,out=" + support::ScratchFolder() + "run.census";
  hcen_options options{sizeof options};
  ASSERT_EQ(hcen_options_parse(text.c_str(), &options, nullptr, 0, nullptr),
            HCEN_OK);
  size_t held_meanwhile = 0;
  hcen_host host{sizeof host,    "test",          nullptr,
                 HCEN_CAN_TRACE, &held_meanwhile, Count};
  host.options = &options;
  hcen_monitor *monitor = hcen_monitor_open(&host, nullptr);
  size_t held_before = MallocHolds();
  EXPECT_TRUE(hcen_monitor_census(monitor));
  EXPECT_LT(held_meanwhile, held_before + (2 << 20));
  hcen_monitor_close(monitor);
}

}  // namespace
