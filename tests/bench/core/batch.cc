// Counts the same objects with heapcensus, absl::flat_hash_map and uthash.
//   batch PATTERN IDENTITIES OBJECTS FRAMES
// Prints the best nanoseconds an object of each, then our peak bytes over
// FRAMES recorded frames.
#include <absl/container/flat_hash_map.h>
#include <uthash.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "heapcensus/record.h"

namespace {

using Objects = std::vector<hcen_object>;

struct Counts {
  uint64_t bytes = 0;
  uint64_t objects = 0;
};

// By default like info tables: aligned, and unevenly spaced.
std::vector<uint64_t> MakeIdentities(const std::string &pattern, size_t count,
                                     std::mt19937_64 &random) {
  std::vector<uint64_t> identities(count);
  uint64_t address = 0x400000;
  for (uint64_t i = 0; i < count; i++) {
    address += 8 * (3 + random() % 30);
    identities[i] = pattern == "low-bits"    ? 0x7f0000000000 + i
                    : pattern == "high-bits" ? i << 44
                                             : address;
  }
  std::shuffle(identities.begin(), identities.end(), random);
  return identities;
}

Objects MakeObjects(const std::string &pattern, size_t distinct, size_t count) {
  std::mt19937_64 random(1);
  std::vector<uint64_t> identities = MakeIdentities(pattern, distinct, random);
  std::vector<double> weights(distinct);
  for (size_t i = 0; i < distinct; i++) weights[i] = 1.0 / double(i + 1);
  std::discrete_distribution<size_t> zipf(weights.begin(), weights.end());
  Objects objects;
  while (objects.size() < count) {
    size_t rank = pattern == "zipf" ? zipf(random) : random() % distinct;
    size_t run = pattern == "runs" ? 1 + random() % 32 : 1;
    objects.insert(objects.end(), run, {identities[rank], 16 + 8 * (rank % 6)});
  }
  objects.resize(count);
  return objects;
}

uint64_t CountWithAbseil(const Objects &objects) {
  absl::flat_hash_map<uint64_t, Counts> table;
  for (const hcen_object &object : objects) {
    Counts &counts = table[object.identity];
    counts.bytes += object.bytes;
    counts.objects++;
  }
  uint64_t total = 0;
  for (const auto &entry : table) total += entry.second.bytes;
  return total;
}

struct Entry {
  uint64_t identity;
  Counts counts;
  UT_hash_handle hh;
};

uint64_t CountWithUthash(const Objects &objects) {
  Entry *table = nullptr;
  for (const hcen_object &object : objects) {
    Entry *entry = nullptr;
    HASH_FIND(hh, table, &object.identity, sizeof object.identity, entry);
    if (!entry) {
      entry = new Entry{object.identity};
      HASH_ADD(hh, table, identity, sizeof entry->identity, entry);
    }
    entry->counts.bytes += object.bytes;
    entry->counts.objects++;
  }
  uint64_t total = 0;
  Entry *entry = table;
  HASH_CLEAR(hh, table);
  while (entry) {
    total += entry->counts.bytes;
    delete std::exchange(entry, static_cast<Entry *>(entry->hh.next));
  }
  return total;
}

size_t live_bytes = 0;
size_t peak_bytes = 0;

hcen_recorder *OpenRecorder() {
  hcen_config config = {sizeof config};
  config.sink.write = [](void *, const void *, size_t length) {
    return static_cast<ptrdiff_t>(length);
  };
  config.allocator.resize = [](void *, void *block, size_t old_size,
                               size_t new_size) -> void * {
    live_bytes += new_size - old_size;
    peak_bytes = std::max(peak_bytes, live_bytes);
    if (new_size > 0) return realloc(block, new_size);
    free(block);
    return nullptr;
  };
  return hcen_open(&config, nullptr);
}

// A new recorder, so that like its peers it starts with no idea of the size.
uint64_t CountWithHeapcensus(const Objects &objects) {
  hcen_recorder *recorder = OpenRecorder();
  hcen_census *census = hcen_begin_heap(recorder);
  hcen_add_batch(census, objects.data(), objects.size());
  uint64_t total = hcen_total(census);
  hcen_close(recorder, nullptr);
  return total;
}

size_t PeakBytes(const Objects &objects, int frames) {
  peak_bytes = 0;
  hcen_recorder *recorder = OpenRecorder();
  for (; frames > 0; frames--) {
    hcen_census *census = hcen_begin_heap(recorder);
    hcen_add_batch(census, objects.data(), objects.size());
    hcen_end(census);
    hcen_flush(recorder);
  }
  hcen_close(recorder, nullptr);
  return peak_bytes;
}

double CpuNanoseconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return double(now.tv_sec) * 1e9 + double(now.tv_nsec);
}

template <typename Count>
void Time(double *best, uint64_t expected, Count count) {
  double start = CpuNanoseconds();
  uint64_t total = count();
  *best = std::min(*best, CpuNanoseconds() - start);
  if (total != expected) abort();
}

}  // namespace

int main(int argc, char **argv) {
  if (argc != 5) return 2;
  Objects objects =
      MakeObjects(argv[1], std::stoul(argv[2]), std::stoul(argv[3]));
  uint64_t expected = 0;
  for (const hcen_object &object : objects) expected += object.bytes;

  double ours = 1e18, abseil = 1e18, uthash = 1e18;
  for (int round = 0; round < 3; round++) {
    Time(&ours, expected, [&] { return CountWithHeapcensus(objects); });
    Time(&abseil, expected, [&] { return CountWithAbseil(objects); });
    Time(&uthash, expected, [&] { return CountWithUthash(objects); });
  }
  auto count = static_cast<double>(objects.size());
  printf("%f %f %f %zu\n", ours / count, abseil / count, uthash / count,
         PeakBytes(objects, std::stoi(argv[4])));
  return 0;
}
