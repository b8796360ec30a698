// Censuses in a clone of the process.
#include <gtest/gtest.h>

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "tests/monitor/runtime.h"

extern "C" {
#include "lib/monitor/arena.h"
#include "lib/monitor/faults.h"
}

namespace support {
namespace {

class Snapshot : public testing::Test {
 protected:
  Snapshot() { run_.host.traits |= HCEN_CAN_SNAPSHOT; }
  ~Snapshot() override { munmap(shared_, sizeof *shared_); }

  // Makes each clone say who it is, and wait until it is let go.
  void HoldClones() {
    run_.on_count = [this](const hcen_frames *frames) {
      if (!frames->in_snapshot) return true;
      shared_->clone = getpid();
      while (!shared_->may_go) usleep(1000);
      return true;
    };
  }

  pid_t StartHeldClone(const std::string &options = "interval=1h") {
    HoldClones();
    run_.Open("snapshots=on," + options);
    run_.live = 4 * kMegabyte;
    run_.Poll();
    EXPECT_TRUE(Eventually([&] { return shared_->clone != 0; }));
    return shared_->clone;
  }

  bool PollUntil(const std::function<bool(Profile &)> &condition) {
    return Eventually([&] {
      run_.Work();
      Profile profile = run_.SoFar();
      return condition(profile);
    });
  }

  bool PollUntilNote(const std::string &key) {
    return PollUntil(
        [&](Profile &profile) { return profile.notes.count(key); });
  }

