// The series "process", with sizes planted in each part.
#include <gtest/gtest.h>

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <numeric>

#include "tests/monitor/runtime.h"

extern "C" {
#include "lib/monitor/cgroup.h"
}

namespace support {
namespace {

enum Part {
  kResident,
  kLive,
  kGarbage,
  kCollectorFree,
  kStack,
  kMallocUsed,
  kMallocFree,
  kMapped,
  kLazyFree,
  kRecording,
  kOther
};

constexpr size_t kPlanted = 24 * kMegabyte;

class Process : public testing::Test {
 protected:
  void SetUp() override {
    run_.live = 8;
    run_.on_measure = [this](hcen_heap_sizes *sizes) { *sizes = sizes_; };
    run_.Open("periodic=off");
    before_ = Parts();
  }

  void TearDown() override {
    for (void *pages : mappings_) munmap(pages, kPlanted);
  }

  char *Map(bool touched = true, int file = -1) {
    void *pages =
        mmap(nullptr, kPlanted, PROT_READ | PROT_WRITE,
             file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, file, 0);
    if (touched) memset(pages, 1, kPlanted);
    mappings_.push_back(pages);
    return static_cast<char *>(pages);
  }

  Values Parts() {
    hcen_monitor_census(run_.monitor);
    Values parts =
        FramesOf(run_.SoFar(), "process").back().rows.begin()->second;
    EXPECT_EQ(std::accumulate(parts.begin() + 1, parts.end(), uint64_t{0}),
              parts[kResident]);
    return parts;
  }

  void ExpectGrowth(Part part, double bytes) {
    double growth =
        static_cast<double>(Parts()[part]) - static_cast<double>(before_[part]);
    EXPECT_NEAR(growth, bytes, 0.05 * kPlanted) << "part " << part;
  }

