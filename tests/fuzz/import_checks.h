// What must hold for whatever bytes an importer is given.
#ifndef HCEN_TESTS_FUZZ_IMPORT_CHECKS_H
#define HCEN_TESTS_FUZZ_IMPORT_CHECKS_H

#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <string>

extern "C" {
#include "lib/profile/input.h"
}

namespace fuzz {

inline void Require(bool holds) {
  if (!holds) std::abort();
}

// Reads one pass and gives a summary of it; an empty one after an error.
inline std::string ReadPass(hcen_input *input) {
  std::string summary;
  std::map<const hcen_series_info *, uint64_t> latest;
  const hcen_event *event = nullptr;
  while (hcen_input_next(input, &event, nullptr) == HCEN_OK) {
    summary += std::to_string(event->kind) + " ";
    if (event->kind == HCEN_EVENT_END) return summary;
    if (event->kind != HCEN_EVENT_FRAME) {
      Require(std::strlen(event->text) <= HCEN_MAX_TEXT);
      summary += event->text;
      continue;
    }
    const hcen_frame *frame = event->frame;
    Require(frame->row_count > 0 && frame->time_ns >= latest[frame->series]);
    latest[frame->series] = frame->time_ns;
    std::set<std::string> ids;
    for (size_t row = 0; row < frame->row_count; row++) {
      Require(ids.insert(frame->buckets[row]->id).second);
      summary += frame->buckets[row]->id;
      summary +=
          std::to_string(frame->values[row * frame->series->value_count]);
    }
  }
  return "";
}

// Frames are in order, no bucket has two rows, and a second pass is the same.
inline void Import(std::string start, const uint8_t *data, size_t size) {
  start.append(data, data + size);
  hcen_input *input =
      hcen_input_open_memory("fuzz", start.data(), start.size(), nullptr);
  if (input && std::strcmp(hcen_input_format(input), "census") != 0) {
    std::string first = ReadPass(input);
    if (hcen_input_rewind(input, nullptr) == HCEN_OK) {
      Require(ReadPass(input) == first);
    }
  }
  hcen_input_close(input);
}

}  // namespace fuzz

#endif
