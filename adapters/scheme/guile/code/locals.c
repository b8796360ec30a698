#include "adapters/scheme/guile/code/locals.h"

#include "adapters/scheme/guile/code/bindings.h"

/* From the bytecode of Guile 3.0. The operands are registers, which count from
 * the other end of a frame than slots do. */
enum {
  LOAD_LABEL = 60,        /* register:24, then a word of distance */
  ALLOCATE_WORDS = 66,    /* register:12 words:12 */
  READ_WORD = 71,         /* register:8 object:8 word:8 */
  WRITE_WORD = 72,        /* object:8 word:8 register:8 */
  WRITE_RAW_WORD = 76,    /* the same */
  FIRST_CLOSURE_WORD = 2, /* After the tag and the code. */
  BOX_WORD = 1,
  MOST_LEVELS_IN = 3, /* Of closures inside closures. */
  MOST_LEVELS_OUT = 8
};

static uint32_t opcode(uint32_t word) { return word & 0xff; }

static uint32_t operand(uint32_t word, unsigned place) {
  return word >> (8 + 8 * place) & 0xff;
}

/* ---- The compiler's list of a procedure's values ---- */

typedef struct arity_header {
  uint32_t start, end, names, flags, required, optional, value_count;
} arity_header;

enum { HAS_KEYWORDS = 0x4, IS_CASE_LAMBDA = 0x8, HAS_NO_CLOSURE = 0x20 };

typedef struct procedure {
  hcen_guile_image *image;
  const uint32_t *start, *end;
  hcen_bytes names, places;
  uint32_t value_count;
  bool has_closure;
} procedure;

/* A value, as a cursor over those of a procedure. */
typedef struct value {
  procedure rest;
  uint32_t number; /* From one. Zero for no value. */
  const char *name;
  const uint32_t *made; /* Just after the instruction that made it. */
  uint32_t slot;
} value;

static procedure read_procedure(hcen_guile_image *image,
                                const arity_header *header) {
  size_t names = header->names + (header->flags & HAS_KEYWORDS ? 4 : 0);
  procedure found = {
      .image = image,
      .start = (const void *)hcen_bytes_from(image->text, header->start).at,
      .end = (const void *)hcen_bytes_from(image->text, header->end).at,
      .names = hcen_bytes_from(image->arities, names),
      .value_count = header->value_count,
      .has_closure = !(header->flags & HAS_NO_CLOSURE)};
  found.places = found.names;
  for (uint32_t i = 0; i < found.value_count; i++)
    hcen_bytes_number(&found.places, false);
  return found;
}

static procedure procedure_at(hcen_guile_image *image, const uint32_t *code) {
  size_t offset = (uintptr_t)code - (uintptr_t)image->text.at;
  hcen_bytes rest = image->arities;
  uint32_t headers_end;
  hcen_bytes_take(&rest, &headers_end, sizeof headers_end);
  rest.end = hcen_bytes_from(image->arities, headers_end).at;
  for (arity_header header; hcen_bytes_take(&rest, &header, sizeof header);)
    if (offset < header.end && !(header.flags & IS_CASE_LAMBDA))
      return read_procedure(image, &header);
  return (procedure){.image = image};
}

static bool next_value(value *each) {
  procedure *rest = &each->rest;
  if (each->number++ == rest->value_count) return false;
  each->name = hcen_bytes_string(rest->image->arity_names,
                                 hcen_bytes_number(&rest->names, false));
  each->made = rest->start + hcen_bytes_number(&rest->places, false) / 4;
  each->slot = hcen_bytes_number(&rest->places, false) >> 3;
  return each->made <= rest->end;
}

static value value_in(const procedure *owner, uint32_t slot,
                      const uint32_t *code) {
  value found = {0};
  for (value each = {.rest = *owner}; next_value(&each) && each.made <= code;)
    if (each.slot == slot) found = each;
  return found;
}

/* The word of the procedure's own closure that a value was read from, or 0. */
static uint32_t closure_word_of(const procedure *owner, const value *read) {
  uint32_t instruction = read->made > owner->start ? read->made[-1] : 0;
  if (opcode(instruction) != READ_WORD || !owner->has_closure) return 0;
  uint32_t slot =
      read->slot + operand(instruction, 0) - operand(instruction, 1);
  return value_in(owner, slot, read->made - 1).number == 1
             ? operand(instruction, 2)
             : 0;
}

/* ---- Closures that a procedure makes ---- */

typedef struct closure_making {
  procedure maker;
  const uint32_t *label; /* The instruction that loads the closure's code. */
  uint32_t last_slot;    /* Register zero. */
} closure_making;

static const uint32_t *label_target(const uint32_t *code) {
  return opcode(code[0]) == LOAD_LABEL && opcode(code[2]) == WRITE_RAW_WORD
             ? (const uint32_t *)((uintptr_t)code +
                                  (uintptr_t)(4 * (intptr_t)(int32_t)code[1]))
             : NULL;
}

static closure_making making_at(const procedure *maker, const uint32_t *label) {
  for (value each = {.rest = *maker}; next_value(&each);)
    if (each.made == label + 2)
      return (closure_making){*maker, label, each.slot + (*label >> 8)};
  return (closure_making){0};
}

static closure_making find_making(hcen_guile_image *image,
                                  const uint32_t *code) {
  const uint32_t *end = (const uint32_t *)image->text.end - 2;
  for (const uint32_t *at = (const void *)image->text.at; at < end; at++) {
    if (label_target(at) != code) continue;
    procedure maker = procedure_at(image, at);
    return making_at(&maker, at);
  }
  return (closure_making){0};
}

