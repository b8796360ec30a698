// The output file: other owners, limits, forks and kills.
#include <gtest/gtest.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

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

TEST_F(OutputFile, ARerunReplacesAnEarlierCensus) {
  Record(Recording(To(path_)), UINT64_MAX);
  Recording again(To(path_));
  Record(again, 2);
  again.Close();
  EXPECT_EQ(Totals(path_), Values{2});
  EXPECT_TRUE(again.reports.empty());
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
