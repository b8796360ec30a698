/* All that tiny-vm does to be profiled. An object's identity is the instruction
 * that made it, so a census comes back by source line. */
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

void start_recording(vm *machine) {
  hcen_options options = {.size = sizeof options};
  if (!hcen_options_from_env(&options, NULL, 0)) return;
  hcen_config config = {.size = sizeof config,
                        .options = &options,
                        .runtime = "tiny-vm",
                        .job = machine->file,
                        .describe = describe,
                        .report = hcen_report_to_stderr,
                        .context = machine};
  machine->recorder = hcen_open(&config, NULL);
}

hcen_census *begin_census(vm *machine) {
  return hcen_begin_heap(machine->recorder);
}

void count_object(hcen_census *census, const object *live) {
  hcen_add(census, live->site, live->bytes);
}

void end_census(vm *machine, hcen_census *census) {
  hcen_set_live_bytes(census, machine->heap_bytes);
  hcen_end(census);
  hcen_flush(machine->recorder);
}

void stop_recording(vm *machine) { hcen_close(machine->recorder, NULL); }
