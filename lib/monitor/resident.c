#include "lib/monitor/resident.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/base/kernel_text.h"
#include "lib/monitor/cgroup.h"
#include "lib/record/recorder.h"

const hcen_value_column hcen_part_columns[HCEN_PARTS] = {
    {"resident_bytes", "bytes", HCEN_LEVEL},
    {"live_bytes", "bytes", HCEN_LEVEL},
    {"garbage_bytes", "bytes", HCEN_LEVEL},
    {"collector_free_bytes", "bytes", HCEN_LEVEL},
    {"stack_bytes", "bytes", HCEN_LEVEL},
    {"malloc_used_bytes", "bytes", HCEN_LEVEL},
    {"malloc_free_bytes", "bytes", HCEN_LEVEL},
    {"mapped_bytes", "bytes", HCEN_LEVEL},
    {"lazy_free_bytes", "bytes", HCEN_LEVEL},
    {"recording_bytes", "bytes", HCEN_LEVEL},
    {"other_bytes", "bytes", HCEN_LEVEL}};

/* ---- What the kernel says ---- */

typedef struct kernel_figures {
  uint64_t anonymous, files;
} kernel_figures;

static bool read_kernel_figures(const char *process, kernel_figures *figures) {
  char path[64], text[256];
  snprintf(path, sizeof path, "/proc/%s/statm", process);
  hcen_read_kernel_text(path, text, sizeof text);
  const char *second = strchr(text, ' ');
  if (!second) return false;
  uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
  uint64_t resident = page * hcen_number_after(second, " ");
  figures->files = page * hcen_number_after(second + 1, " ");
  figures->anonymous = resident - figures->files;
  return resident > 0 && resident >= figures->files;
}

uint64_t hcen_anonymous_bytes(void) {
  kernel_figures kernel;
  return read_kernel_figures("self", &kernel) ? kernel.anonymous : 0;
}

uint64_t hcen_peak_resident_bytes(void) {
  char text[4096];
  hcen_read_kernel_text("/proc/self/status", text, sizeof text);
  return 1024 * hcen_number_after(text, "\nVmHWM:");
}

typedef enum mapping_kind {
  MAPPING_OTHER,
  MAPPING_FILE,
  MAPPING_FILE_DATA,
  MAPPING_BSS,
  MAPPING_COMPILED_CODE,
  MAPPING_GUARD,
  MAPPING_STACK
} mapping_kind;

typedef struct smaps_reader {
  hcen_mappings found;
  mapping_kind kind;
  uint64_t end;
  uint64_t thread_stack_size;
} smaps_reader;

/* A larger mapping after a file's data may be anything that was put there. */
enum { LARGEST_BSS = 1 << 20, LARGEST_GUARD = 64 << 10 };

static void begin_mapping(smaps_reader *reader, const char *line) {
  char *rest = NULL;
  uint64_t start = strtoull(line, &rest, 16);
  uint64_t end = strtoull(rest + (*rest == '-'), &rest, 16);
  mapping_kind before = start == reader->end ? reader->kind : MAPPING_OTHER;
  reader->end = end;
  reader->kind = MAPPING_OTHER;
  if (strchr(rest, '/')) {
    reader->kind = strncmp(rest, " rw", 3) ? MAPPING_FILE : MAPPING_FILE_DATA;
  } else if (strcspn(rest, "x") == strlen(" rw")) {
    reader->kind = MAPPING_COMPILED_CODE;
  } else if (strncmp(rest, " ---", 4) == 0) {
    if (end - start <= LARGEST_GUARD) reader->kind = MAPPING_GUARD;
  } else if (strstr(rest, "[stack]") ||
             (before == MAPPING_GUARD &&
              end - start == reader->thread_stack_size)) {
    reader->kind = MAPPING_STACK;
  } else if (before == MAPPING_FILE_DATA && end - start <= LARGEST_BSS &&
             !strchr(rest, '[')) {
    reader->kind = MAPPING_BSS;
  }
}

