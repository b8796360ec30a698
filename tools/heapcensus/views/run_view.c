#include "tools/heapcensus/views/run_view.h"

#include "lib/text/terminal.h"
#include "tools/heapcensus/cli/command.h"
#include "tools/heapcensus/views/processes.h"

static const char TOP_ROWS[] = "10";

#define INVOKE(chosen, ...) \
  invoke(chosen, (char *const *)(const char *const[]){"", __VA_ARGS__, NULL})

static int worse(int a, int b) {
  return a == STATUS_ERROR || b == STATUS_DONE ? a : b;
}

/* A stack sampler records no heap. */
static bool can_leak(const process_summary *process) {
  return process->has_heap || !process->has_stacks ||
         process->verdict == HCEN_VERDICT_LEAK;
}

static int print_top(const process_summary *process, const char *series) {
  putchar('\n');
  return INVOKE(&top_command, process->file, "--series", series, "--limit",
                TOP_ROWS);
}

/* The verdict comes last, where the eye is. */
static int print_process(const process_summary *process) {
  int status = process->has_heap ? print_top(process, "heap") : STATUS_DONE;
  if (process->has_allocations) {
    status = worse(status, print_top(process, "allocations"));
  }
  if (process->has_stacks) status = worse(status, print_top(process, "stacks"));
  if (!can_leak(process)) return status;
  putchar('\n');
  return worse(status, INVOKE(&leaks_command, process->file));
}

/* The worst in full, and each other that has something to show. */
static int print_processes(const process_summaries *processes) {
  int status = STATUS_DONE;
  for (size_t i = 0; i < processes->count; i++) {
    const process_summary *each = &processes->items[i];
    if (i > 0 && each->verdict != HCEN_VERDICT_LEAK && !each->has_findings &&
        !each->has_allocations && !each->has_stacks) {
      continue;
    }
    putchar('\n');
    hcen_print(stdout, HCEN_BOLD, "== %s (%s) ==\n", each->job ? each->job : "",
               each->file);
    status = worse(status, print_process(each));
  }
  putchar('\n');
  return worse(status, print_process_table(processes));
}

static int print_summaries(const process_summaries *processes, bool as_json) {
  const process_summary *first = &processes->items[0];
  if (processes->count > 1) {
    return as_json ? print_processes_json(processes)
                   : print_processes(processes);
  }
  if (!as_json) return print_process(first);
  return INVOKE(can_leak(first) ? &leaks_command : &top_command, first->file,
                "--json");
}

int print_run(const word_list *files, bool as_json) {
  process_summaries processes;
  int status = summarise_processes(files, &processes);
  if (processes.count) {
    status = worse(status, print_summaries(&processes, as_json));
  }
  free_summaries(&processes);
  return status;
}
