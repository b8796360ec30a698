// Records into memory and reads back, through the public API alone.
#ifndef HCEN_TESTS_SUPPORT_RECORDING_H
#define HCEN_TESTS_SUPPORT_RECORDING_H

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "heapcensus/read.h"
#include "heapcensus/record.h"

namespace support {

using Values = std::vector<uint64_t>;

// A row's key is its identities' ids. A path is "[outer inner]", and columns
// are joined by "/".
using Rows = std::map<std::string, Values>;

struct Frame {
  std::string series;
  uint64_t time_ns = 0;
  uint64_t cost_ns = 0;
  unsigned flags = 0;
  Rows rows;

  bool operator==(const Frame &other) const;
  uint64_t Total(size_t column = 0) const;
};

struct Identity {
  hcen_lookup lookup = HCEN_NO_MAP;
  std::map<std::string, std::string> fields;

  bool operator==(const Identity &other) const;
};

struct Profile {
  hcen_error error = {};
  bool finished = false;
  std::vector<Frame> frames;
  std::map<std::string, Identity> identities;
  std::vector<std::pair<uint64_t, std::string>> markers;
  std::map<std::string, std::string> notes;
  std::vector<std::string> damage;
  std::vector<std::string> warnings;
};

Profile Read(hcen_reader_config config);
Profile ReadBytes(const std::string &bytes, hcen_allocator allocator = {});
Profile ReadFile(const std::string &path);

// A recorder with a sink in memory and a clock that the test moves.
class Recording {
 public:
  explicit Recording(hcen_config config = {});
  Recording(const Recording &) = delete;
  Recording &operator=(const Recording &) = delete;
  ~Recording();

  hcen_domain *Domain(const char *name, hcen_describe_fn describe = nullptr,
                      void *context = nullptr);
  hcen_series *Series(const char *name, std::vector<hcen_key_column> keys,
                      std::vector<hcen_value_column> values = {});
  hcen_status Close();
  Profile Finish();

  std::string bytes;
  std::vector<std::string> reports;
  uint64_t now = 0;
  hcen_recorder *recorder = nullptr;
};

// Checks the sizes that it is told, and fails on demand. Not thread-safe.
struct CheckedAllocator {
  hcen_allocator Get();

  size_t fail_at = SIZE_MAX;  // The number of the request, from 0.
  bool keep_failing = false;
  size_t requests = 0;
  size_t live_bytes = 0;
  size_t peak_bytes = 0;
  size_t wrong_sizes = 0;
  std::map<void *, size_t> blocks;
};

// A new, empty folder, with a slash at its end.
std::string ScratchFolder();
std::string Contents(const std::string &path);

}  // namespace support

#endif