static value captured_value(const closure_making *making, uint32_t word) {
  if (!making->label) return (value){0};
  uint32_t closure = operand(making->label[2], 0);
  for (const uint32_t *at = making->label + 3; at < making->maker.end; at++) {
    if (opcode(*at) == WRITE_RAW_WORD && operand(*at, 0) == closure) break;
    if (opcode(*at) == WRITE_WORD && operand(*at, 0) == closure &&
        operand(*at, 1) == word)
      return value_in(&making->maker, making->last_slot - operand(*at, 2), at);
  }
  return (value){0};
}

/* ---- From a value to its name ---- */

static hcen_guile_position bound_at(hcen_guile_position position,
                                    const char *name) {
  if (position.form)
    position.form =
        name ? hcen_local_binding(position.forms, position.form, name) : 0;
  return position;
}

/* The variable in `(set! variable ...)`, where the procedure writes to the box
 * that a register holds from `start` on. */
static hcen_guile_position assigned_after(const procedure *owner,
                                          const value *box, uint32_t reg) {
  for (const uint32_t *at = box->made; at < owner->end; at++) {
    if (opcode(*at) != WRITE_WORD || operand(*at, 0) != reg ||
        operand(*at, 1) != BOX_WORD ||
        value_in(owner, box->slot, at).number != box->number)
      continue;
    hcen_guile_position set =
        hcen_guile_position_of(owner->image, (uintptr_t)at);
    if (!set.form ||
        !hcen_form_is(set.forms, hcen_form_element(set.forms, set.form, 0),
                      "set!"))
      continue;
    char name[HCEN_GUILE_TEXT];
    hcen_form_copy(set.forms, hcen_form_element(set.forms, set.form, 1), false,
                   name, sizeof name);
    return bound_at(set, name);
  }
  return (hcen_guile_position){0};
}

static hcen_guile_position box_variable(const procedure *owner,
                                        const value *box, int levels);

static hcen_guile_position assigned_in_closure(hcen_guile_image *image,
                                               const uint32_t *code,
                                               uint32_t word, int levels) {
  procedure owner = procedure_at(image, code);
  hcen_guile_position found = {0};
  for (value each = {.rest = owner}; !found.form && next_value(&each);)
    if (closure_word_of(&owner, &each) == word)
      found = box_variable(&owner, &each, levels);
  return found;
}

static hcen_guile_position assigned_by_capture(const closure_making *making,
                                               const value *box, int levels) {
  for (uint32_t word = FIRST_CLOSURE_WORD;; word++) {
    uint32_t captured = captured_value(making, word).number;
    if (!captured) return (hcen_guile_position){0};
    if (captured == box->number)
      return assigned_in_closure(making->maker.image,
                                 label_target(making->label), word, levels);
  }
}

/* A variable that is assigned lives in a box, whose making has no position of
 * its own. Its maker, or a closure that captures it, has the `set!`. */
static hcen_guile_position box_variable(const procedure *owner,
                                        const value *box, int levels) {
  hcen_guile_position found =
      assigned_after(owner, box, operand(box->made[-1], 0));
  for (const uint32_t *at = owner->start;
       levels && !found.form && at + 2 < owner->end; at++) {
    if (!label_target(at)) continue;
    closure_making making = making_at(owner, at);
    found = assigned_by_capture(&making, box, levels - 1);
  }
  return found;
}

static bool is_box(const procedure *owner, const value *made) {
  return made->made > owner->start && made->name &&
         opcode(made->made[-1]) == ALLOCATE_WORDS &&
         strcmp(made->name, "obj") == 0;
}

static hcen_guile_position own_variable(const procedure *owner,
                                        const value *held,
                                        const uint32_t *used) {
  if (is_box(owner, held)) return box_variable(owner, held, MOST_LEVELS_IN);
  hcen_guile_position named = bound_at(
      hcen_guile_position_of(owner->image, (uintptr_t)used), held->name);
  if (named.form) return named;
  hcen_guile_position made =
      hcen_guile_position_of(owner->image, (uintptr_t)(held->made - 1));
  if (made.form) made.form = hcen_binding_of_value(made.forms, made.form);
  return made;
}

/* Follows a captured value out to the procedure that made it. */
static hcen_guile_position closure_variable(hcen_guile_image *image,
                                            const uint32_t *code,
                                            uint32_t word) {
  for (int depth = 0; depth < MOST_LEVELS_OUT; depth++) {
    hcen_guile_position assigned =
        assigned_in_closure(image, code, word, MOST_LEVELS_IN);
    if (assigned.form) return assigned;
    closure_making making = find_making(image, code);
    value captured = captured_value(&making, word);
    if (!captured.number) break;
    word = closure_word_of(&making.maker, &captured);
    if (!word) return own_variable(&making.maker, &captured, making.label);
    code =
        (const uint32_t *)hcen_guile_function_at(image, (uintptr_t)making.label)
            .start;
  }
  return (hcen_guile_position){0};
}

hcen_guile_position hcen_guile_closure_variable(uintptr_t code, uint32_t word) {
  hcen_guile_image *image = hcen_guile_image_at(code);
  return image ? closure_variable(image, (const uint32_t *)code, word)
               : (hcen_guile_position){0};
}

hcen_guile_position hcen_guile_frame_variable(uintptr_t address, uint32_t slot,
                                              bool *is_captured) {
  hcen_guile_image *image = hcen_guile_image_at(address);
  if (!image) return (hcen_guile_position){0};
  const uint32_t *code = (const uint32_t *)address;
  procedure owner = procedure_at(image, code);
  value held = value_in(&owner, slot, code);
  if (!held.number || (held.number == 1 && owner.has_closure))
    return (hcen_guile_position){0};
  uint32_t word = closure_word_of(&owner, &held);
  *is_captured = word != 0;
  return word ? hcen_guile_closure_variable(
                    hcen_guile_function_at(image, address).start, word)
              : own_variable(&owner, &held, code);
}
