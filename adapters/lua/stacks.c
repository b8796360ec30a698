#include "adapters/lua/stacks.h"

#include <stdio.h>
#include <stdlib.h>

#include "adapters/lua/function_names.h"
#include "adapters/lua/signals.h"
#include "heapcensus/sampler.h"

/* Walking a stack through the API takes time by the square of its depth. */
enum { DEFAULT_DEPTH = 200, DEEPEST_SAMPLE = 10000 };

/* An address is a function's identity, then the line that it has reached. */
enum { LINE_BITS = 32 };

struct hcen_lua_stacks {
  hcen_lua_safe_points *points;
  hcen_lua_listener *listener;
  hcen_sampler *sampler;
  hcen_lua_sites functions;
  bool wall_clock;
};

static void request_sample(void *context) {
  hcen_lua_stacks *stacks = context;
  bool was_due = atomic_exchange(&stacks->points->sample_due, true);
  /* By the wall clock ticks come during a sleep: disturb it once at most. */
  if (!was_due || !stacks->wall_clock) hcen_lua_signal(stacks->listener);
}

static void describe_address(void *context, uint64_t address,
                             hcen_call_site *out) {
  const hcen_lua_stacks *stacks = context;
  const hcen_lua_site *function =
      hcen_lua_site_of(&stacks->functions, address >> LINE_BITS);
  out->name = function->name;
  out->file = function->file;
  out->line = (uint32_t)address;
  out->hidden = !function->name[0];
}

static bool start_sampling(hcen_lua_stacks *stacks, hcen_recorder *recorder,
                           const hcen_options *options, hcen_error *error) {
  const char *refusal;
  stacks->listener = hcen_lua_listen(stacks->points, &refusal);
  if (!stacks->listener) {
    (void)snprintf(error->message, sizeof error->message,
                   "cannot sample stacks: %s", refusal);
    return false;
  }
  uint64_t depth = options->depth ? options->depth : DEFAULT_DEPTH;
  hcen_sampler_config config = {
      .size = sizeof config,
      .recorder = recorder,
      .request = request_sample,
      .describe = describe_address,
      .context = stacks,
      .memory_limit = (size_t)options->memory_limit,
      .depth = depth < DEEPEST_SAMPLE ? (size_t)depth : DEEPEST_SAMPLE};
  hcen_span_config whole_run = {.size = sizeof whole_run,
                                .interval_ns = options->sample_ns,
                                .wall_clock = stacks->wall_clock,
                                .no_histogram = true};
  stacks->sampler = hcen_sampler_open(&config, error);
  return stacks->sampler && hcen_span_begin(stacks->sampler, &whole_run, error);
}

hcen_lua_stacks *hcen_lua_stacks_open(hcen_recorder *recorder,
                                      const hcen_options *options,
                                      hcen_lua_safe_points *points,
                                      hcen_error *error) {
  hcen_lua_stacks *stacks = malloc(sizeof *stacks);
  if (!stacks) {
    *error = (hcen_error){HCEN_ERROR_MEMORY, "out of memory"};
    return NULL;
  }
  *stacks =
      (hcen_lua_stacks){.points = points, .wall_clock = options->wall_clock};
  if (start_sampling(stacks, recorder, options, error)) return stacks;
  hcen_lua_stacks_close(stacks);
  return NULL;
}

void hcen_lua_stacks_close(hcen_lua_stacks *stacks) {
  if (!stacks) return;
  hcen_sampler_close(stacks->sampler);
  hcen_lua_stop_listening(stacks->listener);
  stacks->points->sample_due = false;
  hcen_lua_sites_free(&stacks->functions);
  free(stacks);
}

/* Takes the function from the top of the stack. */
static uint64_t identify_frame(hcen_lua_stacks *stacks, lua_State *L,
                               lua_State *thread, lua_Debug *frame) {
  hcen_lua_site place = {.file = hcen_lua_file_of(frame),
                         .line = frame->linedefined};
  char code[2 * sizeof(uintmax_t) + 1];
  if (lua_iscfunction(L, -1)) {
    (void)snprintf(code, sizeof code, "%jx",
                   (uintmax_t)(uintptr_t)lua_tocfunction(L, -1));
    place = (hcen_lua_site){.type = code};
  }
  size_t known = stacks->functions.count;
  uint64_t identity = hcen_lua_identify(&stacks->functions, &place);
  if (identity > known) {
    char name[HCEN_LUA_FUNCTION_NAME_SIZE];
    hcen_lua_name_function(L, stacks->points, thread, frame, name);
    hcen_lua_rename(&stacks->functions, identity, name);
  }
  lua_pop(L, 1);
  return identity;
}

static size_t list_frames(hcen_lua_stacks *stacks, lua_State *L,
                          uint64_t *addresses, size_t capacity) {
  size_t count = 0;
  lua_State *thread = L;
  for (; thread && count < capacity && lua_checkstack(thread, 1);
       thread = hcen_lua_resumer_of(stacks->points, thread)) {
    lua_Debug frame;
    /* The innermost frame of a resumer is the call that resumes. */
    int level = thread == L ? 0 : 1;
    for (; count < capacity && lua_getstack(thread, level, &frame); level++) {
      lua_getinfo(thread, "Slf", &frame);
      lua_xmove(thread, L, 1);
      uint64_t line = frame.currentline > 0 ? (uint64_t)frame.currentline : 0;
      addresses[count++] =
          identify_frame(stacks, L, thread, &frame) << LINE_BITS | line;
    }
  }
  return count;
}

void hcen_lua_sample(hcen_lua_stacks *stacks, lua_State *L) {
  if (!stacks || !stacks->points->sample_due) return;
  size_t capacity;
  uint64_t *addresses = hcen_sample_begin(stacks->sampler, &capacity);
  stacks->points->sample_due = false;
  hcen_sample_end(stacks->sampler, list_frames(stacks, L, addresses, capacity));
}

void hcen_lua_drop_sample(hcen_lua_stacks *stacks) {
  if (!stacks) return;
  hcen_sampler_drop_ticks(stacks->sampler);
  stacks->points->sample_due = false;
}
