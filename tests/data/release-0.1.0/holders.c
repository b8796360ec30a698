#include <heapcensus/record.h>

enum { GLOBALS, CACHE, ENTRY };

typedef struct object {
  uint64_t type;
  const void *children[2];
} object;

static hcen_lookup describe(void *context, uint64_t type, hcen_provenance *out) {
  (void)context;
  static const char *const names[] = {"globals", "Cache", "Entry"};
  hcen_provenance_set(out, "name", names[type]);
  return HCEN_FOUND;
}

static void visit(void *context, hcen_trace *trace, const void *address,
                  uint32_t position) {
  (void)context, (void)position;
  const object *visited = address;
  hcen_trace_count(trace, visited->type, sizeof *visited, 1);
  hcen_trace_children(trace, visited->children, 2);
}

int main(void) {
  object first = {ENTRY, {0}}, second = {ENTRY, {&first}};
  object cache = {CACHE, {&first, &second}};

  hcen_config config = {.size = sizeof config, .out = "run.census"};
  hcen_recorder *recorder = hcen_open(&config, NULL);
  hcen_domain_config types = {
      .size = sizeof types, .name = "type", .describe = describe};
  hcen_domain *domain = hcen_declare_domain(recorder, &types);
  hcen_key_column keys[] = {{"type", domain}, {"chain", NULL}};
  hcen_series_config holders = {
      .size = sizeof holders, .name = "holders", .keys = keys, .key_count = 2};

  hcen_census *census = hcen_begin(hcen_declare_series(recorder, &holders));
  hcen_trace_config how = {.size = sizeof how, .domain = domain, .visit = visit};
  hcen_trace *trace = hcen_trace_begin(census, &how);
  hcen_trace_root(trace, GLOBALS, &cache);
  hcen_trace_end(trace);
  bool counted_all = hcen_total(census) == 3 * sizeof(object);
  hcen_end(census);
  return hcen_close(recorder, NULL) == HCEN_OK && counted_all ? 0 : 1;
}