  hcen_heap_sizes sizes_ = {};
  Values before_;
  std::vector<void *> mappings_;
  Runtime run_;
};

TEST_F(Process, IsAsLargeAsTheKernelSays) {
  Map();
  double ours = static_cast<double>(Parts()[kResident]);
  std::string status = Contents("/proc/self/status");
  EXPECT_NEAR(ours, 1024 * std::stod(status.substr(status.find("VmRSS:") + 6)),
              0.03 * ours);
}

TEST_F(Process, SplitsTheCollectorsHeap) {
  Map();
  Map();
  Map();
  sizes_.live_bytes = kPlanted;
  sizes_.used_bytes = kPlanted * 3 / 2;
  sizes_.resident_bytes = 3 * kPlanted;
  sizes_.heap_bytes = 10 * kPlanted;
  ExpectGrowth(kLive, kPlanted);
  ExpectGrowth(kGarbage, 0.5 * kPlanted);
  ExpectGrowth(kCollectorFree, 1.5 * kPlanted);
}

// AddressSanitizer replaces malloc.
#if !defined(__SANITIZE_ADDRESS__)
TEST_F(Process, SplitsWhatMallocHolds) {
  std::vector<std::string> blocks(2 * kPlanted / 4096, std::string(4079, 'x'));
  ExpectGrowth(kMallocUsed, 2 * kPlanted);
  before_[kMallocFree] = Parts()[kMallocFree];
  for (size_t i = 0; i < blocks.size(); i += 2) std::string().swap(blocks[i]);
  ExpectGrowth(kMallocUsed, kPlanted);
  ExpectGrowth(kMallocFree, kPlanted);
  Values parts = Parts();
  EXPECT_LT(parts[kOther], parts[kResident] * 3 / 100);

  sizes_.live_bytes = sizes_.used_bytes = sizes_.malloc_bytes = kPlanted;
  ExpectGrowth(kLive, kPlanted);
  ExpectGrowth(kMallocUsed, 0);
}
#endif

TEST_F(Process, NotesAPeakThatFellBetweenTwoFrames) {
  for (int i = 0; i < 3; i++) Map();
  TearDown();
  mappings_.clear();
  Parts();
  EXPECT_GE(std::stoull(run_.SoFar().notes["peak_resident_bytes"]),
            before_[kResident] + 3 * kPlanted - kMegabyte);
}

// AddressSanitizer keeps what reading each frame frees.
#if !defined(__SANITIZE_ADDRESS__)
TEST_F(Process, GetsBackWhatALargeTableTook) {
  hcen_allocator own = hcen_monitor_allocator(run_.monitor);
  for (int i = 0; i < 3; i++) {
    void *block = memset(own.resize(own.context, nullptr, 0, 100), 7, 100);
    block = own.resize(own.context, block, 100, kPlanted / 2);
    block = own.resize(own.context, block, kPlanted / 2, kPlanted);
    memset(static_cast<char *>(block) + 100, 1, kPlanted - 100);
    ExpectGrowth(kResident, kPlanted);
    block = own.resize(own.context, block, kPlanted, 100);
    EXPECT_EQ(std::string(static_cast<char *>(block), 100),
              std::string(100, 7));
    own.resize(own.context, block, 100, 0);
    ExpectGrowth(kResident, 0);
  }
}
#endif

TEST_F(Process, KnowsMappedFiles) {
  int file = memfd_create("planted", 0);
  ASSERT_EQ(ftruncate(file, kPlanted), 0);
  Map(true, file);
  close(file);
  ExpectGrowth(kMapped, kPlanted);
}

TEST_F(Process, KnowsCodeThatWasCompiledAtRunTime) {
  ASSERT_EQ(mprotect(Map(), kPlanted, PROT_READ | PROT_EXEC), 0);
  ExpectGrowth(kMapped, kPlanted);
}

TEST_F(Process, DoesNotTakeAnExecutableHeapForCode) {
  ASSERT_EQ(mprotect(Map(), kPlanted, PROT_READ | PROT_EXEC), 0);
  Parts();
  sizes_.live_bytes = kPlanted;
  ExpectGrowth(kLive, kPlanted);
}

TEST_F(Process, KnowsPagesThatWereOfferedBack) {
  char *pages = Map();
  ASSERT_EQ(madvise(pages, kPlanted, MADV_FREE), 0);
  ExpectGrowth(kLazyFree, kPlanted);
  memset(pages, 2, kPlanted / 2);
  munmap(pages + kPlanted / 2, kPlanted / 2);
  munmap(pages, kPlanted / 2);
  ExpectGrowth(kLazyFree, 0);
}

TEST_F(Process, KnowsTheStack) {
  constexpr size_t kDeep = 4 * kMegabyte;
  volatile char *deep = static_cast<char *>(alloca(kDeep));
  for (size_t i = kDeep; i > 0; i -= 1024) deep[i - 1] = 1;
  ExpectGrowth(kStack, kDeep);
}

TEST_F(Process, AdmitsWhatItCannotExplain) {
  Map();
  Map(/*touched=*/false);
  Values parts = Parts();
  EXPECT_NEAR(
      static_cast<double>(parts[kOther] + parts[kMallocFree]),
      static_cast<double>(before_[kOther] + before_[kMallocFree] + kPlanted),
      0.05 * kPlanted);
}

TEST_F(Process, CountsTheResidentPagesOfARangeWithHoles) {
  char *pages = Map(/*touched=*/false);
  madvise(pages, kPlanted, MADV_NOHUGEPAGE);
  memset(pages, 1, kPlanted / 2);
  munmap(pages + kMegabyte, kMegabyte);
  EXPECT_EQ(hcen_resident_bytes(pages, kPlanted), kPlanted / 2 - kMegabyte);
  EXPECT_EQ(hcen_resident_bytes(pages + 10, 100), 100U);
}

TEST(ProcessOfAnother, IsRecordedUntilItHasGone) {
  Recording run;
  hcen_series *series = hcen_declare_process(run.recorder);
  pid_t gone = 0;
  InChild([] { return true; }, &gone);
  EXPECT_FALSE(hcen_record_process(series, gone));
  EXPECT_TRUE(hcen_record_process(series, getpid()));
  Values parts = run.Finish().frames.at(0).rows.begin()->second;
  EXPECT_GT(parts[1], 0U);
  EXPECT_EQ(parts[0], parts[1] + parts[2]);
}

// The files are as the kernel's cgroup-v1/memory.rst and cgroup-v2.rst say.
std::string Machine(const std::map<std::string, std::string> &files) {
  std::string root = ScratchFolder();
  for (const auto &[name, text] : files) {
    std::filesystem::create_directories(
        std::filesystem::path(root + name).parent_path());
    std::ofstream(root + name) << text;
  }
  return root;
}

TEST(Cgroup, TheLowestLimitAboveAProcessCounts) {
  std::string root =
      Machine({{"proc/self/cgroup", "0::/pods/web\n"},
               {"proc/meminfo", "MemTotal: 99 kB\nMemAvailable:   90 kB\n"},
               {"sys/fs/cgroup/pods/web/memory.max", "max\n"},
               {"sys/fs/cgroup/pods/memory.max", "5000\n"},
               {"sys/fs/cgroup/pods/memory.current", "4500\n"},
               {"sys/fs/cgroup/pods/memory.stat",
                "anon 4200\ninactive_file 200\nactive_file 100\n"},
               {"sys/fs/cgroup/memory.max", "9000\n"}});
  EXPECT_EQ(hcen_memory_limit(root.c_str(), "self"), 5000U);
  EXPECT_EQ(hcen_spare_memory(root.c_str(), "self"), 800U);
}

TEST(Cgroup, OfVersionOneIsFoundFromInsideAContainer) {
  std::string root =
      Machine({{"proc/7/cgroup", "5:cpu:/x\n4:memory:/docker/abc\n0::/\n"},
               {"sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n"}});
  EXPECT_EQ(hcen_memory_limit(root.c_str(), "7"), 7000U);
}

TEST(Cgroup, WithNoLimitTheMachineIsTheBound) {
  std::string root =
      Machine({{"proc/self/cgroup", "4:memory:/\n"},
               {"proc/meminfo", "MemTotal: 99 kB\nMemAvailable:   90 kB\n"},
               {"sys/fs/cgroup/memory/memory.limit_in_bytes",
                "9223372036854771712\n"}});
  EXPECT_EQ(hcen_memory_limit(root.c_str(), "self"), 0U);
  EXPECT_EQ(hcen_spare_memory(root.c_str(), "self"), 90U * 1024);
}

}  // namespace
}  // namespace support
