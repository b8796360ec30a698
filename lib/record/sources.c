#include "lib/record/sources.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/hash.h"
#include "lib/base/kernel_text.h"

enum { LARGEST_SOURCE = 32 << 20 };

/* The words of an entry in `known`. */
enum { SOURCE_NAME, SOURCE_STATE, SOURCE_HASH };

enum { SOURCE_UNSEEN, SOURCE_UNREADABLE, SOURCE_CHANGED, SOURCE_HASHED };

#if defined(__APPLE__)
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

static uint64_t when_process_began(void) {
  uint64_t now = hcen_read_clock(CLOCK_REALTIME);
#if defined(__linux__)
  uint64_t start = hcen_process_start_ns();
  /* The kernel rounds the start down to a tick. */
  uint64_t rounded_up = start + HCEN_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
  uint64_t uptime = hcen_read_clock(CLOCK_BOOTTIME);
  if (start && rounded_up < uptime) return now - (uptime - rounded_up);
#endif
  return now;
}

void hcen_sources_init(hcen_sources *sources, hcen_budget *budget,
                       bool is_compiled) {
  if (!getcwd(sources->directory, sizeof sources->directory)) {
    sources->directory[0] = 0;
  }
  struct stat executable;
  sources->is_compiled = is_compiled;
  if (!is_compiled) {
    sources->trusted_until_ns = when_process_began();
  } else if (stat("/proc/self/exe", &executable) == 0) {
    sources->trusted_until_ns = hcen_nanoseconds(executable.st_mtim);
  }
  sources->known = hcen_map_make(budget, 1, 2);
}

static bool is_too_new(const hcen_sources *sources, const struct stat *status) {
  /* A file that is moved into place keeps its time of modification. */
  return hcen_nanoseconds(status->st_mtim) > sources->trusted_until_ns ||
         (!sources->is_compiled &&
          hcen_nanoseconds(status->st_ctim) > sources->trusted_until_ns);
}

static uint64_t hash_open_source(const hcen_sources *sources, int descriptor,
                                 hcen_buffer *text, uint64_t *hash) {
  struct stat status;
  if (fstat(descriptor, &status) != 0) return SOURCE_UNREADABLE;
  size_t size = (size_t)status.st_size;
  if (size > LARGEST_SOURCE || !hcen_buffer_reserve(text, size + 1) ||
      read(descriptor, text->bytes, size + 1) != status.st_size ||
      fstat(descriptor, &status) != 0) {
    return SOURCE_UNREADABLE;
  }
  *hash = hcen_hash(text->bytes, size, 0);
  return is_too_new(sources, &status) ? SOURCE_CHANGED : SOURCE_HASHED;
}

static uint64_t hash_source(const hcen_sources *sources, const char *file,
                            hcen_buffer *text, uint64_t *hash) {
  char path[HCEN_FILE_PATH_SIZE];
  struct stat status;
  /* Merely opening a device or a pipe could have an effect. */
  if (snprintf(path, sizeof path, "%s/%s",
               file[0] == '/' ? "" : sources->directory,
               file) >= HCEN_FILE_PATH_SIZE ||
      stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
    return SOURCE_UNREADABLE;
  }
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor < 0) return SOURCE_UNREADABLE;
  uint64_t state = hash_open_source(sources, descriptor, text, hash);
  close(descriptor);
  return state;
}

bool hcen_sources_add_hash(hcen_sources *sources, hcen_fields *fields) {
  const char *file = hcen_fields_get(fields, "file");
  if (!file || hcen_fields_get(fields, "source_hash")) return true;
  uint64_t unkept[] = {hcen_hash(file, strlen(file), 0), SOURCE_UNSEEN, 0};
  uint64_t *entry = hcen_map_intern(&sources->known, unkept);
  if (!entry) entry = unkept;
  if (entry[SOURCE_STATE] == SOURCE_UNSEEN) {
    hcen_buffer text = {.allocator = fields->text.allocator};
    entry[SOURCE_STATE] =
        hash_source(sources, file, &text, &entry[SOURCE_HASH]);
    bool starved = text.failed;
    hcen_buffer_free(&text);
    if (starved) return false;
  }
  if (entry[SOURCE_STATE] == SOURCE_UNREADABLE) return true;
  char value[17] = "changed";
  if (entry[SOURCE_STATE] == SOURCE_HASHED) {
    snprintf(value, sizeof value, "%016" PRIx64, entry[SOURCE_HASH]);
  }
  return hcen_fields_set(fields, "source_hash", value, HCEN_MAX_FIELDS) !=
         HCEN_ERROR_MEMORY;
}
