// A toy heap for holder traces.
#ifndef HCEN_TESTS_SUPPORT_GRAPH_H
#define HCEN_TESTS_SUPPORT_GRAPH_H

#include <algorithm>
#include <deque>

#include "tests/support/recording.h"

namespace support {

// Identities from here up are library internals, which chains leave out.
constexpr uint64_t kInternal = 100;
constexpr uint64_t kNodeBytes = 16;

struct Node {
  uint64_t identity;
  std::vector<const void *> children;
};

struct Graph {
  Node *Add(uint64_t identity, std::vector<const void *> children = {}) {
    return &nodes.emplace_back(Node{identity, std::move(children)});
  }

  std::deque<Node> nodes;
};

inline void VisitNode(void *, hcen_trace *trace, const void *object,
                      uint32_t position) {
  constexpr size_t kSlice = 64;
  const auto *node = static_cast<const Node *>(object);
  bool first = position == 0;
  hcen_trace_count(trace, node->identity, first ? kNodeBytes : 0, first);
  size_t left = node->children.size() - position;
  if (left > kSlice) hcen_trace_resume(trace, position + kSlice);
  hcen_trace_children(trace, node->children.data() + position,
                      std::min(left, kSlice));
}

inline hcen_trace_config TraceConfig(hcen_domain *domain) {
  hcen_trace_config config = {sizeof config, domain, VisitNode};
  config.is_holder = [](void *, uint64_t identity) {
    return identity < kInternal;
  };
  return config;
}

}  // namespace support

#endif
