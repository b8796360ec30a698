// Opening, options, notes, failures, forks and the end.
#include <gtest/gtest.h>

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "tests/monitor/runtime.h"

namespace support {
namespace {

TEST(Monitor, IsNullWithoutTheVariableAndThenDoesNothing) {
  Runtime run;
  unsetenv("HEAPCENSUS");
  hcen_monitor *none = hcen_monitor_open(&run.host, &run.error);
  ASSERT_EQ(none, nullptr);
  EXPECT_EQ(run.error.status, HCEN_OK);
  run.Work();
  run.Collect(false, true);
  hcen_monitor_poll(none);
  hcen_monitor_ask(none);
  hcen_monitor_charge(none, 1);
  hcen_monitor_end_snapshot(none);
  hcen_monitor_missed(none, "heap.all", "Everything.");
  EXPECT_FALSE(hcen_monitor_census(none));
  EXPECT_FALSE(hcen_monitor_is_recording(none));
  EXPECT_FALSE(hcen_monitor_has_counted(none));
  EXPECT_EQ(hcen_monitor_need(none), HCEN_NEED_FIGURES);
  EXPECT_EQ(hcen_monitor_marker(none, "now"), HCEN_OK);
  EXPECT_EQ(hcen_monitor_options(none)->holders, 0U);
  EXPECT_EQ(hcen_monitor_domain(none), nullptr);
  EXPECT_EQ(hcen_monitor_stop(none), HCEN_OK);
  EXPECT_TRUE(run.reports.empty());
}

TEST(Monitor, RefusesAHostWithNoSize) {
  Runtime run;
  run.host.size = 0;
  EXPECT_EQ(run.Open(), nullptr);
  EXPECT_EQ(run.error.status, HCEN_ERROR_ARGUMENT);
}

TEST(Monitor, NamesABadOptionInOneLine) {
  Runtime run;
  EXPECT_EQ(run.Open("interval=100"), nullptr);
  ASSERT_EQ(run.reports.size(), 1U);
  EXPECT_NE(run.reports[0].find("'interval=100'"), std::string::npos);
}

TEST(Monitor, SaysWhichOptionItCannotHonourAndRecordsOn) {
  for (const char *option : {"holders=on", "allocations=on", "hugepages=on",
                             "snapshots=on", "clock=wall"}) {
    Runtime run;
    run.host.traits = 0;
    run.Open(option);
    EXPECT_EQ(run.reports,
              std::vector<std::string>{
                  std::string("HEAPCENSUS: toy 1.0 cannot honour ") + option +
                  "; recording without it"});
    EXPECT_EQ(TotalsOf(run.Finish(), "heap"), Values{run.live});
    EXPECT_EQ(run.traces, 0);
  }
}

TEST(Monitor, TakesTheHostsOwnOptionsOrParsedOnes) {
  uint64_t threads = 0;
  const hcen_option own = {"threads", HCEN_OPTION_COUNT, nullptr, &threads};
  Runtime run;
  run.host.own_options = &own;
  run.host.own_option_count = 1;
  run.Open("threads=3,holders=on");
  EXPECT_EQ(threads, 3U);
  run.Finish();

  Runtime other;
  other.host.options = hcen_monitor_options(run.monitor);
  other.Open("no such option");
  EXPECT_EQ(hcen_monitor_options(other.monitor)->holders, 1U);
}

TEST(Monitor, GivesEveryProfileTheSameNotes) {
  Runtime run;
  run.UseRealClocks();
  run.host.script = "serve.toy";
  run.Open("interval=2s");
  auto notes = run.Finish().notes;
  char directory[4096];
  EXPECT_EQ(notes["directory"], getcwd(directory, sizeof directory));
  EXPECT_EQ(notes["job"], "monitor_test serve.toy");
  EXPECT_EQ(notes["runtime"], "toy 1.0");
  EXPECT_EQ(notes["pid"], std::to_string(getpid()));
  EXPECT_EQ(notes["interval_ns"], "2000000000");
  EXPECT_EQ(notes.count("date") + notes.count("run"), 2U);
}

TEST(Monitor, WritesMarkersAndWhatWasMissedAtOnce) {
  Runtime run;
  run.Open();
  run.now = 7;
  EXPECT_EQ(hcen_monitor_marker(run.monitor, "warm"), HCEN_OK);
  hcen_monitor_missed(run.monitor, "heap.hook", "A hook is set.");
  size_t length = Contents(run.path).size();
  hcen_monitor_missed(run.monitor, "heap.hook", "A hook is set.");
  EXPECT_EQ(Contents(run.path).size(), length);
  Profile profile = run.SoFar();
  EXPECT_EQ(profile.markers, (decltype(profile.markers){{7, "warm"}}));
  EXPECT_EQ(profile.notes["missed.heap.hook"], "A hook is set.");
}

TEST(Monitor, AMarkerWaitsForASafePointIfDescribeMustRun) {
  Runtime run;
  run.Open("periodic=off");
  hcen_census *own = hcen_begin_heap(hcen_monitor_recorder(run.monitor));
  hcen_add(own, 5, 8);
  hcen_end(own);
  hcen_monitor_marker(run.monitor, "later");
  EXPECT_TRUE(run.SoFar().markers.empty());
  run.Poll();
  EXPECT_EQ(run.SoFar().markers.size(), 1U);
}

TEST(Monitor, HearsOfWhatWasSkippedFromInsideDescribe) {
  Runtime run;
  run.on_describe = [&](uint64_t, hcen_provenance *) {
    hcen_monitor_skipped(run.monitor, "names", "No symbols.");
    EXPECT_FALSE(hcen_monitor_census(run.monitor));
  };
  run.Open();
  EXPECT_EQ(run.Finish().notes["skipped.names"], "No symbols.");
  EXPECT_TRUE(run.reports.empty());
}

TEST(Monitor, TheFramesOfACensusShareATimeAndEmptyOnesAreDropped) {
  Runtime run;
  const hcen_value_column column = {"threads", "count", HCEN_LEVEL};
  hcen_series_config config = {sizeof config, "threads", nullptr, 0,
                               &column,       1};
  hcen_series *threads = nullptr;
  run.on_count = [&](const hcen_frames *frames) {
    const uint64_t three = 3;
    hcen_add_row(hcen_frames_begin(frames, threads), nullptr, &three);
    for (int i = 1; i < 8; i++) EXPECT_TRUE(hcen_frames_begin(frames, threads));
    EXPECT_FALSE(hcen_frames_begin(frames, threads));
    EXPECT_TRUE(frames->collected);
    EXPECT_EQ(frames->cause, HCEN_BY_CALL);
    return true;
  };
  run.Open("periodic=off,holders=on");
  threads = hcen_declare_series(hcen_monitor_recorder(run.monitor), &config);
  hcen_monitor_census(run.monitor);
  std::string series;
  for (const Frame &frame : run.Finish().frames) {
    series += frame.series + " ";
    EXPECT_TRUE(frame.series == "process" || frame.time_ns == run.live);
  }
  EXPECT_EQ(series, "heap holders threads gc process ");
}

TEST(Monitor, RecordsTheCollectorsFigures) {
  Runtime run;
  run.host.traits |= HCEN_HAS_BLOCKS;
  run.on_measure = [](hcen_heap_sizes *sizes) {
    sizes->live_bytes = 10;
    sizes->heap_bytes = 30;
    sizes->block_bytes = 20;
    sizes->allocated_bytes = 40;
  };
  run.Open();
  EXPECT_EQ(FramesOf(run.Finish(), "gc").at(0).rows.begin()->second,
            (Values{10, 30, 20, 40}));
}

TEST(Monitor, FramesThatTheHostDropsLeaveNothing) {
  Runtime run;
  run.on_count = [](const hcen_frames *) { return false; };
  run.Open("holders=on");
  EXPECT_FALSE(hcen_monitor_census(run.monitor));
  EXPECT_FALSE(hcen_monitor_has_counted(run.monitor));
  for (const Frame &frame : run.Finish().frames) {
    EXPECT_EQ(frame.series, "process");
  }
}

TEST(Monitor, DoesNotCountWithoutACollectionThatItNeeds) {
  Runtime run;
  run.host.traits |= HCEN_NEEDS_COLLECTION;
  run.host.collect = [](void *) { return false; };
  run.Open();
  run.WorkFor(kSecond);
  run.Finish();
  EXPECT_EQ(run.counts, 0);
}

TEST(Monitor, MayBeStoppedByAFinalizer) {
  Runtime run;
  run.on_collect = [&] { hcen_monitor_stop(run.monitor); };
  run.Open();
  EXPECT_FALSE(hcen_monitor_census(run.monitor));
  EXPECT_TRUE(run.SoFar().finished);
  EXPECT_FALSE(hcen_monitor_due(run.monitor, UINT64_MAX));
}

TEST(Monitor, LeavesErrnoAlone) {
  Runtime run;
  run.Open();
  errno = EDOM;
  run.WorkFor(100 * kMillisecond);
  hcen_monitor_marker(run.monitor, "now");
  hcen_monitor_stop(run.monitor);
  EXPECT_EQ(errno, EDOM);
}

TEST(Monitor, TendsItsHostAFewTimesASecondAndAtTheEnd) {
  static int calls;
  calls = 0;
  Runtime run;
  run.host.tend = [](void *) { calls++; };
  run.Open("periodic=off");
  run.WorkFor(kSecond);
  EXPECT_EQ(calls, 5);
  run.Finish();
  EXPECT_EQ(calls, 6);
}

TEST(Monitor, TheCapCoversWhatTheAdapterKeeps) {
  Runtime run;
  run.Open("memory=1M");
  hcen_allocator own = hcen_monitor_allocator(run.monitor);
  void *block = own.resize(own.context, nullptr, 0, 400000);
  ASSERT_NE(block, nullptr);
  EXPECT_EQ(own.resize(own.context, nullptr, 0, 400000), nullptr);
  EXPECT_EQ(own.resize(own.context, block, 400000, 800000), nullptr);
  block = own.resize(own.context, block, 400000, 1000);
  void *second = own.resize(own.context, nullptr, 0, 400000);
  EXPECT_NE(second, nullptr);
  own.resize(own.context, block, 1000, 0);
  own.resize(own.context, second, 400000, 0);
  EXPECT_EQ(hcen_monitor_stop(run.monitor), HCEN_OK);
}

TEST(Monitor, TheCapCoversProvenance) {
  CheckedAllocator allocator;
  Runtime run;
  run.host.allocator = allocator.Get();
  run.on_count = [&](const hcen_frames *frames) {
    hcen_add(frames->heap, 100 + run.counts, 8);
    return true;
  };
  const std::string label(4000, 'x');
  run.on_describe = [&](uint64_t, hcen_provenance *out) {
    hcen_provenance_set(out, "label", label.c_str());
  };
  run.Open("memory=1M,interval=1ms");
  run.WorkFor(kSecond);
  EXPECT_LE(allocator.peak_bytes, 5 * kMegabyte / 4);
  Frame last = FramesOf(run.Finish(), "heap").back();
  EXPECT_EQ(last.Total(), run.live + 8);
  EXPECT_EQ(last.flags, unsigned{HCEN_FRAME_OVERFLOWED});
}

TEST(Monitor, SurvivesTheFailureOfEachAllocation) {
  const hcen_sampler_config sampler = {sizeof sampler};
  for (size_t failing = 0;; failing++) {
    CheckedAllocator allocator;
    allocator.fail_at = failing;
    size_t reports = 0;
    {
      Runtime run;
      run.host.allocator = allocator.Get();
      run.host.sampler = &sampler;
      run.Open("holders=on");
      run.WorkFor(30 * kMillisecond);
      hcen_monitor_missed(run.monitor, "heap.some", "Some.");
      hcen_monitor_stop(run.monitor);
      reports = run.reports.size();
    }
    ASSERT_EQ(allocator.live_bytes + allocator.wrong_sizes, 0U) << failing;
    if (allocator.requests <= failing) break;
    ASSERT_EQ(reports, 1U) << failing;
  }
}

TEST(Monitor, StopsAskingOnceTheFileCannotGrow) {
  Runtime run;
  EXPECT_EQ(InChild([&] {
              const rlimit limit = {2000, 2000};
              setrlimit(RLIMIT_FSIZE, &limit);
              run.Open("interval=1ms");
              run.WorkFor(kSecond);
              return run.counts < 50 && run.reports.size() == 1 &&
                     !hcen_monitor_is_recording(run.monitor) &&
                     hcen_monitor_stop(run.monitor) == HCEN_ERROR_IO;
            }),
            0);
}

TEST(Monitor, FinishesTheProfileOfAProcessThatOnlyExits) {
  Runtime run;
  EXPECT_EXIT(
      {
        run.Open();
        hcen_monitor_census(run.monitor);
        exit(3);
      },
      testing::ExitedWithCode(3), "");
  EXPECT_TRUE(run.SoFar().finished);
  EXPECT_EQ(TotalsOf(run.SoFar(), "heap"), Values{run.live});
}

// ---- Source files ----

std::string SourceHash(const std::function<void(const std::string &)> &prepare,
                       unsigned traits = 0) {
  Runtime run;
  const std::string source = run.folder + "main.toy";
  run.host.traits |= traits;
  run.on_describe = [&](uint64_t, hcen_provenance *out) {
    hcen_provenance_set(out, "file", source.c_str());
  };
  prepare(source);
  // A process that began after the file was written.
  usleep(20000);
  EXPECT_EQ(InChild([&] {
              run.Open();
              exit(hcen_monitor_census(run.monitor) ? 0 : 1);
              return false;
            }),
            0);
  return run.SoFar().identities["object:1"].fields["source_hash"];
}

TEST(SourceHash, IsTheXxh64OfTheText) {
  // From the test vectors of xxHash.
  EXPECT_EQ(
      SourceHash([](const std::string &file) { std::ofstream(file) << "abc"; }),
      "44bc2cf5ad770999");
}

TEST(SourceHash, IsAbsentForWhatIsNoFile) {
  EXPECT_EQ(SourceHash([](const std::string &) {}), "");
  EXPECT_EQ(
      SourceHash([](const std::string &file) { mkfifo(file.c_str(), 0600); }),
      "");
}

TEST(SourceHash, SaysThatAFileIsNewerThanTheExecutable) {
  EXPECT_EQ(
      SourceHash([](const std::string &file) { std::ofstream(file) << "abc"; },
                 HCEN_IS_COMPILED),
      "changed");
}

TEST(SourceHash, SaysThatAFileChangedWhileTheProgramRan) {
  Runtime run;
  const std::string source = run.folder + "main.toy";
  run.on_describe = [&](uint64_t, hcen_provenance *out) {
    hcen_provenance_set(out, "file", source.c_str());
  };
  run.Open();
  usleep(30000);
  std::ofstream(source) << "abc";
  EXPECT_EQ(run.Finish().identities["object:1"].fields["source_hash"],
            "changed");
}

}  // namespace
}  // namespace support