static uint64_t *bytes_of_kind(hcen_mappings *found, mapping_kind kind) {
  if (kind == MAPPING_STACK) return &found->stack_bytes;
  return kind == MAPPING_COMPILED_CODE ? &found->executable_bytes
                                       : &found->data_bytes;
}

static void read_smaps_line(smaps_reader *reader, const char *line) {
  hcen_mappings *found = &reader->found;
  if (line[0] < 'A' || line[0] > 'Z') {
    begin_mapping(reader, line);
  } else if (strncmp(line, "LazyFree:", strlen("LazyFree:")) == 0) {
    found->lazy_free_bytes += 1024 * hcen_number_after(line, ":");
  } else if (reader->kind != MAPPING_OTHER &&
             strncmp(line, "Anonymous:", strlen("Anonymous:")) == 0) {
    *bytes_of_kind(found, reader->kind) += 1024 * hcen_number_after(line, ":");
  }
}

static hcen_mappings read_own_mappings(void) {
  enum { STACK_WITHOUT_LIMIT = 2 << 20 };
  struct rlimit stack = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_STACK, &stack);
  smaps_reader reader = {.thread_stack_size = stack.rlim_cur == RLIM_INFINITY
                                                  ? STACK_WITHOUT_LIMIT
                                                  : stack.rlim_cur};
  int descriptor = open("/proc/self/smaps", O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return reader.found;
  char text[8192];
  size_t length = 0;
  for (ssize_t more;
       (more = read(descriptor, text + length, sizeof text - length)) > 0;) {
    length += (size_t)more;
    char *line = text;
    for (char *end; (end = memchr(line, '\n', length)); line = end + 1) {
      *end = 0;
      read_smaps_line(&reader, line);
      length -= (size_t)(end + 1 - line);
    }
    memmove(text, line, length);
  }
  close(descriptor);
  return reader.found;
}

/* Where part of the range is not mapped, it is halved until that is known. */
static uint64_t resident_pages(char *start, size_t pages, size_t page) {
  /* A byte for each page, of which eight are summed at a time. */
  static const uint64_t LOW_BITS = UINT64_C(0x0101010101010101);
  uint64_t states[512];
  size_t words = (pages + 7) / 8;
  if (pages > 0 && pages <= sizeof states) states[words - 1] = 0;
  if (pages <= sizeof states &&
      mincore(start, pages * page, (unsigned char *)states) == 0) {
    uint64_t resident = 0;
    for (size_t i = 0; i < words; i++)
      resident += (states[i] & LOW_BITS) * LOW_BITS >> 56;
    return resident;
  }
  if (pages <= 1) return 0;
  return resident_pages(start, pages / 2, page) +
         resident_pages(start + pages / 2 * page, pages - pages / 2, page);
}

uint64_t hcen_resident_bytes(const void *start, size_t length) {
  int saved_errno = errno;
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  size_t before = (uintptr_t)start % page;
  uint64_t bytes =
      page * resident_pages((char *)start - before,
                            (before + length + page - 1) / page, page);
  errno = saved_errno;
  return bytes < length ? bytes : length;
}

/* ---- Splitting it ---- */

typedef struct malloc_figures {
  uint64_t used, free;
  uint64_t recording; /* With its mappings, and not in `used`. */
} malloc_figures;

static malloc_figures read_malloc_figures(void) {
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
  struct mallinfo2 info = mallinfo2();
  return (malloc_figures){info.uordblks + info.hblkhd, info.fordblks, 0};
#else
  return (malloc_figures){0};
#endif
}

static uint64_t excess(uint64_t bytes, uint64_t over) {
  return bytes > over ? bytes - over : 0;
}

static uint64_t take_part(uint64_t *from, uint64_t wanted) {
  uint64_t taken = wanted < *from ? wanted : *from;
  *from -= taken;
  return taken;
}

/* Pages that were never touched are not resident, and only the kernel knows
 * which those are. So the surest claims are served first, and free space last.
 */
