/* What an ELF program tells of its info tables. */
#ifndef HCEN_GHC_IMPORT_PROGRAM_H
#define HCEN_GHC_IMPORT_PROGRAM_H

#include <stdint.h>

#include "heapcensus/common.h"

typedef struct hcen_program hcen_program;

/* NULL on failure. */
hcen_program *hcen_program_open(const char *path, hcen_error *error);
void hcen_program_close(hcen_program *program);

/* 4 or 8. */
size_t hcen_program_word_size(const hcen_program *program);

/* The symbol at exactly `address` that ends in "_info", or NULL. */
const char *hcen_program_table_symbol(const hcen_program *program,
                                      uint64_t address);

/* The half word of code that is loaded at `address`, or 0 if none is. */
uint32_t hcen_program_half_word(const hcen_program *program, uint64_t address);

#endif
