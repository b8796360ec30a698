#include "lib/monitor/cgroup.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/compiler.h"
#include "lib/base/kernel_text.h"

typedef struct cgroup_version {
  const char *entry; /* In /proc/PID/cgroup, before the path. */
  const char *mount, *limit, *usage;
  const char *cache[2]; /* In memory.stat. */
} cgroup_version;

static const cgroup_version cgroup_versions[] = {
    {"\n0::",
     "/sys/fs/cgroup",
     "memory.max",
     "memory.current",
     {"\ninactive_file ", "\nactive_file "}},
    {":memory:",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"\ntotal_inactive_file ", "\ntotal_active_file "}}};

/* Version 1 spells "none" as a number near 2^63. */
#define NO_CGROUP_LIMIT (UINT64_C(1) << 62)

enum { CGROUP_TEXT = 4096, CGROUP_PATH = 1024 };

typedef struct memory_bounds {
  uint64_t limit, spare;
} memory_bounds;

static const char *read_beneath(const char *folder, const char *name,
                                char text[CGROUP_TEXT]) {
  char path[CGROUP_PATH + 64];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  text[0] = '\n';
  hcen_read_kernel_text(path, text + 1, CGROUP_TEXT - 1);
  return text;
}

static void bound_by_group(const cgroup_version *version, const char *folder,
                           memory_bounds *bounds) {
  char text[CGROUP_TEXT];
  uint64_t limit =
      hcen_number_after(read_beneath(folder, version->limit, text), "\n");
  if (limit == 0 || limit >= NO_CGROUP_LIMIT) return;
  uint64_t used =
      hcen_number_after(read_beneath(folder, version->usage, text), "\n");
  read_beneath(folder, "memory.stat", text);
  uint64_t room = limit + hcen_number_after(text, version->cache[0]) +
                  hcen_number_after(text, version->cache[1]);
  uint64_t spare = room > used ? room - used : 0;
  if (!bounds->limit || limit < bounds->limit) bounds->limit = limit;
  if (spare < bounds->spare) bounds->spare = spare;
}

/* A container may see its own group at the mount, whatever the path says. */
static memory_bounds cgroup_bounds(const char *root, const char *process) {
  memory_bounds bounds = {0, UINT64_MAX};
  char groups[CGROUP_TEXT], folder[CGROUP_PATH];
  snprintf(folder, sizeof folder, "%s/proc/%s", root, process);
  read_beneath(folder, "cgroup", groups);
  for (size_t i = 0; i < HCEN_COUNT_OF(cgroup_versions); i++) {
    const cgroup_version *version = &cgroup_versions[i];
    const char *path = strstr(groups, version->entry);
    if (!path) continue;
    path += strlen(version->entry);
    snprintf(folder, sizeof folder, "%s%s%.*s", root, version->mount,
             (int)strcspn(path, "\n"), path);
    for (size_t top = strlen(root) + strlen(version->mount);
         strlen(folder) >= top; *strrchr(folder, '/') = 0) {
      bound_by_group(version, folder, &bounds);
    }
  }
  return bounds;
}

uint64_t hcen_memory_limit(const char *root, const char *process) {
  return cgroup_bounds(root, process).limit;
}

uint64_t hcen_spare_memory(const char *root, const char *process) {
  uint64_t spare = cgroup_bounds(root, process).spare;
  char text[CGROUP_TEXT];
  uint64_t available =
      1024 * hcen_number_after(read_beneath(root, "proc/meminfo", text),
                               "\nMemAvailable:");
  return available && available < spare ? available : spare;
}
