#include "lib/profile/gaps.h"

#include "lib/base/memory.h"

const hcen_identity hcen_gap = {.id = "..."};

bool hcen_stack_load_with_gaps(hcen_stack *stack, const hcen_path_node *path) {
  size_t depth = stack->depth = 0;
  for (const hcen_path_node *node = path, *inner = NULL; node;
       inner = node, node = node->parent) {
    depth += hcen_path_has_gap(node, inner) ? 2 : 1;
  }
  if (!HCEN_RESERVE(NULL, stack->identities, stack->capacity, depth)) {
    return false;
  }
  stack->depth = depth;
  for (const hcen_path_node *node = path, *inner = NULL; node;
       inner = node, node = node->parent) {
    if (hcen_path_has_gap(node, inner)) stack->identities[--depth] = &hcen_gap;
    stack->identities[--depth] = node->identity;
  }
  return true;
}
