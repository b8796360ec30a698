// A toy heap whose edges have names, and its frames spelled as a person reads
// them.
#ifndef HCEN_TESTS_SUPPORT_NAMED_HEAP_H
#define HCEN_TESTS_SUPPORT_NAMED_HEAP_H

#include <gtest/gtest.h>

#include <deque>
#include <string_view>

#include "tests/support/recording.h"

namespace support {

struct Object;

// "" has no name, "[*]" is a key, "<x>" a variable and anything else a field.
struct Edge {
  std::string name;
  const Object *to;
};

struct Object {
  std::vector<Edge> edges;
  uint64_t bytes;
  std::string type;  // A capital makes it a holder.
};

enum class Order { kDepthFirst, kBreadthFirst, kOwnWalk };

// A row's key is its columns, joined by " | ". A path is its links' names,
// joined by " ", with "~" at each gap.
inline std::string Spell(const hcen_key &key) {
  auto name = [](const hcen_identity *identity) -> std::string {
    const char *text = hcen_identity_field(identity, "name");
    return text ? text : identity->id;
  };
  if (key.identity) return name(key.identity);
  std::string text;
  const hcen_path_node *inner = nullptr;
  for (const hcen_path_node *at = key.path; at; inner = at, at = at->parent) {
    if (hcen_path_has_gap(at, inner)) text.insert(0, " ~");
    text.insert(0, (at->parent ? " " : "") + name(at->identity));
  }
  return text;
}

inline std::vector<Frame> SpelledFrames(std::string_view bytes) {
  auto read = [](void *rest, void *to, size_t capacity) {
    auto &view = *static_cast<std::string_view *>(rest);
    size_t length = view.copy(static_cast<char *>(to), capacity);
    view.remove_prefix(length);
    return static_cast<ptrdiff_t>(length);
  };
  hcen_reader_config config{sizeof config, "memory", {read, &bytes}};
  hcen_reader *reader = hcen_reader_open(&config, nullptr);
  std::vector<Frame> frames;
  const hcen_event *event = nullptr;
  while (reader && hcen_reader_next(reader, &event, nullptr) == HCEN_OK &&
         event->kind != HCEN_EVENT_END) {
    if (event->kind != HCEN_EVENT_FRAME) continue;
    const hcen_frame &frame = *event->frame;
    const hcen_series_info &series = *frame.series;
    frames.push_back({series.name, frame.time_ns, 0, frame.flags, {}});
    for (size_t row = 0; row < frame.row_count; row++) {
      std::string key;
      for (size_t i = 0; i < series.key_count; i++)
        key += (i ? " | " : "") + Spell(frame.buckets[row]->keys[i]);
      const uint64_t *values = frame.values + row * series.value_count;
      frames.back().rows[key].assign(values, values + series.value_count);
    }
  }
  hcen_reader_close(reader);
  return frames;
}

class NamedHeap {
 public:
  explicit NamedHeap(Order order, hcen_config recording = {}) : run(recording) {
    config.visit = order == Order::kOwnWalk ? nullptr : Visit;
    config.breadth_first = order != Order::kDepthFirst;
    config.is_holder = [](void *self, uint64_t identity) {
      return static_cast<NamedHeap *>(self)->is_holder_[identity];
    };
    config.context = this;
  }

  Object *Add(std::vector<Edge> edges = {}, uint64_t bytes = 16,
              std::string type = "o") {
    return &objects.emplace_back(
        Object{std::move(edges), bytes, std::move(type)});
  }

  // An object that holds `end` through these edges, one after another.
  Object *Way(std::vector<std::string> names, Object *end) {
    for (; !names.empty(); names.pop_back()) end = Add({{names.back(), end}});
    return end;
  }

  uint64_t Name(const std::string &text, const char *role = nullptr) {
    uint64_t &identity = names_[{text, role != nullptr}];
    hcen_name name{sizeof name, text.c_str(), nullptr, role};
    if (!identity) identity = hcen_intern(run.recorder, &name);
    is_holder_[identity] = isupper(text[0]);
    return identity;
  }

  // Each root has first claim over those after it.
  hcen_census *Trace(const std::vector<Edge> &roots) {
    hcen_census *census = begin(run.recorder);
    hcen_trace *trace = hcen_trace_begin(census, &config);
    do {
      for (const Edge &root : roots) {
        if (config.visit) {
          hcen_trace_root(trace, Name(root.name, "root"), root.to);
          hcen_trace_run(trace);
        } else {
          Walk(trace, root);
        }
      }
    } while (hcen_trace_again(trace));
    hcen_trace_end(trace);
    return census;
  }

  // Traces, and gives the last frame of each series.
  std::map<std::string, Frame> Record(const std::vector<Edge> &roots) {
    hcen_end(Trace(roots));
    hcen_flush(run.recorder);
    std::map<std::string, Frame> last;
    for (Frame &frame : SpelledFrames(run.bytes)) last[frame.series] = frame;
    return last;
  }

  Recording run;
  hcen_trace_config config{sizeof config};
  std::deque<Object> objects;
  hcen_census *(*begin)(hcen_recorder *) = hcen_begin_holders;

 private:
  uint64_t EdgeName(const std::string &text) {
    if (text.empty()) return 0;
    if (text[0] == '<') return Name(text, "variable");
    return Name(text, text == "[*]" ? "key" : "field");
  }

  static void Visit(void *context, hcen_trace *trace, const void *address,
                    uint32_t position) {
    constexpr size_t kSlice = 100;
    auto &self = *static_cast<NamedHeap *>(context);
    const auto &object = *static_cast<const Object *>(address);
    hcen_trace_count(trace, self.Name(object.type), position ? 0 : object.bytes,
                     position == 0);
    size_t end = std::min(object.edges.size(), position + kSlice);
    if (end < object.edges.size()) hcen_trace_resume(trace, end);
    for (size_t i = position; i < end; i++) {
      const Edge &edge = object.edges[i];
      hcen_trace_edge(trace, self.EdgeName(edge.name), edge.to);
    }
  }

  // Each object is counted as it is found, before its level's ties are broken.
  void Walk(hcen_trace *trace, const Edge &root) {
    std::deque<std::pair<hcen_node, const Object *>> queue;
    auto reach = [&](hcen_node from, uint64_t edge, const Object *to) {
      hcen_node node = hcen_trace_reach(trace, from, edge, to);
      hcen_trace_count_node(trace, node, Name(to->type), to->bytes, 1);
      if (node) queue.emplace_back(node, to);
    };
    reach(0, Name(root.name, "root"), root.to);
    for (; !queue.empty(); queue.pop_front()) {
      auto [node, object] = queue.front();
      for (const Edge &edge : object->edges)
        reach(node, EdgeName(edge.name), edge.to);
    }
  }

  std::map<std::pair<std::string, bool>, uint64_t> names_;
  std::map<uint64_t, bool> is_holder_;
};

inline auto EveryOrder() {
  return testing::Values(Order::kDepthFirst, Order::kBreadthFirst,
                         Order::kOwnWalk);
}

}  // namespace support

#endif
