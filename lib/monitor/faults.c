#include "lib/monitor/faults.h"

#include <sys/resource.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/monitor/resident.h"

enum {
  /* A fault that copies its page also evicts what the caches held. */
  COST_PER_TIMED_COST = 2,
  FAULTS_WORTH_A_LOOK = 64
};

static uint64_t faults_so_far(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  return (uint64_t)usage.ru_minflt;
}

static uint64_t anonymous_pages(void) {
  return hcen_anonymous_bytes() / (uint64_t)sysconf(_SC_PAGESIZE);
}

hcen_faults hcen_faults_begin(volatile char *probe) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), pages = 0;
  uint64_t start = hcen_read_clock(CLOCK_THREAD_CPUTIME_ID);
  do {
    probe[pages * page] = 1;
  } while (++pages * page < HCEN_PROBE_BYTES);
  uint64_t cost = hcen_read_clock(CLOCK_THREAD_CPUTIME_ID) - start;
  uint64_t resident = anonymous_pages();
  return (hcen_faults){.protected_pages = resident,
                       .faults_seen = faults_so_far(),
                       .resident_pages = resident,
                       .cost_of_one_ns = cost / pages};
}

uint64_t hcen_faults_take_cost(hcen_faults *faults, bool clone_lives) {
  if (!faults->protected_pages) return 0;
  uint64_t count = faults_so_far() - faults->faults_seen;
  if (count < FAULTS_WORTH_A_LOOK) return 0;
  faults->faults_seen += count;
  /* Those that brought in new pages are the program's own. */
  uint64_t before = faults->resident_pages;
  faults->resident_pages = anonymous_pages();
  uint64_t growth =
      faults->resident_pages > before ? faults->resident_pages - before : 0;
  count = count > growth ? count - growth : 0;
  if (count > faults->protected_pages) count = faults->protected_pages;
  faults->protected_pages -= count;
  return count * faults->cost_of_one_ns *
         (clone_lives ? COST_PER_TIMED_COST : 1);
}
