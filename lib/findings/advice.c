#include "lib/findings/advice.h"

#include <string.h>
#include <strings.h>

#include "lib/ghc/meaning/meaning.h"

static const hcen_field GENERAL[] = {
    {"frames",
     "Run for longer, or count more often: HEAPCENSUS=interval=20ms."},
    {"imported-frames", "Record the heap with `heapcensus run`."},
    {"census", "To learn what grows, record the heap with `heapcensus run`."},
    {"holders",
     "To learn who holds it, record with `heapcensus run`, or with holders=on "
     "in HEAPCENSUS."},
    {"suspensions", "Much of it is computations that have not yet run."},
    {"suspension-chain",
     "This is a chain of computations that have not yet run: each holds the "
     "one before."},
    {"unattributed",
     "The collector counts these bytes as live, but no root that the census "
     "knows leads to them: look at what native code holds."},
    {"stopped-collector", "The collector is stopped, so garbage piles up."},
    {NULL, NULL}};

static const char SAMPLE_ALLOCATIONS[] =
    "Lines come from sampled allocations: record with allocations=on in "
    "HEAPCENSUS, for long enough that some samples survive.";

static const hcen_field LUA[] = {
    {"lines", SAMPLE_ALLOCATIONS},
    {"library-lines", SAMPLE_ALLOCATIONS},
    {"reserve",
     "Most of the process is garbage that waits for the collector, which is "
     "healthy. A smaller pause, as with collectgarbage(\"setpause\", 120), "
     "makes it less and costs time."},
    {"unattributed",
     "Lua counts these bytes, but no table, function or coroutine leads to "
     "them: look at objects that wait for their __gc, and at the states and "
     "buffers of C modules."},
    {"empty-table",
     "A table keeps its largest size after its entries are removed. Replace it "
     "with a new table."},
    {"compiled-code",
     "Each call of `load` keeps a compiled function. Compile once, or bound "
     "the cache."},
    {"stopped-collector",
     "The collector is stopped, so garbage piles up. Look for a "
     "collectgarbage(\"stop\") that no \"restart\" follows."},
    {NULL, NULL}};

static const hcen_field GUILE[] = {
    {"lines", SAMPLE_ALLOCATIONS},
    {"library-lines", SAMPLE_ALLOCATIONS},
    {"reserve",
     "Most of the process is room that the collector keeps, which is healthy. "
     "GC_FREE_SPACE_DIVISOR=8 in the environment makes it smaller and costs "
     "time."},
    {"unattributed",
     "The collector keeps these bytes, but no module or thread leads to them: "
     "look at guardians, and at what C code has protected."},
    {"stopped-collector",
     "The collector is stopped, so garbage piles up. Look for a (gc-disable) "
     "that no (gc-enable) follows."},
    {NULL, NULL}};

static const hcen_field PYTHON[] = {
    {"lines", SAMPLE_ALLOCATIONS},
    {"library-lines", SAMPLE_ALLOCATIONS},
    {"unattributed",
     "No module or thread leads to these bytes: look at cycles that were not "
     "collected, and at an extension that keeps references."},
    {"empty-table",
     "A dict or a set keeps its size after its entries are removed. Call "
     "clear(), or replace it with a copy."},
    {"stopped-collector",
     "The cycle collector is off, so cycles pile up. Look for a gc.disable() "
     "that no gc.enable() follows."},
    {NULL, NULL}};

static bool runs_on(const hcen_profile *profile, const char *prefix) {
  const char *runtime = hcen_profile_runtime(profile);
  return runtime && strncasecmp(runtime, prefix, strlen(prefix)) == 0;
}

bool hcen_may_be_from_ghc(const hcen_profile *profile) {
  return !hcen_profile_runtime(profile) || runs_on(profile, "GHC");
}

static const char *look_up(const hcen_field *table, const char *topic) {
  while (table->key && strcmp(table->key, topic) != 0) table++;
  return table->value;
}

const char *hcen_advice_on(const hcen_profile *profile, const char *topic) {
  static const struct {
    const char *prefix;
    const hcen_field *table;
  } runtimes[] = {{"GHC", hcen_ghc_advice},
                  {"Lua", LUA},
                  {"Guile", GUILE},
                  {"CPython", PYTHON}};
  if (runs_on(profile, "GHC") && strcmp(topic, "lines") == 0) {
    return hcen_ghc_advice_on_lines(hcen_profile_runtime(profile),
                                    hcen_profile_format(profile));
  }
  const char *text = NULL;
  for (size_t i = 0; i < HCEN_COUNT_OF(runtimes) && !text; i++) {
    if (runs_on(profile, runtimes[i].prefix)) {
      text = look_up(runtimes[i].table, topic);
    }
  }
  return text ? text : look_up(GENERAL, topic);
}
