/* The processes of a run, each with its verdict, worst first. */
#ifndef HCEN_TOOL_PROCESSES_H
#define HCEN_TOOL_PROCESSES_H

#include "lib/findings/findings.h"
#include "tools/heapcensus/launch/process.h"

typedef struct process_summary {
  const char *file;
  char *job, *suspect; /* Either may be NULL. */
  uint64_t pid;
  size_t place; /* Among the files. */
  hcen_verdict verdict;
  bool certain, has_findings;
  bool has_heap, has_allocations, has_stacks;
  double severity;
  uint64_t resident_bytes;
} process_summary;

typedef struct process_summaries {
  process_summary *items;
  size_t count;
} process_summaries;

/* Each returns the exit status. The summaries point into `files`; free them
 * whatever the result. */
int summarise_processes(const word_list *files, process_summaries *summaries);
void free_summaries(process_summaries *summaries);

int print_process_table(const process_summaries *summaries);

/* As `leaks --json`, for all of them together. */
int print_processes_json(const process_summaries *summaries);

#endif
