#include "heapcensus/ghc_names.h"

#include <stdio.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

/* From rts/storage/ClosureTypes.h. Provenance came with GHC 9.2, and since then
 * types have only been added at the end: CONTINUATION in 9.6, then ANN_FRAME.
 */
static const char *const CLOSURE_TYPES[] = {"INVALID_OBJECT",
                                            "CONSTR",
                                            "CONSTR_1_0",
                                            "CONSTR_0_1",
                                            "CONSTR_2_0",
                                            "CONSTR_1_1",
                                            "CONSTR_0_2",
                                            "CONSTR_NOCAF",
                                            "FUN",
                                            "FUN_1_0",
                                            "FUN_0_1",
                                            "FUN_2_0",
                                            "FUN_1_1",
                                            "FUN_0_2",
                                            "FUN_STATIC",
                                            "THUNK",
                                            "THUNK_1_0",
                                            "THUNK_0_1",
                                            "THUNK_2_0",
                                            "THUNK_1_1",
                                            "THUNK_0_2",
                                            "THUNK_STATIC",
                                            "THUNK_SELECTOR",
                                            "BCO",
                                            "AP",
                                            "PAP",
                                            "AP_STACK",
                                            "IND",
                                            "IND_STATIC",
                                            "RET_BCO",
                                            "RET_SMALL",
                                            "RET_BIG",
                                            "RET_FUN",
                                            "UPDATE_FRAME",
                                            "CATCH_FRAME",
                                            "UNDERFLOW_FRAME",
                                            "STOP_FRAME",
                                            "BLOCKING_QUEUE",
                                            "BLACKHOLE",
                                            "MVAR_CLEAN",
                                            "MVAR_DIRTY",
                                            "TVAR",
                                            "ARR_WORDS",
                                            "MUT_ARR_PTRS_CLEAN",
                                            "MUT_ARR_PTRS_DIRTY",
                                            "MUT_ARR_PTRS_FROZEN_DIRTY",
                                            "MUT_ARR_PTRS_FROZEN_CLEAN",
                                            "MUT_VAR_CLEAN",
                                            "MUT_VAR_DIRTY",
                                            "WEAK",
                                            "PRIM",
                                            "MUT_PRIM",
                                            "TSO",
                                            "STACK",
                                            "TREC_CHUNK",
                                            "ATOMICALLY_FRAME",
                                            "CATCH_RETRY_FRAME",
                                            "CATCH_STM_FRAME",
                                            "WHITEHOLE",
                                            "SMALL_MUT_ARR_PTRS_CLEAN",
                                            "SMALL_MUT_ARR_PTRS_DIRTY",
                                            "SMALL_MUT_ARR_PTRS_FROZEN_DIRTY",
                                            "SMALL_MUT_ARR_PTRS_FROZEN_CLEAN",
                                            "COMPACT_NFDATA",
                                            "CONTINUATION",
                                            "ANN_FRAME"};

enum { CLOSURE_TYPE_COUNT = sizeof CLOSURE_TYPES / sizeof *CLOSURE_TYPES };

const char *hcen_ghc_closure_type_name(uint64_t number) {
  return number > 0 && number < CLOSURE_TYPE_COUNT ? CLOSURE_TYPES[number]
                                                   : NULL;
}

unsigned hcen_ghc_closure_type_number(const char *name) {
  for (unsigned number = 1; number < CLOSURE_TYPE_COUNT; number++) {
    if (name[0] == CLOSURE_TYPES[number][0] &&
        strcmp(name, CLOSURE_TYPES[number]) == 0) {
      return number;
    }
  }
  return 0;
}

/* Shortens `*length` if the text up to it ends in `suffix`. */
static bool drop_suffix(const char *text, size_t *length, const char *suffix) {
  size_t size = strlen(suffix);
  if (*length < size || memcmp(text + *length - size, suffix, size) != 0) {
    return false;
  }
  *length -= size;
  return true;
}

/* The same for an underscore and then characters of `alphabet`. */
static bool drop_word(const char *text, size_t *length, const char *alphabet) {
  size_t start = *length;
  while (start > 0 && strchr(alphabet, text[start - 1])) start--;
  if (start == *length || start < 2 || text[start - 1] != '_') return false;
  *length = start - 1;
  return true;
}

/* A unique, as in "go_s3io", is a letter for the compiler's pass and then a
 * number in base 62. */
static bool drop_unique(const char *text, size_t *length) {
  size_t shorter = *length;
  if (!drop_word(text, &shorter,
                 "0123456789abcdefghijklmnopqrstuvwxyz"
                 "ABCDEFGHIJKLMNOPQRSTUVWXYZ") ||
      !strchr("crs", text[shorter + 1]) || *length - shorter < 4) {
    return false;
  }
  *length = shorter;
  return true;
}

static const char ANONYMOUS[] = "(anonymous)";

/* Takes off what marks a worker, a specialisation, a method and a lambda. */
static const char *as_written(const char *name, size_t *length) {
  static const char *const invented[] = {"sat", "lvl", "ds", "eta"};
  while (*length > 2 && name[0] == '$' && strchr("wsc", name[1])) {
    name += 2;
    *length -= 2;
  }
  while (drop_suffix(name, length, ".\\") ||
         drop_suffix(name, length, ".(...)")) {
  }
  size_t stem = *length;
  while (stem > 0 && strchr(DIGITS, name[stem - 1])) stem--;
  for (size_t i = 0; i < sizeof invented / sizeof *invented; i++) {
    if (strlen(invented[i]) == stem && memcmp(invented[i], name, stem) == 0) {
      *length = strlen(ANONYMOUS);
      return ANONYMOUS;
    }
  }
  return name;
}

