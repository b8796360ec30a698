/* Who holds each object. The core does the tracing; this file gives it the
 * roots and each object's children. */
#include "examples/scheme/profiler/parts.h"
#include "examples/scheme/runtime/collector.h"
#include "examples/scheme/runtime/heap.h"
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
  bool is_named = has_named_slots(header_of(v));
  for (size_t i = position; i < end; i++) {
    if (!is_object(slots(v)[i])) continue;
    hcen_trace_edge(visiting, is_named ? slot_edge(header_of(v), i) : 0,
                    (const void *)slots(v)[i]);
  }
}

/* A header says all there is to say, so the core can read small objects for
 * itself. */
static bool shape_of(void *context, const void *start, hcen_shape *shape) {
  (void)context;
  value v = (value)start;
  if (values_in(v) > HCEN_SHAPE_POINTERS) return false;
  shape->identity &= IDENTITY_MASK;
  shape->bytes = bytes_of(v);
  shape->first_pointer = 1;
  shape->pointer_count = values_in(v);
  for (size_t i = 0; i < shape->pointer_count; i++) {
    shape->edges[i] = slot_edge(header_of(v), i);
  }
  return true;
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

/* Outer frames go first, so that none is taken to hold its caller. Without room
 * for that, the library's root still reaches them all. */
static void trace_saved_frames(void) {
  if (stack.saved == NIL) return;
  size_t depth = (size_t)fixnum_value(slots(stack.saved)[SAVED_DEPTH]);
  hcen_allocator memory = hcen_monitor_allocator(monitor);
  value *saved = memory.resize(memory.context, NULL, 0, depth * sizeof *saved);
  if (!saved) return;
  value frame = stack.saved;
  for (size_t i = 0; i < depth; i++, frame = slots(frame)[SAVED_CALLER]) {
    saved[i] = frame;
  }
  for (size_t i = depth; i-- > 0;) {
    trace_root(frame_root(site_of(saved[i])), saved[i]);
  }
  memory.resize(memory.context, saved, depth * sizeof *saved, 0);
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

/* The collector's roots include those above, which must not count twice. */
static void trace_library_root(value *root) {
  if (is_object(*root) && !hcen_trace_has_reached(trace, (const void *)*root)) {
    trace_root(LIBRARY_ROOT, *root);
  }
}

void trace_heap(hcen_census *census, hcen_census *also) {
  static const hcen_shapes shapes = {
      .size = sizeof shapes, .shape_of = shape_of, .immediate_mask = TAG_MASK};
  hcen_trace_config config = {
      .size = sizeof config,
      .visit = visit,
      .is_holder = is_holder,
      .memory_limit = LEAST_MEMORY + heap.block_bytes / 8,
      .shared = true,
      .heap = also,
      .shapes = &shapes};
  trace = hcen_trace_begin(census, &config);
  /* The first root to reach an object claims it, so the best named go first. */
  do {
    trace_globals();
    trace_saved_frames();
    trace_frames();
    visit_roots(trace_library_root);
  } while (hcen_trace_again(trace));
  hcen_trace_end(trace);
}
