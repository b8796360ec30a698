/* Who holds each object. The core does the tracing; this file gives it the
 * roots and each object's children. */
#include "examples/scheme/profiler/parts.h"
#include "examples/scheme/runtime/collector.h"
#include "examples/scheme/runtime/heap.h"
#include "examples/scheme/runtime/memory.h"
#include "examples/scheme/runtime/stack.h"

/* A long vector is given in slices, to keep the trace's queue short. */
enum { SLICE = 256 };

enum { LEAST_MEMORY = 16 << 20 };

static hcen_trace *trace;

static void visit(void *context, hcen_trace *visiting, const void *start,
                  uint32_t position) {
  (void)context;
  value v = (value)start;
  bool is_first = position == 0;
  hcen_trace_count(visiting, header_of(v) & IDENTITY_MASK,
                   is_first ? bytes_of(v) : 0, is_first);
  size_t end = values_in(v);
  if (end > position + SLICE) {
    end = position + SLICE;
    hcen_trace_resume(visiting, (uint32_t)end);
  }
  const void *children[SLICE];
  size_t count = 0;
  for (size_t i = position; i < end; i++) {
    if (is_object(slots(v)[i])) children[count++] = (const void *)slots(v)[i];
  }
  hcen_trace_children(visiting, children, count);
}

/* Nobody thinks of a list's spine or a variable's box as a holder. */
static bool is_holder(void *context, uint64_t identity) {
  (void)context;
  if (identity % 2 == 0) return true;
  object_type type = header_type(identity);
  return header_site(identity) != NO_SITE && type != TYPE_PAIR &&
         type != TYPE_BOX;
}

static void trace_root(uint64_t root, value v) {
  if (!is_object(v)) return;
  hcen_trace_root(trace, root, (const void *)v);
  hcen_trace_run(trace);
}

static void trace_globals(void) {
  for (global_id global = 0; global < global_count(); global++) {
    if (!is_program_global(global)) continue;
    trace_root(global_root(global), globals[global].contents);
  }
}

/* Outer frames go first, so that none is taken to hold its caller. */
static void trace_saved_frames(void) {
  static ARRAY(value) saved;
  for (value v = stack.saved; v != NIL; v = slots(v)[SAVED_CALLER]) {
    APPEND(saved, v);
  }
  while (saved.count > 0) {
    value frame = saved.items[--saved.count];
    trace_root(frame_root(site_of(frame)), frame);
  }
}

static void trace_frames(void) {
  for (const stack_frame *f = stack.frames + 1; f <= stack.frame; f++) {
    const value *end = f < stack.frame ? stack.values + f[1].base : stack.top;
    trace_root(frame_root(f->site), f->closure);
    for (const value *slot = stack.values + f->base; slot < end; slot++) {
      trace_root(frame_root(f->site), *slot);
    }
  }
}

static void trace_library_root(value *root) { trace_root(LIBRARY_ROOT, *root); }

/* The first root to reach an object claims it, so the best named go first. */
void count_holders(hcen_census *census, hcen_domain *identities) {
  hcen_trace_config config = {
      .size = sizeof config,
      .domain = identities,
      .visit = visit,
      .is_holder = is_holder,
      .memory_limit = LEAST_MEMORY + heap.live_bytes / 8};
  trace = hcen_trace_begin(census, &config);
  trace_globals();
  trace_saved_frames();
  trace_frames();
  visit_roots(trace_library_root);
  hcen_trace_end(trace);
  hcen_set_live_bytes(census, heap.live_bytes);
}