void hcen_ghc_table_name(const char *table, const char *module,
                         const char *label, char *out, size_t capacity) {
  size_t length = strlen(table);
  if (length > 0 && !drop_suffix(table, &length, "_info")) {
    snprintf(out, capacity, "%s", table);
    return;
  }
  if (drop_suffix(table, &length, "_con")) {
    /* A distinct table adds the module that uses it, and a number. */
    size_t shorter = length;
    if (drop_word(table, &shorter, DIGITS) &&
        drop_suffix(table, &shorter, module) &&
        drop_suffix(table, &shorter, "_")) {
      length = shorter;
    }
    snprintf(out, capacity, "%.*s", (int)length, table);
    return;
  }
  /* The code generator's name for a place in a function. */
  if (drop_unique(table, &length) && length == 5 &&
      strncmp(table, "block", 5) == 0) {
    table = ANONYMOUS;
    length = strlen(table);
  }
  const char *name = *label ? label : table;
  if (*label) length = strlen(label);
  name = as_written(name, &length);
  snprintf(out, capacity, "%s%s%.*s", module, *module ? "." : "", (int)length,
           name);
}

bool hcen_ghc_parse_constructor(const char *description,
                                hcen_ghc_constructor *out) {
  const char *colon = strchr(description, ':');
  if (!colon) return false;
  const char *module = colon + 1;
  const char *name = module;
  for (const char *at = module; *at && *at != ':'; at++) {
    if (*at == '.') name = at + 1;
  }
  if (name == module) return false;
  *out = (hcen_ghc_constructor){(size_t)(colon - description), module,
                                (size_t)(name - 1 - module), name};
  return true;
}

/* Decodes the text up to the next underscore or `end`, and steps past it. */
static bool decode_part(const char **at, const char *end, char *out) {
  const char *start = *at;
  const char *stop = memchr(start, '_', (size_t)(end - start));
  *at = stop ? stop + 1 : end;
  return hcen_z_decode(start, (size_t)((stop ? stop : end) - start), out,
                       HCEN_GHC_NAME_SIZE) &&
         *out;
}

/* Haskell symbols are [UNIT_]MODULE_NAME; the unit "main" is left out. What
 * follows the name is a unique, or the use site of a distinct table. */
static bool split_symbol(const char *at, const char *end,
                         hcen_ghc_symbol *out) {
  if (!decode_part(&at, end, out->unit) ||
      !decode_part(&at, end, out->module)) {
    return false;
  }
  size_t parts_left = at < end;
  for (const char *c = at; c < end; c++) parts_left += *c == '_';
  bool starts_as_module = *out->unit >= 'A' && *out->unit <= 'Z';
  bool has_unit = !starts_as_module || strchr(out->unit, '-');
  if (has_unit) return parts_left > 0 && decode_part(&at, end, out->label);
  memcpy(out->label, out->module, sizeof out->label);
  memcpy(out->module, out->unit, sizeof out->module);
  snprintf(out->unit, sizeof out->unit, "main");
  return true;
}

bool hcen_ghc_parse_symbol(const char *symbol, hcen_ghc_symbol *out) {
  size_t length = strlen(symbol);
  if (!drop_suffix(symbol, &length, "_info")) return false;
  out->is_constructor = drop_suffix(symbol, &length, "_con");
  int written = 0;
  if (strncmp(symbol, "stg_", 4) == 0 ||
      !split_symbol(symbol, symbol + length, out)) {
    *out->unit = *out->module = *out->label = 0;
    written =
        snprintf(out->name, sizeof out->name, "%.*s", (int)length, symbol);
  } else if (out->is_constructor) {
    written = snprintf(out->name, sizeof out->name, "%s:%s.%s", out->unit,
                       out->module, out->label);
  } else {
    written =
        snprintf(out->name, sizeof out->name, "%s.%s", out->module, out->label);
  }
  return written > 0 && written < HCEN_GHC_NAME_SIZE;
}

/* Matches the whole of `text`; each '#' in `pattern` stands for a number. */
static bool match_numbers(const char *text, const char *pattern,
                          uint32_t *numbers) {
  for (; *pattern; pattern++) {
    if (*pattern != '#') {
      if (*text++ != *pattern) return false;
      continue;
    }
    size_t digits = strspn(text, DIGITS);
    if (digits == 0 || digits > 9) return false;
    for (*numbers = 0; digits > 0; digits--) {
      *numbers = *numbers * 10 + (uint32_t)(*text++ - '0');
    }
    numbers++;
  }
  return *text == 0;
}

bool hcen_ghc_parse_span(const char *text, hcen_ghc_span *out) {
  /* A file's name may itself hold colons. */
  for (const char *at = strchr(text, ':'); at; at = strchr(at + 1, ':')) {
    size_t file = (size_t)(at - text);
    uint32_t n[4];
    if (match_numbers(at, ":#:#", n)) {
      *out = (hcen_ghc_span){file, n[0], n[1], n[0], n[1]};
    } else if (match_numbers(at, ":#:#-#", n)) {
      *out = (hcen_ghc_span){file, n[0], n[1], n[0], n[2]};
    } else if (match_numbers(at, ":(#,#)-(#,#)", n)) {
      *out = (hcen_ghc_span){file, n[0], n[1], n[2], n[3]};
    } else {
      continue;
    }
    return file > 0;
  }
  return false;
}
