#include "adapters/scheme/guile/heap/types.h"

#include <stdio.h>

#include "adapters/scheme/guile/code/bindings.h"
#include "adapters/scheme/guile/code/vocabulary.h"
#include "adapters/scheme/guile/memory.h"

/* Where boot-9.scm and goops.scm keep these. */
enum {
  RECORD_FIELDS = scm_vtable_offset_user + 1,
  CLASS_SLOTS = scm_vtable_offset_user + 5,
  SLOT_NAME = 0,
  SLOT_INDEX = 13
};

/* A program can make types without end. */
enum { MOST_TYPES_KEPT = 8192 };

static SCM record_type_type;
static hcen_word_table types; /* By the address of the vtable. */
static uint64_t census;
static const hcen_guile_modules *known_modules;

void hcen_guile_types_start(void) {
  record_type_type = scm_c_public_ref("guile", "record-type-vtable");
}

void hcen_guile_types_begin(const hcen_guile_modules *modules) {
  census++;
  known_modules = modules;
  if (types.count < MOST_TYPES_KEPT) return;
  for (size_t i = 0; i < types.capacity; i++)
    hcen_guile_free((void *)types.entries[i].value);
  hcen_word_table_clear(&types);
}

/* ---- Believing a header ---- */

static bool is_live_block(scm_t_bits word, size_t words) {
  return hcen_guile_is_block(word) && GC_is_marked((void *)word) &&
         GC_size((void *)word) >= words * sizeof word;
}

static const scm_t_bits *claimed_vtable(const scm_t_bits *block) {
  scm_t_bits vtable = block[0] - scm_tc3_struct;
  return is_live_block(vtable, 1 + scm_vtable_offset_user)
             ? (const scm_t_bits *)vtable
             : NULL;
}

static bool is_live_symbol(scm_t_bits word) {
  return is_live_block(word, 4) && scm_is_symbol(SCM_PACK(word));
}

static bool is_vtable(const scm_t_bits *block) {
  const scm_t_bits *meta = claimed_vtable(block);
  return meta && meta[1 + scm_vtable_index_flags] & SCM_VTABLE_FLAG_VTABLE &&
         claimed_vtable(meta) &&
         is_live_symbol(block[1 + scm_vtable_index_layout]);
}

/* ---- Describing a type ---- */

typedef struct type_source {
  char name[HCEN_GUILE_TEXT];
  hcen_guile_origin origin;
  hcen_guile_position definition;
} type_source;

static type_source source_of(SCM vtable) {
  type_source source = {.origin = HCEN_GUILE_RUNTIME};
  SCM name = SCM_VTABLE_NAME(vtable);
  if (scm_is_symbol(name)) source.origin = hcen_guile_name(name, source.name);
  for (size_t i = 0; i < known_modules->variable_count; i++) {
    const hcen_guile_variable *variable = &known_modules->variables[i];
    if (!scm_is_eq(variable->value, vtable)) continue;
    source.origin = variable->module->origin;
    source.definition = hcen_guile_definition_of(variable);
    if (scm_is_eq(variable->name, name)) break;
  }
  return source;
}

static uint64_t field_edge(const type_source *source, SCM symbol) {
  char field[HCEN_GUILE_TEXT], name[2 * HCEN_GUILE_TEXT];
  hcen_guile_name(symbol, field);
  (void)snprintf(name, sizeof name, "%s.%s", source->name, field);
  hcen_guile_position at = source->definition;
  hcen_form form = at.form ? hcen_field_binding(at.forms, at.form, field) : 0;
  return hcen_guile_intern(
      (hcen_name){.name = name,
                  .role = "field",
                  .origin = hcen_guile_origin_name(source->origin),
                  .line = form ? hcen_form_line(at.forms, form) : at.line},
      at.file);
}

static void name_record_fields(hcen_guile_type *type, SCM vtable,
                               const type_source *source) {
  SCM rest = SCM_STRUCT_SLOT_REF(vtable, RECORD_FIELDS);
  for (size_t i = 0; i < type->field_count && scm_is_pair(rest); i++) {
    type->fields[i] = field_edge(source, SCM_CAR(rest));
    rest = SCM_CDR(rest);
  }
}

static void name_class_slots(hcen_guile_type *type, SCM class,
                             const type_source *source) {
  for (SCM rest = SCM_STRUCT_SLOT_REF(class, CLASS_SLOTS); scm_is_pair(rest);
       rest = SCM_CDR(rest)) {
    SCM slot = SCM_CAR(rest);
    if (!SCM_STRUCTP(slot) || SCM_STRUCT_SIZE(slot) <= SLOT_INDEX) continue;
    SCM index = SCM_STRUCT_SLOT_REF(slot, SLOT_INDEX);
    if (SCM_I_INUMP(index) && (size_t)SCM_I_INUM(index) < type->field_count)
      type->fields[SCM_I_INUM(index)] =
          field_edge(source, SCM_STRUCT_SLOT_REF(slot, SLOT_NAME));
  }
}

static hcen_guile_type *new_type(SCM vtable) {
  size_t field_count = SCM_VTABLE_SIZE(vtable);
  hcen_guile_type *type =
      hcen_guile_new(sizeof *type + field_count * sizeof *type->fields);
  if (!type) return NULL;
  type->field_count = field_count;
  type->name = SCM_UNPACK(SCM_VTABLE_NAME(vtable));

  bool is_record = scm_is_eq(SCM_STRUCT_VTABLE(vtable), record_type_type);
  bool is_instance = SCM_VTABLE_FLAG_IS_SET(vtable, SCM_VTABLE_FLAG_GOOPS_0);
  const char *kind = is_record ? "record" : is_instance ? "instance" : "struct";
  type_source source = source_of(vtable);
  const char *name = source.name[0] ? source.name : kind;
  bool has_finalizer = SCM_VTABLE_INSTANCE_FINALIZER(vtable) != NULL;
  type->identity = hcen_guile_intern(
      (hcen_name){.name = name,
                  .type = name,
                  .kind = kind,
                  .origin = hcen_guile_origin_name(source.origin),
                  .line = source.definition.line,
                  .more = has_finalizer
                              ? (const char *const[]){"owns", "native", NULL}
                              : NULL},
      source.definition.file);
  if (source.origin == HCEN_GUILE_RUNTIME) return type;
  if (is_record) name_record_fields(type, vtable, &source);
  if (is_instance && SCM_STRUCT_SIZE(vtable) > CLASS_SLOTS)
    name_class_slots(type, vtable, &source);
  return type;
}

/* A vtable's address may have been used again since the last census. */
static hcen_guile_type *check_type(const scm_t_bits *block,
                                   hcen_guile_type *type) {
  const scm_t_bits *words = claimed_vtable(block);
  if (!words || !is_vtable(words)) return NULL;
  SCM vtable = SCM_PACK_POINTER(words);
  if (!type || type->name != SCM_UNPACK(SCM_VTABLE_NAME(vtable)) ||
      type->field_count != SCM_VTABLE_SIZE(vtable)) {
    hcen_guile_type *made = new_type(vtable);
    if (!made || !hcen_word_set(&types, block[0], (uintptr_t)made)) {
      hcen_guile_free(made);
      return NULL;
    }
    hcen_guile_free(type);
    type = made;
  }
  type->census = census;
  return type;
}

const hcen_guile_type *hcen_guile_type_of(const hcen_guile_block *block) {
  hcen_guile_type *type =
      (hcen_guile_type *)hcen_word_get(&types, block->words[0]);
  if (!type || type->census != census) type = check_type(block->words, type);
  return type && type->field_count < block->bytes / sizeof(SCM) ? type : NULL;
}
