/* tiny-vm's adapter. An object's identity is the instruction that made it. */
#include "examples/tiny-vm/vm.h"

static hcen_lookup describe(void *context, uint64_t site,
                            hcen_provenance *out) {
  const vm *machine = context;
  const instruction *maker = &machine->code[site];
  hcen_provenance_set(out, "name", opcode_name(maker->opcode));
  hcen_provenance_set(out, "file", machine->file);
  hcen_provenance_set_number(out, "line", maker->line);
  return HCEN_FOUND;
}

static uint64_t link_named(const vm *machine, const char *text,
                           const char *role) {
  hcen_name name = {
      .size = sizeof name, .name = text, .kind = "path", .role = role};
  return hcen_intern(hcen_monitor_recorder(machine->monitor), &name);
}

static void visit(void *context, hcen_trace *trace, const void *address,
                  uint32_t position) {
  (void)position;
  const vm *machine = context;
  const object *live = address;
  hcen_trace_count(trace, live->site, live->bytes, 1);
  if (!is_pair(machine, live)) return;
  hcen_trace_edge(trace, machine->head_edge, live->fields[0].object);
  hcen_trace_edge(trace, machine->tail_edge, live->fields[1].object);
}

static void trace_holders(vm *machine, hcen_census *holders) {
  machine->head_edge = link_named(machine, ".head", "field");
  machine->tail_edge = link_named(machine, ".tail", "field");
  hcen_trace_config config = {.size = sizeof config,
                              .visit = visit,
                              .context = machine,
                              .edges_only = true};
  hcen_trace *trace = hcen_trace_begin(holders, &config);
  for (size_t i = 0; i < machine->name_count; i++) {
    hcen_trace_root(trace, link_named(machine, machine->names[i], "variable"),
                    machine->variables[i].object);
  }
  for (size_t i = 0; i < machine->stack_depth; i++) {
    hcen_trace_root(trace, link_named(machine, "<stack>", "root"),
                    machine->stack[i].object);
  }
  hcen_trace_end(trace);
}

/* Just after a collection, every object on the list is live. */
static bool count(void *context, const hcen_frames *frames) {
  vm *machine = context;
  for (const object *live = machine->newest; live; live = live->older) {
    hcen_add(frames->heap, live->site, live->bytes);
  }
  hcen_set_live_bytes(frames->heap, machine->heap_bytes);
  if (frames->holders) trace_holders(machine, frames->holders);
  return true;
}

static bool collect_now(void *context) {
  mark_and_sweep(context);
  return true;
}

static void measure(void *context, hcen_heap_sizes *sizes) {
  const vm *machine = context;
  sizes->live_bytes = machine->live_bytes;
  sizes->allocated_bytes = machine->allocated_bytes;
  sizes->used_bytes = sizes->malloc_bytes = machine->heap_bytes;
}

void start_recording(vm *machine) {
  hcen_host host = {.size = sizeof host,
                    .runtime = "tiny-vm",
                    .script = machine->file,
                    .traits = HCEN_CAN_TRACE | HCEN_NEEDS_COLLECTION,
                    .context = machine,
                    .count = count,
                    .describe = describe,
                    .collect = collect_now,
                    .measure = measure};
  machine->monitor = hcen_monitor_open(&host, NULL);
}

void reach_safe_point(vm *machine) {
  if (hcen_monitor_due(machine->monitor, machine->heap_bytes)) {
    hcen_monitor_poll(machine->monitor);
  }
}

void tell_of_collection(vm *machine) {
  hcen_collection done = {
      .size = sizeof done, .full = true, .used_bytes = machine->heap_bytes};
  hcen_monitor_collected(machine->monitor, &done);
}

void stop_recording(vm *machine) { hcen_monitor_close(machine->monitor); }
