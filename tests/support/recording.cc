#include "tests/support/recording.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string_view>
#include <tuple>

namespace support {
namespace {

std::string Name(const hcen_identity *identity, Profile *profile) {
  Identity &copy = profile->identities[identity->id];
  copy.lookup = identity->lookup;
  for (size_t i = 0; i < identity->field_count; i++) {
    copy.fields[identity->fields[i].key] = identity->fields[i].value;
  }
  return identity->id;
}

std::string Name(const hcen_key &key, Profile *profile) {
  if (key.identity) return Name(key.identity, profile);
  std::vector<std::string> names;
  for (const hcen_path_node *node = key.path; node; node = node->parent) {
    names.push_back(Name(node->identity, profile));
  }
  std::string text = "[";
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    text += name == names.rbegin() ? *name : " " + *name;
  }
  return text + "]";
}

void AddFrame(const hcen_frame &frame, Profile *profile) {
  const hcen_series_info &series = *frame.series;
  Frame copy{series.name, frame.time_ns, frame.cost_ns, frame.flags, {}};
  for (size_t row = 0; row < frame.row_count; row++) {
    std::string key;
    for (size_t i = 0; i < series.key_count; i++) {
      key += (i ? "/" : "") + Name(frame.buckets[row]->keys[i], profile);
    }
    const uint64_t *values = frame.values + row * series.value_count;
    copy.rows[key].assign(values, values + series.value_count);
  }
  profile->frames.push_back(std::move(copy));
}

void AddEvent(const hcen_event &event, Profile *profile) {
  if (event.kind == HCEN_EVENT_FRAME) AddFrame(*event.frame, profile);
  if (event.kind == HCEN_EVENT_NOTE) profile->notes[event.key] = event.text;
  if (event.kind == HCEN_EVENT_DAMAGE) profile->damage.emplace_back(event.text);
  if (event.kind == HCEN_EVENT_WARNING)
    profile->warnings.emplace_back(event.text);
  if (event.kind == HCEN_EVENT_MARKER) {
    profile->markers.emplace_back(event.time_ns, event.text);
  }
}

void *Resize(void *context, void *block, size_t old_size, size_t new_size) {
  auto &self = *static_cast<CheckedAllocator *>(context);
  if (new_size > 0) {
    size_t request = self.requests++;
    if (request == self.fail_at ||
        (self.keep_failing && request > self.fail_at)) {
      return nullptr;
    }
  }
  if (self.blocks[block] != old_size) self.wrong_sizes++;
  self.blocks.erase(block);
  self.live_bytes += new_size - old_size;
  self.peak_bytes = std::max(self.peak_bytes, self.live_bytes);
  if (new_size == 0) {
    free(block);
    return nullptr;
  }
  void *resized = realloc(block, new_size);
  self.blocks[resized] = new_size;
  return resized;
}

}  // namespace

bool Frame::operator==(const Frame &other) const {
  return std::tie(series, time_ns, cost_ns, flags, rows) ==
         std::tie(other.series, other.time_ns, other.cost_ns, other.flags,
                  other.rows);
}

uint64_t Frame::Total(size_t column) const {
  uint64_t total = 0;
  for (const auto &row : rows) total += row.second[column];
  return total;
}

bool Identity::operator==(const Identity &other) const {
  return lookup == other.lookup && fields == other.fields;
}

Profile Read(hcen_reader_config config) {
  Profile profile;
  config.size = sizeof config;
  hcen_reader *reader = hcen_reader_open(&config, &profile.error);
  const hcen_event *event = nullptr;
  while (reader &&
         hcen_reader_next(reader, &event, &profile.error) == HCEN_OK) {
    AddEvent(*event, &profile);
    profile.finished = event->finished;
    if (event->kind == HCEN_EVENT_END) break;
  }
  hcen_reader_close(reader);
  return profile;
}

Profile ReadBytes(const std::string &bytes, hcen_allocator allocator) {
  std::string_view rest = bytes;
  hcen_reader_config config = {};
  config.allocator = allocator;
  config.source.context = &rest;
  config.source.read = [](void *context, void *out, size_t capacity) {
    auto &left = *static_cast<std::string_view *>(context);
    size_t given = left.copy(static_cast<char *>(out), capacity);
    left.remove_prefix(given);
    return static_cast<ptrdiff_t>(given);
  };
  return Read(config);
}

Profile ReadFile(const std::string &path) {
  hcen_reader_config config = {};
  config.path = path.c_str();
  return Read(config);
}

Recording::Recording(hcen_config config) {
  config.size = sizeof config;
  config.context = this;
  config.clock = [](void *self) { return static_cast<Recording *>(self)->now; };
  config.report = [](void *self, const char *message) {
    static_cast<Recording *>(self)->reports.emplace_back(message);
  };
  if (!config.sink.write && !config.out && !config.options) {
    config.sink.context = &bytes;
    config.sink.write = [](void *out, const void *data, size_t length) {
      static_cast<std::string *>(out)->append(static_cast<const char *>(data),
                                              length);
      return static_cast<ptrdiff_t>(length);
    };
  }
  recorder = hcen_open(&config, nullptr);
}

Recording::~Recording() { Close(); }

hcen_domain *Recording::Domain(const char *name, hcen_describe_fn describe,
                               void *context) {
  hcen_domain_config config = {sizeof config, name, describe, context};
  return hcen_declare_domain(recorder, &config);
}

hcen_series *Recording::Series(const char *name,
                               std::vector<hcen_key_column> keys,
                               std::vector<hcen_value_column> values) {
  hcen_series_config config = {sizeof config, name,          keys.data(),
                               keys.size(),   values.data(), values.size()};
  return hcen_declare_series(recorder, &config);
}

hcen_status Recording::Close() {
  hcen_status status = hcen_close(recorder, nullptr);
  recorder = nullptr;
  return status;
}

Profile Recording::Finish() {
  Close();
  return ReadBytes(bytes);
}

hcen_allocator CheckedAllocator::Get() { return {Resize, this}; }

std::string ScratchFolder() {
  const char *parent = getenv("TEST_TMPDIR");
  std::string folder = std::string(parent ? parent : "/tmp") + "/census-XXXXXX";
  if (!mkdtemp(folder.data())) abort();
  return folder + "/";
}

std::string Contents(const std::string &path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace support
