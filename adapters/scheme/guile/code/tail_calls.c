#include "adapters/scheme/guile/code/tail_calls.h"

#include "adapters/scheme/guile/code/places.h"

/* From the bytecode of Guile 3.0. The first comes before each of the others. */
enum { HANDLE_INTERRUPTS = 39, TAIL_CALL = 5, TAIL_CALL_LABEL = 6 };

enum { MOST_PROCEDURES = 16 };

typedef struct call_tally {
  uintptr_t address;
  hcen_form form;
  size_t count;
} call_tally;

typedef struct call_search {
  const char *callee;
  uintptr_t procedures[MOST_PROCEDURES]; /* Where each starts. */
  size_t count;
  bool has_overflowed;
  call_tally exits, exits_to_callee; /* From the user's code. */
} call_search;

/* Empty unless the form is a call of a name. */
static hcen_form operator_at(uintptr_t address, char name[HCEN_GUILE_TEXT]) {
  hcen_guile_position at =
      hcen_guile_position_of(hcen_guile_image_at(address), address);
  hcen_form head = at.form ? hcen_form_element(at.forms, at.form, 0) : 0;
  name[0] = '\0';
  if (head && !hcen_form_is_list(at.forms, head))
    hcen_form_copy(at.forms, head, false, name, HCEN_GUILE_TEXT);
  return at.form;
}

static void add_procedure(call_search *search, uintptr_t start) {
  for (size_t i = 0; i < search->count; i++)
    if (search->procedures[i] == start) return;
  if (search->count == MOST_PROCEDURES) {
    search->has_overflowed = true;
  } else {
    search->procedures[search->count++] = start;
  }
}

/* A name means a procedure of its own file, or else of the user's others. */
static bool add_named(call_search *search, uintptr_t user, const char *name) {
  uintptr_t start =
      hcen_guile_function_named(hcen_guile_image_at(user), name).start;
  if (start) {
    add_procedure(search, start);
    return true;
  }
  bool is_found = false;
  size_t count;
  hcen_guile_image *const *images = hcen_guile_images(&count);
  for (size_t i = 0; i < count; i++) {
    if (images[i]->origin != HCEN_GUILE_USER) continue;
    start = hcen_guile_function_named(images[i], name).start;
    if (start) add_procedure(search, start);
    is_found |= start != 0;
  }
  return is_found;
}

/* The compiler may have made several copies of one call. */
static void tally(call_tally *calls, uintptr_t address, hcen_form form) {
  if (!calls->count || !form || form != calls->form) calls->count++;
  calls->address = address;
  calls->form = form;
}

static void add_tail_call(call_search *search, uintptr_t address) {
  char name[HCEN_GUILE_TEXT];
  hcen_form form = operator_at(address, name);
  if (name[0] && add_named(search, address, name)) return;
  tally(&search->exits, address, form);
  if (name[0] && strcmp(name, search->callee) == 0)
    tally(&search->exits_to_callee, address, form);
}

static void read_procedure(call_search *search, uintptr_t start) {
  const hcen_guile_image *image = hcen_guile_image_at(start);
  if (!image) return;
  hcen_guile_function function = hcen_guile_function_at(image, start);
  const uint32_t *end = (const uint32_t *)function.end;
  for (const uint32_t *at = (const uint32_t *)function.start;
       at && at + 1 < end; at++) {
    if (at[0] != HANDLE_INTERRUPTS) continue;
    if (at[1] == TAIL_CALL) add_tail_call(search, (uintptr_t)(at + 1));
    if (at[1] == TAIL_CALL_LABEL && at + 2 < end)
      add_procedure(search, (uintptr_t)(at + 1 + (int32_t)at[2]));
  }
}

uintptr_t hcen_guile_last_call(uintptr_t caller, uintptr_t callee) {
  char name[HCEN_GUILE_TEXT];
  hcen_guile_place running;
  operator_at(caller, name);
  hcen_guile_locate(callee, &running);
  call_search search = {.callee = running.name};
  if (!name[0] || strcmp(name, running.name) == 0 ||
      !add_named(&search, caller, name))
    return caller;
  for (size_t i = 0; i < search.count; i++)
    read_procedure(&search, search.procedures[i]);
  if (search.has_overflowed) return caller;
  if (search.exits.count == 1) return search.exits.address;
  return search.exits_to_callee.count == 1 ? search.exits_to_callee.address
                                           : caller;
}
