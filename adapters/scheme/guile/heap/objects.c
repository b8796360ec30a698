#include "adapters/scheme/guile/heap/objects.h"

/* An identity is a family in the low two bits, and above them a type's tag or
 * an address in code, which is never unloaded. A struct's is interned. */
enum { TAGGED, FRAME, CLOSURE, FAMILY_BITS = 2, FAMILY_MASK = 3 };

/* What has no tag of Guile's takes an even one. */
enum { PAIR = 0, UNTAGGED_POINTERS = 2, UNTAGGED_DATA = 4 };

/* Whether the collector scans a type's blocks. */
typedef enum contents { POINTERS = 1, DATA = 2, EITHER = 3 } contents;

static const struct {
  const char *name;
  contents contents;
  size_t words; /* Zero if it varies. */
} types[128] = {
    [PAIR] = {"pair", 0, 0},
    [UNTAGGED_POINTERS] = {"untagged block", 0, 0},
    [UNTAGGED_DATA] = {"untagged data", 0, 0},
    [scm_tc7_symbol] = {"symbol", POINTERS, 4},
    [scm_tc7_variable] = {"variable", POINTERS, 2},
    [scm_tc7_vector] = {"vector", POINTERS, 0},
    [scm_tc7_wvect] = {"weak-vector", DATA, 0},
    [scm_tc7_string] = {"string", POINTERS, 4},
    [scm_tc7_number] = {"number", EITHER, 0},
    [scm_tc7_hashtable] = {"hash-table", POINTERS, 4},
    [scm_tc7_pointer] = {"pointer", POINTERS, 2},
    [scm_tc7_fluid] = {"fluid", POINTERS, 2},
    [scm_tc7_stringbuf] = {"string-contents", DATA, 0},
    [scm_tc7_dynamic_state] = {"dynamic-state", POINTERS, 2},
    [scm_tc7_frame] = {"frame", POINTERS, 2},
    [scm_tc7_keyword] = {"keyword", POINTERS, 2},
    [scm_tc7_atomic_box] = {"atomic-box", POINTERS, 2},
    [scm_tc7_syntax] = {"syntax", POINTERS, 0},
    [scm_tc7_values] = {"values", POINTERS, 0},
    [scm_tc7_program] = {"primitive-procedure", POINTERS, 0},
    [scm_tc7_vm_cont] = {"continuation", POINTERS, 2},
    [scm_tc7_bytevector] = {"bytevector", EITHER, 0},
    [scm_tc7_weak_set] = {"weak-set", POINTERS, 2},
    [scm_tc7_weak_table] = {"weak-table", POINTERS, 2},
    [scm_tc7_array] = {"array", POINTERS, 0},
    [scm_tc7_bitvector] = {"bitvector", EITHER, 0},
    [scm_tc7_smob] = {"smob", EITHER, 0},
    [scm_tc7_port] = {"port", POINTERS, 0},
};

/* ---- Identifying ---- */

static uint64_t tagged(scm_t_bits tag) {
  return (uint64_t)tag << FAMILY_BITS | TAGGED;
}

static uint64_t procedure_identity(const scm_t_bits *block) {
  bool is_closure = (block[0] & 0xff00) == 0 && block[1] % 4 == 0 &&
                    hcen_guile_image_at(block[1]);
  return is_closure ? block[1] | CLOSURE : tagged(scm_tc7_program);
}

static bool has_usual_shape(const scm_t_bits *block, size_t words) {
  size_t usual = types[block[0] & 0x7f].words;
  return usual ? words == usual && block[0] <= 0xffff : block[0] <= UINT32_MAX;
}

static uint64_t typed_identity(const scm_t_bits *block, size_t words) {
  SCM object = SCM_PACK_POINTER(block);
  switch (SCM_TYP7(object)) {
    case scm_tc7_program:
      return SCM_PROGRAM_NUM_FREE_VARIABLES(object) + 2 <= words
                 ? procedure_identity(block)
                 : 0;
    case scm_tc7_vector:
    case scm_tc7_wvect:
      return block[0] >> 8 < words ? tagged(SCM_TYP7(object)) : 0;
    case scm_tc7_number:
      return block[0] >= scm_tc16_big && SCM_TYP16(object) <= scm_tc16_fraction
                 ? tagged(SCM_TYP16(object))
                 : 0;
    case scm_tc7_smob:
      return (long)SCM_SMOBNUM(object) < scm_numsmob ? tagged(SCM_TYP16(object))
                                                     : 0;
    default:
      return has_usual_shape(block, words) ? tagged(SCM_TYP7(object)) : 0;
  }
}

