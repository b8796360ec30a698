#include "tools/heapcensus/launch/resident_watch.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "heapcensus/monitor.h"
#include "lib/base/kernel_text.h"
#include "tools/heapcensus/cli/messages.h"

/* The wait between looks is a share of the run so far, within these bounds. */
enum { LOOKS_PER_DOUBLING = 300 };
static const uint64_t SHORTEST_WAIT_NS = 5000000;
static const uint64_t LONGEST_WAIT_NS = 10000000000;

enum { DEEPEST_DESCENDANT = 64 };

typedef struct process_size {
  pid_t pid;
  uint64_t pages;
} process_size;

static uint64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t elapsed_ns(void *watch) {
  return now_ns() - ((resident_watch *)watch)->start_ns;
}

static long peak_kib(int who) {
  struct rusage usage = {0};
  getrusage(who, &usage);
  return usage.ru_maxrss;
}

static void read_about(pid_t pid, const char *file, char *text, size_t size) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
  hcen_read_kernel_text(path, text, size);
}

static uint64_t resident_pages(pid_t pid) {
  char text[128] = "";
  read_about(pid, "statm", text, sizeof text);
  return strtoull(text + strcspn(text, " "), NULL, 10);
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it. */
static void find_largest(pid_t pid, int depth, process_size *largest) {
  uint64_t pages = resident_pages(pid);
  if (pages > largest->pages) *largest = (process_size){pid, pages};
  if (depth == DEEPEST_DESCENDANT) return;
  char text[4096];
  snprintf(text, sizeof text, "/proc/%d/task/*/children", pid);
  glob_t lists = {0};
  glob(text, GLOB_NOSORT, NULL, &lists);
  for (size_t i = 0; i < lists.gl_pathc; i++) {
    if (!hcen_read_kernel_text(lists.gl_pathv[i], text, sizeof text)) continue;
    long child;
    for (char *at = text; (child = strtol(at, &at, 10)) > 0;) {
      find_largest((pid_t)child, depth + 1, largest);
    }
  }
  globfree(&lists);
}

static void discard(resident_watch *watch) {
  hcen_close(watch->recorder, NULL);
  if (*watch->path) unlink(watch->path);
  watch->recorder = NULL;
  *watch->path = '\0';
}

static void note_number(const resident_watch *watch, const char *key,
                        long long number) {
  char digits[24];
  snprintf(digits, sizeof digits, "%lld", number);
  hcen_note(watch->recorder, key, digits);
}

static void follow(resident_watch *watch, pid_t pid) {
  discard(watch);
  int holder = hcen_create_beside(watch->names->path, "resident", DEFFILEMODE,
                                  watch->path);
  if (holder < 0) *watch->path = '\0';
  if (holder >= 0) close(holder);
  hcen_options options = {.size = sizeof options};
  snprintf(options.run, sizeof options.run, "%s", watch->names->id);
  hcen_buffer out = {0};
  append_out_pattern(&out, watch->path);
  hcen_config config = {.size = sizeof config,
                        .options = &options,
                        .out = hcen_buffer_text(&out),
                        .job = basename(watch->program),
                        .report = hcen_report_to_stderr,
                        .clock = elapsed_ns,
                        .context = watch};
  if (*config.out) watch->recorder = hcen_open(&config, NULL);
  hcen_buffer_free(&out);
  watch->is_over = !watch->recorder;
  watch->series = hcen_declare_process(watch->recorder);
  watch->followed = pid;
  watch->peak_pages = 0;
  *watch->followed_name = '\0';
  note_number(watch, "pid", pid);
}

/* A process changes its name with exec. */
static void record_frame(resident_watch *watch) {
  char name[sizeof watch->followed_name] = "";
  read_about(watch->followed, "comm", name, sizeof name);
  name[strcspn(name, "\n")] = '\0';
  uint64_t pages = resident_pages(watch->followed);
  if (!pages) return;
  if (pages > watch->peak_pages) watch->peak_pages = pages;
  /* The kernel cuts the name short, where the command line has all of it. */
  const char *program = basename(watch->program);
  if (strcmp(name, watch->followed_name) != 0) {
    bool is_program = strncmp(program, name, strlen(name)) == 0;
    hcen_note(watch->recorder, "job", is_program ? program : name);
    memcpy(watch->followed_name, name, sizeof name);
  }
  hcen_record_process(watch->series, watch->followed);
  hcen_flush(watch->recorder);
}

void begin_resident_watch(resident_watch *watch, const run_names *names,
                          const char *program) {
  /* A child's peak starts at its parent's size. */
  long own = peak_kib(RUSAGE_SELF), earlier = peak_kib(RUSAGE_CHILDREN);
  *watch =
      (resident_watch){.names = names,
                       .program = program,
                       .start_ns = now_ns(),
                       .inherited_peak_kib = own > earlier ? own : earlier};
}

uint64_t look_at_resident_size(void *context, pid_t program) {
  resident_watch *watch = context;
  struct stat facts;
  if (stat(watch->names->path, &facts) == 0 && facts.st_size > 0) {
    discard(watch);
    watch->is_over = true;
  }
  if (watch->is_over) return LONGEST_WAIT_NS;
  process_size largest = {program, 0};
  find_largest(program, 0, &largest);
  /* Two processes of about one size must not take turns. */
  uint64_t to_beat = watch->peak_pages + watch->peak_pages / 4;
  if (!watch->recorder ||
      (largest.pid != watch->followed && largest.pages > to_beat)) {
    follow(watch, largest.pid);
  }
  record_frame(watch);
  uint64_t wait_ns = elapsed_ns(watch) / LOOKS_PER_DOUBLING;
  return wait_ns < SHORTEST_WAIT_NS  ? SHORTEST_WAIT_NS
         : wait_ns > LONGEST_WAIT_NS ? LONGEST_WAIT_NS
                                     : wait_ns;
}

int end_resident_watch(resident_watch *watch, bool is_wanted) {
  if (!is_wanted || !watch->recorder) {
    discard(watch);
    return is_wanted ? fail("%s recorded nothing in %s", watch->program,
                            watch->names->path)
                     : STATUS_DONE;
  }
  long peak = peak_kib(RUSAGE_CHILDREN);
  if (peak > watch->inherited_peak_kib) {
    note_number(watch, "peak_resident_bytes", peak * 1024LL);
  }
  int status =
      hcen_close(watch->recorder, NULL) == HCEN_OK ? STATUS_DONE : STATUS_ERROR;
  return rename(watch->path, watch->names->path) == 0
             ? status
             : fail("cannot write %s: %s", watch->names->path, strerror(errno));
}
