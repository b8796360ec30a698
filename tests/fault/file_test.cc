// The output file: other owners, limits, forks and kills.
#include <gtest/gtest.h>

#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <functional>

#include "tests/support/recording.h"

namespace support {
namespace {

class OutputFile : public testing::Test {
 protected:
  static hcen_config To(const std::string &path) {
    hcen_config config = {};
    config.out = path.c_str();
    return config;
  }

  static hcen_status Record(const Recording &run, uint64_t bytes) {
    hcen_census *census = hcen_begin_heap(run.recorder);
    hcen_add(census, 1, bytes);
    hcen_end(census);
    return hcen_flush(run.recorder);
  }

  static Values Totals(const std::string &path) {
    Profile profile = ReadFile(path);
    EXPECT_TRUE(profile.damage.empty());
    Values totals;
    for (const Frame &frame : profile.frames) totals.push_back(frame.Total());
    return totals;
  }

  std::vector<std::string> Files(const std::string &pattern) const {
    glob_t found = {};
    glob((folder_ + pattern).c_str(), 0, nullptr, &found);
    std::vector<std::string> files(found.gl_pathv,
                                   found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return files;
  }

  Values TotalsOfAll(const std::string &pattern) const {
    Values all;
    for (const std::string &file : Files(pattern)) {
      for (uint64_t total : Totals(file)) all.push_back(total);
    }
    std::sort(all.begin(), all.end());
    return all;
  }

  static hcen_options Options(const std::string &text) {
    hcen_options options = {sizeof options};
    EXPECT_EQ(hcen_options_parse(text.c_str(), &options, nullptr, 0, nullptr),
              HCEN_OK);
    return options;
  }

  // Returns the child's wait status, which is zero if `body` returned true.
  int InChild(const std::function<bool()> &body) {
    child_ = fork();
    if (child_ == 0) _exit(body() ? 0 : 1);
    int status = -1;
    waitpid(child_, &status, 0);
    return status;
  }

  std::string Beside(pid_t process, const std::string &counter = "") const {
    return folder_ + "run." + std::to_string(process) + counter + ".census";
  }

  int Descriptor() const {
    struct stat wanted = {}, found = {};
    stat(path_.c_str(), &wanted);
    for (int descriptor = 0; descriptor < 256; descriptor++) {
      if (fstat(descriptor, &found) == 0 && found.st_ino == wanted.st_ino &&
          found.st_dev == wanted.st_dev)
        return descriptor;
    }
    return -1;
  }

  const std::string folder_ = ScratchFolder();
  const std::string path_ = folder_ + "run.census";
  pid_t child_ = 0;
};

TEST_F(OutputFile, IsNamedForTheProcessByDefault) {
  ASSERT_EQ(InChild([&] {
              hcen_config config = {sizeof config};
              return chdir(folder_.c_str()) == 0 &&
                     hcen_close(hcen_open(&config, nullptr), nullptr) ==
                         HCEN_OK;
            }),
            0);
  EXPECT_TRUE(
      ReadFile(folder_ + "heapcensus." + std::to_string(child_) + ".census")
          .finished);
  Record(Recording(To(folder_ + "100%%p%")), 1);
  EXPECT_EQ(Totals(folder_ + "100%p%"), Values{1});
}

TEST_F(OutputFile, ARerunMovesEachEarlierCensusAside) {
  for (uint64_t bytes : {1, 2, 3}) {
    Recording run(To(path_));
    Record(run, bytes);
    EXPECT_TRUE(run.reports.empty());
  }
  EXPECT_EQ(Totals(path_), Values{3});
  EXPECT_EQ(TotalsOfAll("run.old-*.census"), (Values{1, 2}));
}

TEST_F(OutputFile, ARestartKeepsTheRecordOfACrashAndItsPermissions) {
  ASSERT_EQ(InChild([&] {
              umask(077);
              Recording run(To(path_));
              Record(run, 1);
              return raise(SIGKILL) == 0;
            }),
            SIGKILL);
  Record(Recording(To(path_)), 2);
  EXPECT_EQ(Totals(path_), Values{2});
  EXPECT_EQ(TotalsOfAll("run.old-*.census"), Values{1});
  struct stat status = {};
  stat(path_.c_str(), &status);
  EXPECT_EQ(status.st_mode & 0777, 0600U);
}

TEST_F(OutputFile, LaterProcessesOfOneRunWriteBesideTheFirst) {
  hcen_options options = Options("run=nightly-7");
  hcen_config config = To(path_);
  config.options = &options;
  Record(Recording(config), 1);
  ASSERT_EQ(InChild([&] {
              Recording run(config);
              return Record(run, 2) == HCEN_OK && run.reports.empty();
            }),
            0);
  EXPECT_EQ(Totals(path_), Values{1});
  EXPECT_EQ(Totals(Beside(child_)), Values{2});
  EXPECT_EQ(ReadFile(Beside(child_)).notes["run"], "nightly-7");

  options = Options("run=nightly-8");
  Record(Recording(config), 3);
  EXPECT_EQ(Totals(path_), Values{3});
  EXPECT_EQ(TotalsOfAll("run.old-*.census"), Values{1});
}

TEST_F(OutputFile, MayHaveACommaInItsName) {
  hcen_options options = Options("out=" + folder_ + "a%cb.census,holders=on");
  hcen_config config = {};
  config.options = &options;
  Record(Recording(config), 1);
  EXPECT_EQ(Totals(folder_ + "a,b.census"), Values{1});
}

TEST_F(OutputFile, DoesNotStandInForARunWithAMistypedOption) {
  for (const std::string &text :
       {"out=" + path_ + ",interval=100", "hodlers=on,out=" + path_,
        "ot=" + path_, path_}) {
    Record(Recording(To(path_)), 1);
    const std::string flag = folder_ + "failed";
    std::ofstream(flag).close();
    ASSERT_EQ(InChild([&] {
                setenv("HEAPCENSUS", text.c_str(), 1);
                setenv("HEAPCENSUS_FAILED", flag.c_str(), 1);
                hcen_options options = {sizeof options};
                return !hcen_options_from_env(&options, nullptr, 0);
              }),
              0);
    EXPECT_NE(access(path_.c_str(), F_OK), 0) << text;
    EXPECT_NE(access(flag.c_str(), F_OK), 0) << text;
  }
  EXPECT_EQ(TotalsOfAll("run.old-*.census"), Values(4, 1));
}

TEST_F(OutputFile, AFailureRemovesNothingThatHasContents) {
  const std::string precious = folder_ + "precious";
  std::ofstream(precious) << "my thesis";
  setenv("HEAPCENSUS_FAILED", precious.c_str(), 1);
  EXPECT_EQ(Recording(To(folder_ + "no/such")).recorder, nullptr);
  unsetenv("HEAPCENSUS_FAILED");
  EXPECT_EQ(Contents(precious), "my thesis");
}

TEST_F(OutputFile, BothFilesOpenAfterCopytruncate) {
  hcen_config config = To(path_);
  config.job = "service";
  config.describe = [](void *, uint64_t, hcen_provenance *out) {
    hcen_provenance_set(out, "name", "Session");
    return HCEN_FOUND;
  };
  Recording run(config);
  Record(run, 1);
  std::ofstream(path_ + ".1") << Contents(path_);
  ASSERT_EQ(truncate(path_.c_str(), 0), 0);
  Record(run, 2);
  run.Close();
  EXPECT_EQ(Totals(path_ + ".1"), Values{1});
  EXPECT_EQ(Totals(path_), Values{2});
  Profile after = ReadFile(path_);
  EXPECT_TRUE(after.finished);
  EXPECT_EQ(after.notes["job"], "service");
  EXPECT_EQ(after.identities["object:1"].fields["name"], "Session");
}

TEST_F(OutputFile, ACapKeepsTheNewestFramesInFilesThatStandAlone) {
  constexpr uint64_t kFrames = 5000, kCap = 40 << 10;
  hcen_options options = Options("disk=40K");
  hcen_config config = To(path_);
  config.options = &options;
  config.job = "service";
  Recording run(config);
  for (uint64_t i = 1; i <= kFrames; i++) {
    Record(run, i);
    if (i % 50) continue;
    size_t bytes = 0;
    for (const std::string &file : Files("*")) bytes += Contents(file).size();
    ASSERT_LE(bytes, kCap);
    ASSERT_TRUE(i < kFrames / 2 || bytes > kCap * 2 / 3) << bytes;
  }
  run.Close();
  Values kept = TotalsOfAll("*.census");
  for (size_t i = 0; i < kept.size(); i++) {
    ASSERT_EQ(kept[i], kFrames - kept.size() + 1 + i);
  }
  EXPECT_EQ(Totals(path_).back(), kFrames);
  for (const std::string &file : Files("run.part-*.census")) {
    Profile part = ReadFile(file);
    EXPECT_TRUE(part.finished);
    EXPECT_EQ(part.notes["job"], "service");
    EXPECT_EQ(part.notes["profile"], ReadFile(path_).notes["profile"]);
  }
}

TEST_F(OutputFile, SomethingElseIsLeftAlone) {
  std::ofstream(path_) << "my thesis";
  Recording run(To(path_));
  Record(run, 1);
  EXPECT_EQ(Contents(path_), "my thesis");
  EXPECT_EQ(Totals(Beside(getpid())), Values{1});
  EXPECT_EQ(run.reports.at(0),
            path_ + " holds something other than a census; writing " +
                Beside(getpid()) + " instead");
}

TEST_F(OutputFile, RuntimesInOneProcessAndInAnotherEachKeepTheirData) {
  Recording first(To(path_)), second(To(path_)), third(To(path_));
  Record(first, 1);
  Record(second, 2);
  Record(third, 3);
  ASSERT_EQ(InChild([&] { return Record(Recording(To(path_)), 4) == HCEN_OK; }),
            0);
  Record(first, 5);
  EXPECT_EQ(Totals(path_), (Values{1, 5}));
  EXPECT_EQ(Totals(Beside(getpid())), Values{2});
  EXPECT_EQ(Totals(Beside(getpid(), "-2")), Values{3});
  EXPECT_EQ(Totals(Beside(child_)), Values{4});
}

TEST_F(OutputFile, AnUnwritablePathGetsOneMessage) {
  ASSERT_EQ(mkfifo(path_.c_str(), 0600), 0);
  const std::pair<std::string, std::string> cases[] = {
      {folder_ + "no/such", "No such file or directory"},
      {folder_, "not a regular file"},
      {path_, "not a regular file"}};
  for (const auto &[path, cause] : cases) {
    Recording run(To(path));
    EXPECT_EQ(run.recorder, nullptr);
    EXPECT_EQ(run.reports, std::vector<std::string>{std::string("cannot write ")
                                                        .append(path)
                                                        .append(": ")
                                                        .append(cause)});
  }
  EXPECT_EQ(Recording(To(std::string(5000, 'x'))).recorder, nullptr);
}

TEST_F(OutputFile, AFileSizeLimitStopsTheRecordingWithoutASignal) {
  ASSERT_EQ(InChild([&] {
              rlimit limit = {1000, 1000};
              setrlimit(RLIMIT_FSIZE, &limit);
              Recording run(To(path_));
              for (int i = 0; i < 100; i++) Record(run, 7);
              return run.Close() == HCEN_ERROR_IO && run.reports.size() == 1;
            }),
            0);
  Values totals = Totals(path_);
  EXPECT_GT(totals.size(), 10U);
  EXPECT_EQ(totals, Values(totals.size(), 7));
}

TEST_F(OutputFile, AKilledProcessKeepsEveryFlushedFrame) {
  ASSERT_EQ(InChild([&] {
              Recording run(To(path_));
              for (uint64_t bytes : {1, 2, 3}) Record(run, bytes);
              return raise(SIGKILL) == 0;
            }),
            SIGKILL);
  EXPECT_EQ(Totals(path_), (Values{1, 2, 3}));
  EXPECT_FALSE(ReadFile(path_).finished);
}

TEST_F(OutputFile, AForkedChildWritesNothingAndLeavesTheLock) {
  Recording run(To(path_));
  hcen_census *census = hcen_begin_heap(run.recorder);
  hcen_add(census, 1, 1);
  ASSERT_EQ(InChild([&] {
              hcen_end(census);
              return Record(run, 99) == HCEN_ERROR_FORKED &&
                     Descriptor() == -1 && run.Close() == HCEN_ERROR_FORKED &&
                     run.reports.empty();
            }),
            0);
  EXPECT_EQ(Recording(To(path_)).reports.size(), 1U);
  hcen_end(census);
  run.Close();
  EXPECT_EQ(Totals(path_), Values{1});
  EXPECT_TRUE(ReadFile(path_).finished);
}

TEST_F(OutputFile, IsNeitherInheritedNorAStandardStream) {
  EXPECT_EQ(InChild([&] {
              close(STDOUT_FILENO);
              Recording run(To(path_));
              return Descriptor() > STDERR_FILENO &&
                     (fcntl(Descriptor(), F_GETFD) & FD_CLOEXEC);
            }),
            0);
}

TEST_F(OutputFile, ADescriptorThatTheHostReusedIsNotTouched) {
  Recording run(To(path_));
  int ours = Descriptor();
  int hosts = open((folder_ + "log").c_str(), O_WRONLY | O_CREAT, 0600);
  ASSERT_EQ(dup2(hosts, ours), ours);
  EXPECT_EQ(Record(run, 1), HCEN_ERROR_IO);
  run.Close();
  EXPECT_EQ(write(ours, "log", 3), 3);
  EXPECT_EQ(Contents(folder_ + "log"), "log");
}

TEST_F(OutputFile, ReportingToAClosedPipeRaisesNoSignal) {
  EXPECT_EQ(InChild([] {
              int ends[2];
              if (pipe(ends) != 0 || dup2(ends[1], STDERR_FILENO) < 0)
                return false;
              signal(SIGPIPE, SIG_DFL);
              close(ends[0]);
              hcen_report_to_stderr(nullptr, "nobody listens");
              return true;
            }),
            0);
}

}  // namespace
}  // namespace support
