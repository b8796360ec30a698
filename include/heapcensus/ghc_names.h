/* What GHC's names mean: symbols, closure types and source spans. The importer
 * and the adapter share this, so that both call a thing by the same name. */
#ifndef HEAPCENSUS_GHC_NAMES_H
#define HEAPCENSUS_GHC_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "heapcensus/common.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { HCEN_GHC_NAME_SIZE = 1024 };

/* Undoes GHC's Z-encoding of `length` bytes into a C string in UTF-8. False if
 * they are not so encoded or the result does not fit. */
HCEN_API bool hcen_z_decode(const char *encoded, size_t length, char *out,
                            size_t capacity);

/* Parts that the symbol does not give are empty. */
typedef struct hcen_ghc_symbol {
  /* "base:GHC.Maybe.Just" for a constructor, as -hT has it; "GHC.Base.map" for
   * other Haskell code; "stg_ARR_WORDS" for the runtime's own tables. */
  char name[HCEN_GHC_NAME_SIZE];
  char unit[HCEN_GHC_NAME_SIZE];
  char module[HCEN_GHC_NAME_SIZE];
  char label[HCEN_GHC_NAME_SIZE];
  bool is_constructor;
} hcen_ghc_symbol;

/* Reads a symbol such as "base_GHCziMaybe_Just_con_info". False if it is not
 * the symbol of an info table. */
HCEN_API bool hcen_ghc_parse_symbol(const char *symbol, hcen_ghc_symbol *out);

/* A readable name that stays the same between builds, from the table name,
 * module and label of a provenance entry: "Just" for "Just_Main_0_con_info";
 * "Main.render" for "sat_s3io_info" with the label "render", and for
 * "$wrender_info". A table name that does not end in "_info" is not GHC's, and
 * is kept. Cut to fit. */
HCEN_API void hcen_ghc_table_name(const char *table, const char *module,
                                  const char *label, char *out,
                                  size_t capacity);

/* The parts of a constructor's description, "unit:Some.Module.Name", which they
 * point into. The name may be an operator. */
typedef struct hcen_ghc_constructor {
  size_t unit_length;
  const char *module;
  size_t module_length;
  const char *name;
} hcen_ghc_constructor;

HCEN_API bool hcen_ghc_parse_constructor(const char *description,
                                         hcen_ghc_constructor *out);

/* `kind` is a closure type or, in a profile by closure type, a band's name.
 * Gives a value of the provenance key "role", "leaf", "overhead" or NULL. */
HCEN_API const char *hcen_ghc_role(const char *kind);

/* These two take a constructor's description, or another table's name. A spine
 * is a list's or a common container's own node. */
HCEN_API bool hcen_ghc_is_spine(const char *name);
HCEN_API bool hcen_ghc_owns_native_memory(const char *name);

/* Such as "THUNK_1_0"; NULL for a number that no known GHC uses. */
HCEN_API const char *hcen_ghc_closure_type_name(uint64_t number);

/* The inverse; 0, which is INVALID_OBJECT, for any other text. */
HCEN_API unsigned hcen_ghc_closure_type_number(const char *name);

typedef struct hcen_ghc_span {
  size_t file_length; /* The file's name is the start of the text. */
  uint32_t line, column, end_line, end_column;
} hcen_ghc_span;

/* Reads "F:1:2", "F:1:2-9" or "F:(1,2)-(3,4)". False for anything else, such
 * as ":" or "<no location info>". */
HCEN_API bool hcen_ghc_parse_span(const char *text, hcen_ghc_span *out);

#ifdef __cplusplus
}
#endif

#endif
