// A runtime for the sampler to sample: its stacks are whatever a test says.
#ifndef HCEN_TESTS_SAMPLER_HOST_H
#define HCEN_TESTS_SAMPLER_HOST_H

#include <gtest/gtest.h>

#include <atomic>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "heapcensus/read.h"
#include "heapcensus/sampler.h"

namespace sampler_test {

using Stack = std::vector<uint64_t>;  // Innermost first.
using Counts = std::map<std::string, uint64_t>;

struct Recorded {
  Counts stacks;  // Such as "f2;f1", outermost first.
  std::map<std::string, std::string> innermost_fields;
  uint64_t samples = 0;
  uint64_t frames = 0;
  uint64_t period_ns = 0;
};

class Host {
 public:
  // Address N is called "fN", unless `describe` goes on to say otherwise.
  std::function<void(uint64_t, hcen_call_site *)> describe;
  std::function<void()> on_request;
  std::atomic<bool> requested{false};
  std::map<uint64_t, int> descriptions;
  hcen_sampler *sampler = nullptr;
  hcen_error error{};

  explicit Host(hcen_sampler_config config = {}, bool record = true) {
    hcen_config recording{sizeof recording};
    recording.sink = {Write, &file_};
    if (record) recorder_ = hcen_open(&recording, nullptr);
    config.size = sizeof config;
    config.recorder = recorder_;
    config.request = Request;
    config.describe = Describe;
    config.context = this;
    sampler = hcen_sampler_open(&config, &error);
  }

  ~Host() {
    hcen_sampler_close(sampler);
    hcen_close(recorder_, nullptr);
  }

  hcen_span *Begin(uint64_t interval_ns = 0, bool wall_clock = false) {
    hcen_span_config config{sizeof config, interval_ns, wall_clock};
    return hcen_span_begin(sampler, &config, &error);
  }

  void Sample(const Stack &stack,
              const std::map<hcen_span *, size_t> &reaches = {}) {
    requested = false;
    size_t capacity = 0, count = 0;
    uint64_t *addresses = hcen_sample_begin(sampler, &capacity);
    for (; count < stack.size() && count < capacity; count++)
      addresses[count] = stack[count];
    for (auto [span, reach] : reaches) hcen_sample_reach(span, reach);
    hcen_sample_end(sampler, count);
  }

  // What a reader would find if the process were killed now.
  Recorded Read() const {
    std::string_view rest = file_;
    hcen_reader_config config{sizeof config, "memory", {ReadSome, &rest}};
    hcen_reader *reader = hcen_reader_open(&config, nullptr);
    Recorded recorded;
    const hcen_event *event = nullptr;
    while (reader && hcen_reader_next(reader, &event, nullptr) == HCEN_OK &&
           event->kind != HCEN_EVENT_END) {
      EXPECT_NE(event->kind, HCEN_EVENT_DAMAGE);
      if (event->kind == HCEN_EVENT_FRAME) Add(*event->frame, recorded);
      if (event->kind == HCEN_EVENT_NOTE &&
          std::string(event->key) == "sample_period_ns")
        recorded.period_ns = std::stoull(event->text);
    }
    hcen_reader_close(reader);
    return recorded;
  }

 private:
  static void Add(const hcen_frame &frame, Recorded &recorded) {
    recorded.frames++;
    for (size_t row = 0; row < frame.row_count; row++) {
      const hcen_bucket &bucket = *frame.buckets[row];
      std::string names;
      for (auto *node = bucket.path; node; node = node->parent) {
        if (!names.empty()) names.insert(0, ";");
        names.insert(0, hcen_identity_field(node->identity, "name"));
      }
      for (size_t i = 0; i < bucket.identity->field_count; i++) {
        auto [key, value] = bucket.identity->fields[i];
        recorded.innermost_fields[key] = value;
      }
      recorded.stacks[names] += frame.values[row];
      recorded.samples += frame.values[row];
    }
  }

  static ptrdiff_t Write(void *file, const void *bytes, size_t length) {
    static_cast<std::string *>(file)->append(static_cast<const char *>(bytes),
                                             length);
    return static_cast<ptrdiff_t>(length);
  }

  static ptrdiff_t ReadSome(void *context, void *bytes, size_t capacity) {
    auto &rest = *static_cast<std::string_view *>(context);
    size_t length = rest.copy(static_cast<char *>(bytes), capacity);
    rest.remove_prefix(length);
    return static_cast<ptrdiff_t>(length);
  }

  static void Request(void *context) {
    auto &host = *static_cast<Host *>(context);
    if (host.on_request) host.on_request();
    host.requested = true;
  }

  static void Describe(void *context, uint64_t address, hcen_call_site *out) {
    auto &host = *static_cast<Host *>(context);
    host.descriptions[address]++;
    host.name_ = "f" + std::to_string(address);
    out->name = host.name_.c_str();
    if (host.describe) host.describe(address, out);
  }

  hcen_recorder *recorder_ = nullptr;
  std::string file_;
  std::string name_;
};

}  // namespace sampler_test

#endif