hcen_guile_object hcen_guile_identify(const hcen_guile_block *block) {
  const scm_t_bits *words = block->words;
  size_t count = block->bytes / sizeof *words;
  contents held = block->kind == GC_I_PTRFREE ? DATA : POINTERS;
  if (held == POINTERS && count == 2 && words[0] % 2 == 0 && words[1])
    return (hcen_guile_object){.identity = tagged(PAIR)};

  hcen_guile_object object = {0};
  if (held == POINTERS && (words[0] & 7) == scm_tc3_struct) {
    object.type = hcen_guile_type_of(block);
    if (object.type) object.identity = object.type->identity;
  } else if (types[words[0] & 0x7f].contents & held) {
    object.identity = typed_identity(words, count);
    if ((object.identity & FAMILY_MASK) == CLOSURE) object.code = words[1];
  }
  if (!object.identity)
    object.identity = tagged(held == DATA ? UNTAGGED_DATA : UNTAGGED_POINTERS);
  return object;
}

uint64_t hcen_guile_frame_identity(uintptr_t address) {
  return address | FRAME;
}

/* ---- Describing ---- */

static const char *tag_name(scm_t_bits tag) {
  switch (tag) {
    case scm_tc16_big:
      return "bignum";
    case scm_tc16_real:
      return "flonum";
    case scm_tc16_complex:
      return "complex";
    case scm_tc16_fraction:
      return "fraction";
    default:
      return (tag & 0x7f) == scm_tc7_smob ? SCM_SMOBNAME(SCM_TC2SMOBNUM(tag))
                                          : types[tag & 0x7f].name;
  }
}

static void describe_type(hcen_provenance *out, const char *kind,
                          const char *name) {
  hcen_provenance_set(out, "name", name ? name : kind);
  hcen_provenance_set(out, "type", name ? name : kind);
  hcen_provenance_set(out, "kind", kind);
}

static const char *tag_role(scm_t_bits tag) {
  if (tag == PAIR || tag == scm_tc7_hashtable) return "spine";
  if (tag == scm_tc7_variable || tag == scm_tc7_atomic_box) return "cell";
  return tag == scm_tc16_promise ? "suspension" : NULL;
}

static bool owns_native_memory(scm_t_bits tag) {
  return tag == scm_tc7_pointer ||
         ((tag & 0x7f) == scm_tc7_smob && scm_smobs[SCM_TC2SMOBNUM(tag)].free);
}

static void describe_tag(hcen_provenance *out, scm_t_bits tag) {
  describe_type(out, types[tag & 0x7f].name, tag_name(tag));
  hcen_provenance_set(out, "role", tag_role(tag));
  hcen_provenance_set(out, "origin", "runtime");
  if (owns_native_memory(tag)) hcen_provenance_set(out, "owns", "native");
}

static void describe_code(hcen_provenance *out, uintptr_t address) {
  hcen_guile_place place;
  if (!address || !hcen_guile_locate(address, &place)) return;
  hcen_provenance_set(out, "name", place.name);
  hcen_provenance_set(out, "environment", place.environment);
  hcen_provenance_set(out, "origin", hcen_guile_origin_name(place.origin));
  const hcen_guile_position *position = &place.position;
  if (!position->file) return;
  hcen_provenance_set(out, "file", position->file->path);
  hcen_provenance_set(out, "source_hash",
                      hcen_guile_source_hash(position->file));
  hcen_provenance_set_number(out, "line", position->line);
  hcen_provenance_set_number(out, "column", position->column);
}

hcen_lookup hcen_guile_describe_object(void *context, uint64_t identity,
                                       hcen_provenance *out) {
  (void)context;
  uint64_t family = identity & FAMILY_MASK;
  if (family == TAGGED) {
    describe_tag(out, (scm_t_bits)(identity >> FAMILY_BITS));
    return HCEN_FOUND;
  }
  describe_type(out, family == FRAME ? "stack" : "closure", NULL);
  if (family == FRAME) hcen_provenance_set(out, "role", "frame");
  describe_code(out, identity - family);
  return HCEN_FOUND;
}
