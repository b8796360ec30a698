/* The limits that the kernel puts on a process's memory. `root` goes before
 * /proc and /sys, and `process` is an id or "self". */
#ifndef HCEN_MONITOR_CGROUP_H
#define HCEN_MONITOR_CGROUP_H

#include <stdint.h>

/* The lowest limit of its cgroup and those above; zero if there is none. */
uint64_t hcen_memory_limit(const char *root, const char *process);

/* How much more it could use before a limit, or the machine's memory, ran out.
 * Cached files do not count as used. */
uint64_t hcen_spare_memory(const char *root, const char *process);

#endif
