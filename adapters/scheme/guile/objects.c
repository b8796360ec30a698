#include "adapters/scheme/guile/objects.h"

#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <stdlib.h>

#include "adapters/scheme/guile/recording.h"

/* An identity is a family in the low two bits, and above them a type's tag, a
 * vtable's address or a closure's code address. Code is never unloaded, but a
 * vtable's address may be reused, so part of its name's hash goes on top. */
enum { TAGGED, STRUCT, CLOSURE, FAMILY_BITS = 2, FAMILY_MASK = 3 };
enum { NAME_HASH_SHIFT = 48 };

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

static bool is_live_block(const scm_t_bits *block, size_t words) {
  return block && GC_base((void *)block) == block && GC_is_marked(block) &&
         GC_size(block) >= words * sizeof *block;
}

static const scm_t_bits *claimed_vtable(const scm_t_bits *block) {
  if ((block[0] & 7) != scm_tc3_struct) return NULL;
  const scm_t_bits *vtable = (const scm_t_bits *)(block[0] - scm_tc3_struct);
  return is_live_block(vtable, 1 + scm_vtable_offset_user) ? vtable : NULL;
}

static SCM live_symbol(scm_t_bits word) {
  const scm_t_bits *block = (const scm_t_bits *)word;
  return is_live_block(block, 4) && (block[0] & 0x7f) == scm_tc7_symbol
             ? SCM_PACK(word)
             : SCM_BOOL_F;
}

bool hcen_guile_is_vtable(const scm_t_bits *block) {
  const scm_t_bits *meta = claimed_vtable(block);
  return meta && meta[1 + scm_vtable_index_flags] & SCM_VTABLE_FLAG_VTABLE &&
         claimed_vtable(meta) &&
         is_live_block(block, 1 + scm_vtable_offset_user) &&
         scm_is_true(live_symbol(block[1 + scm_vtable_index_layout]));
}

/* Zero if the block is no struct. */
static uint64_t struct_identity(const scm_t_bits *block, size_t words) {
  const scm_t_bits *vtable = claimed_vtable(block);
  if (!vtable || vtable[1 + scm_vtable_index_size] >= words ||
      !hcen_guile_is_vtable(vtable))
    return 0;
  SCM name = live_symbol(vtable[1 + scm_vtable_index_name]);
  uint64_t hash = scm_is_true(name) ? scm_i_symbol_hash(name) : 0;
  return hash << NAME_HASH_SHIFT | (uintptr_t)vtable | STRUCT;
}

static uint64_t procedure_identity(const scm_t_bits *block) {
  bool is_closure = (block[0] & 0xff00) == 0 && block[1] % 4 == 0;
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

uint64_t hcen_guile_identify(const scm_t_bits *block, size_t bytes) {
  size_t words = bytes / sizeof *block;
  contents held =
      GC_get_kind_and_size(block, NULL) == GC_I_PTRFREE ? DATA : POINTERS;
  /* A block that waits on a free list looks like a pair with a zero cdr. */
  if (held == POINTERS && words == 2 && block[0] % 2 == 0 && block[1])
    return tagged(PAIR);

  uint64_t identity = 0;
  if (held == POINTERS && (block[0] & 7) == scm_tc3_struct) {
    identity = struct_identity(block, words);
  } else if (types[block[0] & 0x7f].contents & held) {
    identity = typed_identity(block, words);
  }
  if (identity) return identity;
  return tagged(held == DATA ? UNTAGGED_DATA : UNTAGGED_POINTERS);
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

static const char *struct_kind(SCM vtable) {
  if (scm_is_eq(SCM_STRUCT_VTABLE(vtable),
                scm_c_public_ref("guile", "record-type-vtable")))
    return "record";
  return SCM_VTABLE_FLAG_IS_SET(vtable, SCM_VTABLE_FLAG_GOOPS_0) ? "instance"
                                                                 : "struct";
}

static void describe_struct(hcen_provenance *out, SCM vtable) {
  char *name = hcen_guile_text(SCM_VTABLE_NAME(vtable));
  describe_type(out, struct_kind(vtable), name);
  free(name);
}

static hcen_lookup describe_closure(hcen_provenance *out, uint64_t code) {
  hcen_guile_source source = {0};
  describe_type(out, "closure", NULL);
  if (!hcen_guile_locate(code, &source)) return HCEN_MISSING;
  hcen_provenance_set(out, "name", source.name);
  hcen_provenance_set(out, "environment", source.environment);
  hcen_provenance_set(out, "file", source.file);
  if (source.line) hcen_provenance_set_number(out, "line", source.line);
  if (source.column) hcen_provenance_set_number(out, "column", source.column);
  hcen_guile_source_free(&source);
  return HCEN_FOUND;
}

hcen_lookup hcen_guile_describe_object(void *context, uint64_t identity,
                                       hcen_provenance *out) {
  (void)context;
  uint64_t rest = identity & ~(uint64_t)FAMILY_MASK;
  if ((identity & FAMILY_MASK) == CLOSURE) return describe_closure(out, rest);
  if ((identity & FAMILY_MASK) == STRUCT) {
    describe_struct(out,
                    SCM_PACK(rest & ((UINT64_C(1) << NAME_HASH_SHIFT) - 1)));
  } else {
    scm_t_bits tag = (scm_t_bits)(rest >> FAMILY_BITS);
    describe_type(out, types[tag & 0x7f].name, tag_name(tag));
  }
  return HCEN_FOUND;
}
