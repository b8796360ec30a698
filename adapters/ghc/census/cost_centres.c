#include "adapters/ghc/census/cost_centres.h"

#if defined(PROFILING)

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/ghc/provenance/describe.h"
#include "heapcensus/ghc_names.h"

static struct {
  hcen_domain *domain;
  hcen_series *series;
  hcen_path *paths; /* By the number that the runtime gives each stack. */
  size_t path_count;
} tree;

static hcen_lookup describe(void *context, uint64_t identity,
                            hcen_provenance *out) {
  (void)context;
  const CostCentre *centre = (const CostCentre *)(uintptr_t)identity;
  hcen_provenance_set(out, "name", centre->label);
  if (strcmp(centre->label, "CAF") == 0) {
    char name[HCEN_GHC_NAME_SIZE];
    snprintf(name, sizeof name, "%s.CAF", centre->module);
    hcen_provenance_set(out, "name", name);
  }
  hcen_provenance_set(out, "label", centre->label);
  hcen_provenance_set(out, "module", centre->module);
  hcen_ghc_set_location(out, centre->srcloc);
  return HCEN_FOUND;
}

void hcen_ghc_declare_cost_centres(hcen_recorder *recorder) {
  hcen_domain_config domain = {
      .size = sizeof domain, .name = "cost-centre", .describe = describe};
  tree.domain = hcen_declare_domain(recorder, &domain);

  static const hcen_key_column key = {"stack", NULL};
  static const hcen_value_column values[] = {
      {"allocated_bytes", "bytes", HCEN_CUMULATIVE},
      {"entries", "count", HCEN_CUMULATIVE},
      {"ticks", "count", HCEN_CUMULATIVE}};
  hcen_series_config series = {.size = sizeof series,
                               .name = "cost-centres",
                               .keys = &key,
                               .key_count = 1,
                               .values = values,
                               .value_count = sizeof values / sizeof *values};
  tree.series = hcen_declare_series(recorder, &series);
}

hcen_path hcen_ghc_stack_path(const CostCentreStack *stack) {
  bool known = stack && (size_t)stack->ccsID < tree.path_count;
  return known ? tree.paths[stack->ccsID] : (hcen_path){0};
}

/* Without memory, the stack's objects go under the empty path. */
static void remember_path(const CostCentreStack *stack, hcen_path path) {
  size_t number = (size_t)stack->ccsID;
  if (number >= tree.path_count) {
    size_t count = 2 * number + 256;
    hcen_path *paths = realloc(tree.paths, count * sizeof *paths);
    if (!paths) return;
    memset(paths + tree.path_count, 0,
           (count - tree.path_count) * sizeof *paths);
    tree.paths = paths;
    tree.path_count = count;
  }
  tree.paths[number] = path;
}

/* No stack repeats a cost centre, which keeps the recursion shallow. */
static void add_subtree(hcen_census *census, const CostCentreStack *stack,
                        hcen_path parent) {
  hcen_path path = hcen_ghc_stack_path(stack);
  if (path.key == 0) {
    uint64_t centre = (uintptr_t)stack->cc;
    path = hcen_path_extend(tree.domain, parent, &centre, 1);
    remember_path(stack, path);
  }
  uint64_t values[] = {stack->mem_alloc * sizeof(StgWord), stack->scc_count,
                       stack->time_ticks};
  hcen_add_row(census, &path.key, values);
  for (const IndexTable *edge = stack->indexTable; edge; edge = edge->next) {
    if (!edge->back_edge) add_subtree(census, edge->ccs, path);
  }
}

void hcen_ghc_record_cost_centres(uint64_t time_ns) {
  hcen_census *census = hcen_begin(tree.series);
  if (!census) return;
  hcen_set_time(census, time_ns);
  add_subtree(census, CCS_MAIN, (hcen_path){0});
  hcen_end(census);
}

void hcen_ghc_free_cost_centres(void) {
  free(tree.paths);
  memset(&tree, 0, sizeof tree);
}

#else

void hcen_ghc_declare_cost_centres(hcen_recorder *recorder) { (void)recorder; }
void hcen_ghc_record_cost_centres(uint64_t time_ns) { (void)time_ns; }
void hcen_ghc_free_cost_centres(void) {}

#endif
