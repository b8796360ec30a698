#include "adapters/lua/stacks/stacks.h"

#include <string.h>

#include "adapters/lua/stacks/function_names.h"

/* An address is a hash of the function, then the line that it has reached. */
enum { LINE_BITS = 24, MOST_FRAMES_TO_SITE = 32 };

typedef struct function {
  hcen_lua_place place;
  char name[];
} function;

static uint64_t key_of(hcen_lua_stacks *stacks, const hcen_lua_frame *frame) {
  if (!frame->code) return hcen_lua_slot(frame->c_function, 64 - LINE_BITS);
  uint64_t chunk = hcen_lua_chunk_number(stacks->program, frame->code);
  uint64_t line = (uint64_t)hcen_lua_read_code(frame->code).line;
  return (chunk + line * UINT64_C(0x9e3779b97f4a7c15)) >> LINE_BITS;
}

static const function *add_function(hcen_lua_stacks *stacks,
                                    const hcen_lua_frame *frame, uint64_t key) {
  char name[HCEN_LUA_NAME_SIZE];
  hcen_lua_name_function(stacks->program, stacks->threads, frame, name);
  size_t size = strlen(name) + 1;
  function *added =
      hcen_lua_obtain(&stacks->functions, key, sizeof *added + size);
  if (!added) return NULL;
  memcpy(added->name, name, size);
  added->place = frame->code
                     ? hcen_lua_place_in(stacks->program, frame->code, 0)
                     : (hcen_lua_place){.origin = "runtime"};
  return added;
}

/* NULL past the memory cap. */
static const function *function_of(hcen_lua_stacks *stacks,
                                   const hcen_lua_frame *frame) {
  const function *known =
      hcen_lua_find(&stacks->functions, key_of(stacks, frame));
  if (known) return known;
  if (frame->code) hcen_lua_learn_code(stacks->program, frame->code);
  uint64_t key = key_of(stacks, frame);
  known = hcen_lua_find(&stacks->functions, key);
  return known ? known : add_function(stacks, frame, key);
}

const char *hcen_lua_function_name(hcen_lua_stacks *stacks,
                                   const hcen_lua_frame *frame) {
  const function *known = function_of(stacks, frame);
  return known ? known->name : "[other]";
}

static uint64_t address_of(hcen_lua_stacks *stacks,
                           const hcen_lua_frame *frame) {
  const function *known = function_of(stacks, frame);
  if (!known) return 0;
  int line = frame->code ? hcen_lua_line_at(frame->code, frame->position) : 0;
  return hcen_lua_key(known) << LINE_BITS |
         (line >> LINE_BITS ? 0 : (uint64_t)line);
}

void hcen_lua_describe_address(const hcen_lua_stacks *stacks, uint64_t address,
                               hcen_call_site *out) {
  const function *known =
      hcen_lua_find(&stacks->functions, address >> LINE_BITS);
  out->name = known ? known->name : "[other]";
  out->hidden = !out->name[0];
  if (!known) return;
  out->file = known->place.file;
  out->origin = known->place.origin;
  out->line = address & ((1u << LINE_BITS) - 1);
}

size_t hcen_lua_list_stack(hcen_lua_stacks *stacks,
                           const hcen_lua_request *request, uint64_t *addresses,
                           size_t capacity) {
  hcen_lua_cursor cursor;
  if (!capacity || !hcen_lua_first_frame(stacks->threads, &cursor)) return 0;
  hcen_lua_frame innermost = cursor.frame;
  if (request) hcen_lua_locate_allocation(&innermost, request);
  size_t count = 0;
  addresses[count++] = address_of(stacks, &innermost);
  /* A trace may be inside a function that has no frame. */
  bool has_frame =
      innermost.code != cursor.frame.code || hcen_lua_next_frame(&cursor);
  for (; has_frame && count < capacity;
       has_frame = hcen_lua_next_frame(&cursor))
    addresses[count++] = address_of(stacks, &cursor.frame);
  return count;
}

/* Returns whether the search is over. */
static bool consider_site(const hcen_lua_stacks *stacks,
                          const hcen_lua_frame *frame, hcen_lua_site *site) {
  if (!frame->code) return false;
  hcen_lua_place place =
      hcen_lua_place_in(stacks->program, frame->code,
                        hcen_lua_line_at(frame->code, frame->position));
  if (!place.file || !place.line) return false;
  bool is_users = strcmp(place.origin, "user") == 0;
  if (is_users || !site->place.file) {
    site->frame = *frame;
    site->place = place;
    site->number = site->number * 1000003 + (uintptr_t)place.file * 8191 +
                   (uint64_t)place.line * 1021 + (uint64_t)frame->position;
  }
  /* The user's `require` is not to blame for what a library sets up. */
  return is_users || hcen_lua_read_code(frame->code).line == 0;
}

hcen_lua_site hcen_lua_find_site(const hcen_lua_stacks *stacks,
                                 const hcen_lua_request *request) {
  hcen_lua_site site = {.number = request->bytes};
  hcen_lua_cursor cursor;
  if (!hcen_lua_first_frame(stacks->threads, &cursor)) return site;
  hcen_lua_frame innermost = cursor.frame;
  site.is_exact = hcen_lua_locate_allocation(&innermost, request);
  bool is_over = consider_site(stacks, &innermost, &site);
  for (int i = 0;
       !is_over && i < MOST_FRAMES_TO_SITE && hcen_lua_next_frame(&cursor); i++)
    is_over = consider_site(stacks, &cursor.frame, &site);
  return site;
}

static bool has_outer_lua_frame(hcen_lua_cursor cursor) {
  while (hcen_lua_next_frame(&cursor))
    if (cursor.frame.code) return true;
  return false;
}

bool hcen_lua_learn_stack(const hcen_lua_stacks *stacks, size_t most_frames) {
  bool is_news = false;
  hcen_lua_cursor cursor;
  for (bool has_frame = hcen_lua_first_frame(stacks->threads, &cursor);
       has_frame && most_frames--; has_frame = hcen_lua_next_frame(&cursor)) {
    const void *code = cursor.frame.code;
    if (code && hcen_lua_read_code(code).line == 0)
      is_news |= hcen_lua_learn_chunk(stacks->program, code,
                                      !has_outer_lua_frame(cursor));
  }
  return is_news;
}