  struct Shared {
    std::atomic<pid_t> clone;
    std::atomic<bool> may_go;
  } *shared_ = static_cast<Shared *>(mmap(nullptr, sizeof(Shared),
                                          PROT_READ | PROT_WRITE,
                                          MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  Runtime run_;
};

std::string ProcFile(pid_t process, const std::string &name) {
  return Contents("/proc/" + std::to_string(process) + "/" + name);
}

bool HasEnded(pid_t process) {
  std::string status = ProcFile(process, "status");
  return status.empty() || status.find("State:\tZ") != std::string::npos;
}

// As a container's filter would, for this process alone.
bool RefuseSystemCall(unsigned number) {
  sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  sock_fprog program = {std::size(filter), filter};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

// Many names and paths, a series that is new, and a note.
bool CountRichly(const hcen_frames *frames) {
  hcen_recorder *recorder = hcen_monitor_recorder(frames->monitor);
  hcen_path path = {};
  for (uint64_t i = 1; i <= 3000; i++) {
    hcen_name name = {sizeof name, "site"};
    name.line = i;
    const uint64_t identity = i % 2 ? hcen_intern(recorder, &name) : 100 + i;
    hcen_add(frames->heap, identity, i);
    path = hcen_path_extend(frames->domain, i % 5 ? path : hcen_path{},
                            &identity, 1);
    if (i % 7 == 0) hcen_path_mark(recorder, path, HCEN_GAP_AFTER);
    const uint64_t keys[] = {identity, path.key}, values[] = {i, 1};
    hcen_add_row(frames->holders, keys, values);
  }
  const hcen_key_column key = {"thread", frames->domain};
  const hcen_series_config threads = {sizeof threads, "threads", &key, 1};
  hcen_add(hcen_frames_begin(frames, hcen_declare_series(recorder, &threads)),
           9, 64);
  hcen_monitor_missed(frames->monitor, "heap.some", "Some.");
  return true;
}

TEST_F(Snapshot, GivesTheFramesOfACensusInPlace) {
  Runtime in_place, described_there;
  described_there.host.traits |= HCEN_CAN_SNAPSHOT | HCEN_DESCRIBES_IN_SNAPSHOT;
  in_place.on_count = CountRichly;
  in_place.Open("holders=on,periodic=off");
  ASSERT_TRUE(hcen_monitor_census(in_place.monitor));
  Profile expected = in_place.Finish();
  for (Runtime *run : {&run_, &described_there}) {
    run->on_count = CountRichly;
    run->Open("holders=on,periodic=off,snapshots=on");
    ASSERT_TRUE(hcen_monitor_census(run->monitor));
    EXPECT_EQ(run->counts + run->collections, 0);
    Profile profile = run->Finish();
    for (const char *series : {"heap", "holders", "threads", "gc"}) {
      EXPECT_EQ(FramesOf(profile, series).at(0).rows,
                FramesOf(expected, series).at(0).rows);
    }
    EXPECT_TRUE(profile.identities == expected.identities);
    EXPECT_EQ(profile.notes["missed.heap.some"], "Some.");
  }
}

TEST_F(Snapshot, IsOfItsMomentThoughTheHostRunsOnAndNamesMore) {
  StartHeldClone("interval=1h,holders=on");
  uint64_t then = run_.live;
  run_.live += 8;
  const uint64_t others[] = {50, 51};
  hcen_path_extend(hcen_monitor_domain(run_.monitor), {}, others, 2);
  run_.Work();
  EXPECT_TRUE(hcen_monitor_has_counted(run_.monitor));
  shared_->may_go = true;
  ASSERT_TRUE(PollUntil(
      [](Profile &so_far) { return !FramesOf(so_far, "gc").empty(); }));
  Frame holders = FramesOf(run_.SoFar(), "holders").at(0);
  EXPECT_EQ(holders.rows, (Rows{{"object:1/[object:2]", {then, 1}}}));
  EXPECT_EQ(holders.time_ns, 0U);
}

TEST_F(Snapshot, IsChosenOnceThePauseWouldBeLong) {
  for (const char *options : {"interval=1s", "interval=1s,snapshots=off"}) {
    Runtime run;
    run.host.traits |= HCEN_CAN_SNAPSHOT;
    run.Open(options);
    run.Work(kSecond);
    EXPECT_EQ(run.collections, 1);
    run.live = 100 * kMegabyte;
    run.Work();
    EXPECT_EQ(run.collections, strstr(options, "off") ? 2 : 1);
    EXPECT_EQ(TotalsOf(run.Finish(), "heap"),
              (Values{kMegabyte, run.live, run.live}));
  }
}

TEST_F(Snapshot, IsChosenLaterUnderRun) {
  run_.Open("budget=100%,run=1");
  run_.live = 100 * kMegabyte;
  run_.Work(kSecond);
  EXPECT_EQ(run_.collections, 1);
  run_.live = 400 * kMegabyte;
  run_.Work(kSecond);
  EXPECT_EQ(run_.collections, 1);
  EXPECT_EQ(TotalsOf(run_.Finish(), "heap").size(), 3U);
}

TEST_F(Snapshot, GivesWayToACollectionThatHappensAnyway) {
  run_.host.traits |= HCEN_NEEDS_COLLECTION | HCEN_COLLECTS_ON_REQUEST;
  run_.host.collect = nullptr;
  HoldClones();
  run_.live = 100 * kMegabyte;
  run_.Open("interval=1s");
  run_.Work();
  EXPECT_EQ(hcen_monitor_need(run_.monitor), HCEN_NEED_PAUSE);
  const hcen_collection minor = {sizeof minor};
  hcen_monitor_collected(run_.monitor, &minor);
  ASSERT_TRUE(Eventually([&] { return shared_->clone != 0; }));
  hcen_monitor_end_snapshot(run_.monitor);
  EXPECT_TRUE(HasEnded(shared_->clone));
  run_.Collect(/*forced=*/false, /*settles=*/true);
  EXPECT_EQ(run_.counts, 1);
  EXPECT_EQ(run_.Finish().notes.count("skipped.snapshot.ended"), 1U);
}

TEST_F(Snapshot, TellsTheHostBeforeAndAfterCloning) {
  static std::vector<bool> calls;
  run_.host.cloning = [](void *, bool begins) { calls.push_back(begins); };
  StartHeldClone("interval=1h");
  EXPECT_EQ(calls, (std::vector<bool>{true, false}));
}

TEST_F(Snapshot, GivesWayToASignal) {
  pid_t first = StartHeldClone("interval=1h,signal=USR1");
  run_.live += 8;
  raise(SIGUSR1);
  run_.Poll();
  EXPECT_TRUE(HasEnded(first));
  shared_->may_go = true;
  EXPECT_EQ(TotalsOf(run_.Finish(), "heap").at(0), run_.live);
}

TEST_F(Snapshot, IsNeverSeenByTheHost) {
  static volatile sig_atomic_t heard;
  heard = 0;
  signal(SIGCHLD, [](int) { heard = 1; });
  int ends[2];
  ASSERT_EQ(pipe2(ends, O_NONBLOCK), 0);
  pid_t clone = StartHeldClone();
  char byte = 0;
  close(ends[1]);
  EXPECT_EQ(read(ends[0], &byte, 1), 0);  // Nobody else holds it open.
  close(ends[0]);
  EXPECT_EQ(ProcFile(clone, "oom_score_adj"), "1000\n");
  EXPECT_EQ(getpriority(PRIO_PROCESS, clone),
            std::min(19, getpriority(PRIO_PROCESS, 0) + 10));
  shared_->may_go = true;
  ASSERT_TRUE(Eventually([&] { return HasEnded(clone); }));
  EXPECT_EQ(wait(nullptr), -1);
  EXPECT_EQ(errno, ECHILD);
  EXPECT_EQ(TotalsOf(run_.Finish(), "heap").size(), 2U);
  EXPECT_FALSE(heard);
  signal(SIGCHLD, SIG_DFL);
}

TEST_F(Snapshot, DiesWithItsHost) {
  InChild([&] { return StartHeldClone() && raise(SIGKILL); });
  ASSERT_NE(shared_->clone, 0);
  EXPECT_TRUE(Eventually([&] { return HasEnded(shared_->clone); }));
}

TEST_F(Snapshot, OutlivesTheThreadThatMadeIt) {
  std::thread([&] { StartHeldClone(); }).join();
  usleep(20000);
  shared_->may_go = true;
  EXPECT_EQ(TotalsOf(run_.Finish(), "heap").size(), 2U);
}

TEST_F(Snapshot, ThatIsKilledIsSkippedWithAReason) {
  kill(StartHeldClone(), SIGKILL);
  EXPECT_TRUE(PollUntilNote("skipped.snapshot.died"));
  shared_->may_go = true;
  EXPECT_EQ(TotalsOf(run_.Finish(), "heap"), Values{run_.live});
}

TEST_F(Snapshot, ThatCrashesRunsNoHandlerOfTheHosts) {
  static std::atomic<bool> *handled;
  handled = &shared_->may_go;
  struct sigaction action = {}, previous = {};
  action.sa_handler = [](int) { *handled = true; };
  sigaction(SIGSEGV, &action, &previous);
  run_.on_count = [](const hcen_frames *) {
    return syscall(SYS_kill, getpid(), SIGSEGV) == 0;
  };
  run_.Open("snapshots=on,periodic=off");
  EXPECT_FALSE(hcen_monitor_census(run_.monitor));
  EXPECT_FALSE(*handled);
  EXPECT_EQ(run_.Finish().notes.count("skipped.snapshot.died"), 1U);
  sigaction(SIGSEGV, &previous, nullptr);
}

TEST_F(Snapshot, ThatHangsIsEnded) {
  pid_t clone = StartHeldClone();
  run_.Work(600 * kSecond);
  EXPECT_TRUE(PollUntilNote("skipped.snapshot.hung"));
  EXPECT_TRUE(Eventually([&] { return HasEnded(clone); }));
  shared_->may_go = true;
}

TEST_F(Snapshot, IsSkippedIfMemoryIsShort) {
  run_.live = UINT64_C(1) << 50;
  run_.Open("interval=1s");
  run_.Work();
  EXPECT_EQ(run_.SoFar().notes.count("skipped.snapshot.memory"), 1U);
  EXPECT_EQ(run_.collections, 0);
  run_.live = 8;
}

TEST_F(Snapshot, ThatFailsToTheEndIsAPartOfTheRunThatWasMissed) {
  for (bool recovers : {false, true}) {
    Runtime run;
    run.host.traits |= HCEN_CAN_SNAPSHOT;
    run.live = UINT64_C(1) << 50;
    run.Open("interval=1s,snapshots=on");
    run.WorkFor(3 * kSecond, kSecond);
    if (recovers) run.live = 8;
    run.Work(0);
    EXPECT_EQ(run.Finish().notes.count("missed.heap.snapshots"), !recovers);
  }
}

TEST_F(Snapshot, ThatIsRefusedBecomesACollectionUnlessThatIsForbidden) {
  constexpr unsigned kCloseRange = 436;
  for (unsigned call : {unsigned{SYS_clone}, kCloseRange}) {
    for (bool may_force : {true, false}) {
      Runtime run;
      run.host.traits |= HCEN_CAN_SNAPSHOT | HCEN_NEEDS_COLLECTION;
      EXPECT_EQ(InChild([&] {
                  run.Open(may_force ? "snapshots=on" : "force=off");
                  return RefuseSystemCall(call) &&
                         hcen_monitor_census(run.monitor) == may_force &&
                         run.collections == int{may_force};
                }),
                0);
      EXPECT_EQ(run.SoFar().notes.count("skipped.snapshot.refused"), 1U);
    }
  }
}

TEST_F(Snapshot, IsPaidForWithItsOwnCpuTime) {
  run_.on_count = [](const hcen_frames *) {
    timespec used = {};
    while (used.tv_nsec < 10000000) {
      clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    }
    return true;
  };
  run_.Open("snapshots=on,budget=1%,interval=1ms");
  for (int i = 0; i < 500; i++) {
    run_.Work(10 * kMillisecond);
    // The simulated clock must not run on while a clone is at work.
    siginfo_t ended;
    waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT | static_cast<int>(__WCLONE));
  }
  // Five seconds earn 50 ms, and the first census has 10 more.
  size_t frames = FramesOf(run_.SoFar(), "heap").size();
  EXPECT_GE(frames, 1U);
  EXPECT_LE(frames, 6U);
}

TEST_F(Snapshot, IsWrittenWhileTheProgramIsIdle) {
  run_.UseThread();
  run_.host.traits |= HCEN_DESCRIBES_ANYWHERE;
  run_.Open("snapshots=on,periodic=off");
  hcen_monitor_ask(run_.monitor);
  hcen_monitor_poll(run_.monitor);
  EXPECT_TRUE(
      Eventually([&] { return !FramesOf(run_.SoFar(), "heap").empty(); }));
}

TEST(Faults, AreCountedOnOldPagesButNotOnNewOnes) {
  constexpr size_t kBytes = 32 * kMegabyte;
  const double pages = static_cast<double>(kBytes) / getpagesize();
  auto *memory =
      static_cast<char *>(mmap(nullptr, 2 * kBytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  madvise(memory, 2 * kBytes, MADV_NOHUGEPAGE);
  memset(memory, 1, kBytes);
  InChild([] { return true; });
  hcen_faults faults = hcen_faults_begin(memory);
  EXPECT_GT(faults.cost_of_one_ns, 0U);
  faults.cost_of_one_ns = 1;
  memset(memory + kBytes, 2, kBytes);
  EXPECT_LT(hcen_faults_take_cost(&faults, false), pages / 4);
  memset(memory, 2, kBytes);
  EXPECT_NEAR(hcen_faults_take_cost(&faults, false), pages, pages / 4);
  EXPECT_EQ(hcen_faults_take_cost(&faults, false), 0U);
  munmap(memory, 2 * kBytes);
}

TEST(Arena, KeepsContentsThroughEveryKindOfResize) {
  hcen_arena arena = {};
  char from_before[100];
  memset(from_before, 7, sizeof from_before);
  void *block = from_before;
  size_t size = sizeof from_before;
  for (size_t next : {1000, 100000, 5000000, 70000, 500, 60000}) {
    auto *bytes =
        static_cast<char *>(hcen_arena_resize(&arena, block, size, next));
    ASSERT_EQ(reinterpret_cast<uintptr_t>(bytes) % 16, 0U);
    size_t kept = std::min(size, next);
    EXPECT_EQ(std::string(bytes, kept), std::string(kept, 7));
    block = memset(bytes, 7, next);
    size = next;
  }
  EXPECT_EQ(hcen_arena_resize(&arena, block, size, 0), nullptr);
  EXPECT_EQ(hcen_arena_resize(&arena, nullptr, 0, SIZE_MAX / 2 + 1), nullptr);
}

}  // namespace
}  // namespace support
