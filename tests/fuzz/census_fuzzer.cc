// The census reader, on raw bytes and on records with their checksums mended,
// which a fuzzer could not guess.
#include <set>
#include <string>

#include "tests/fuzz/import_checks.h"

extern "C" {
#include "lib/format/wire.h"
}

namespace {

void Append(std::string *file, const hcen_header &header) {
  uint8_t bytes[HCEN_HEADER_SIZE];
  hcen_header_encode(&header, bytes);
  file->append(bytes, bytes + sizeof bytes);
}

// The input is read as records of a type byte, a length byte and a payload.
std::string WithChecksums(const uint8_t *data, size_t size) {
  std::string file;
  Append(&file, {true, HCEN_FORMAT_VERSION});
  for (size_t at = 0; at + 2 <= size;) {
    const uint8_t *payload = data + at + 2;
    auto length =
        static_cast<uint32_t>(std::min<size_t>(data[at + 1], size - at - 2));
    Append(&file, {false, 0, data[at] % 16U, data[at] / 128U, length,
                   hcen_checksum(payload, length)});
    file.append(payload, payload + length);
    at += 2 + length;
  }
  return file;
}

void CheckFrame(const hcen_frame &frame) {
  std::set<std::string> ids;
  for (size_t row = 0; row < frame.row_count; row++) {
    const hcen_bucket *bucket = frame.buckets[row];
    fuzz::Require(ids.insert(bucket->id).second);
    for (const hcen_path_node *node = bucket->path; node; node = node->parent) {
      fuzz::Require(node->depth ==
                    1 + (node->parent ? node->parent->depth : 0));
    }
  }
}

void Read(const std::string &file) {
  hcen_input *input =
      hcen_input_open_memory("fuzz", file.data(), file.size(), nullptr);
  const hcen_event *event = nullptr;
  while (input && hcen_input_next(input, &event, nullptr) == HCEN_OK &&
         event->kind != HCEN_EVENT_END) {
    if (event->frame) CheckFrame(*event->frame);
    if (event->text) fuzz::Require(std::strlen(event->text) <= HCEN_MAX_TEXT);
  }
  hcen_input_close(input);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Read(std::string(HCEN_MAGIC).append(data, data + size));
  Read(WithChecksums(data, size));
  return 0;
}