static void split_anonymous(const kernel_figures *kernel,
                            const hcen_heap_sizes *sizes,
                            const malloc_figures *from_malloc,
                            const hcen_mappings *mappings,
                            uint64_t parts[HCEN_PARTS]) {
  uint64_t left = kernel->anonymous;
  uint64_t heap =
      sizes->resident_bytes ? sizes->resident_bytes : sizes->heap_bytes;
  uint64_t used = take_part(&heap, sizes->used_bytes);
  uint64_t live = take_part(&used, sizes->live_bytes);
  parts[HCEN_PART_RESIDENT] = kernel->anonymous + kernel->files;
  parts[HCEN_PART_LAZY_FREE] = take_part(&left, mappings->lazy_free_bytes);
  parts[HCEN_PART_MAPPED] =
      kernel->files + take_part(&left, mappings->data_bytes);
  parts[HCEN_PART_STACK] =
      take_part(&left, mappings->stack_bytes + sizes->stack_bytes);
  parts[HCEN_PART_LIVE] = take_part(&left, live);
  parts[HCEN_PART_GARBAGE] = take_part(&left, used);
  uint64_t collector_free = sizes->resident_bytes ? take_part(&left, heap) : 0;
  parts[HCEN_PART_MALLOC_USED] =
      take_part(&left, excess(from_malloc->used, sizes->malloc_bytes));
  parts[HCEN_PART_RECORDING] = take_part(&left, from_malloc->recording);
  parts[HCEN_PART_COLLECTOR_FREE] =
      sizes->resident_bytes ? collector_free : take_part(&left, heap);
  parts[HCEN_PART_MAPPED] += take_part(&left, mappings->executable_bytes);
  parts[HCEN_PART_MALLOC_FREE] = take_part(&left, from_malloc->free);
  parts[HCEN_PART_OTHER] = left;
}

bool hcen_split_own_memory(const hcen_heap_sizes *sizes, hcen_own_sizes own,
                           hcen_mappings *mappings,
                           uint64_t parts[HCEN_PARTS]) {
  kernel_figures kernel;
  if (!read_kernel_figures("self", &kernel)) return false;
  malloc_figures from_malloc = read_malloc_figures();
  from_malloc.used = excess(from_malloc.used, own.malloc_bytes);
  from_malloc.recording = own.bytes;
  split_anonymous(&kernel, sizes, &from_malloc, mappings, parts);
  uint64_t moved = excess(parts[HCEN_PART_OTHER], mappings->other_bytes) +
                   excess(mappings->other_bytes, parts[HCEN_PART_OTHER]);
  if (!mappings->stack_bytes || mappings->lazy_free_bytes ||
      moved > parts[HCEN_PART_RESIDENT] / 100) {
    *mappings = read_own_mappings();
    split_anonymous(&kernel, sizes, &from_malloc, mappings, parts);
    mappings->other_bytes = parts[HCEN_PART_OTHER];
  }
  return true;
}

/* ---- Another process ---- */

hcen_series *hcen_declare_process(hcen_recorder *recorder) {
  const hcen_value_column columns[] = {hcen_part_columns[HCEN_PART_RESIDENT],
                                       hcen_part_columns[HCEN_PART_MAPPED],
                                       hcen_part_columns[HCEN_PART_OTHER]};
  hcen_series_config config = {.size = sizeof config,
                               .name = "process",
                               .values = columns,
                               .value_count = HCEN_COUNT_OF(columns)};
  return hcen_declare_series(recorder, &config);
}

bool hcen_record_process(hcen_series *series, long pid) {
  char process[24], digits[24];
  snprintf(process, sizeof process, "%ld", pid);
  kernel_figures kernel;
  if (!series || !read_kernel_figures(process, &kernel)) return false;
  uint64_t limit = hcen_memory_limit("", process);
  snprintf(digits, sizeof digits, "%" PRIu64, limit);
  if (limit) hcen_note(series->recorder, "memory_limit_bytes", digits);
  hcen_gauge(series, (const uint64_t[HCEN_MAX_VALUE_COLUMNS]){
                         kernel.anonymous + kernel.files, kernel.files,
                         kernel.anonymous});
  return true;
}
