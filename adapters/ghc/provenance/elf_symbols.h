/* The symbols of an ELF program or library, by exact address. Either class and
 * byte order is read, and nothing in the file is trusted. The file is read and
 * never mapped, so a change to it cannot crash a running program. */
#ifndef HCEN_GHC_ELF_SYMBOLS_H
#define HCEN_GHC_ELF_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct hcen_symbols hcen_symbols;

/* Indexes the symbol table, or the dynamic one of a stripped file, at about 24
 * bytes a symbol. `load_bias` is what the loader added to the file's addresses
 * (dl_iterate_phdr's dlpi_addr). Keeps one close-on-exec descriptor. Returns
 * NULL with errno set, to ENOEXEC if this is not a sound ELF file. */
hcen_symbols *hcen_symbols_open(const char *path, uint64_t load_bias);

/* The same for a file's bytes, which must outlive the result. */
hcen_symbols *hcen_symbols_open_memory(const void *bytes, size_t length,
                                       uint64_t load_bias);

/* NULL is allowed. */
void hcen_symbols_close(hcen_symbols *symbols);

/* Copies the name of the symbol at exactly `address`. Of several, one that ends
 * in `preferred_suffix` wins. False if there is none that fits `capacity`. */
bool hcen_symbols_find(const hcen_symbols *symbols, uint64_t address,
                       const char *preferred_suffix, char *name,
                       size_t capacity);

/* The size of the largest symbol at exactly `address`, or zero. */
uint64_t hcen_symbols_size(const hcen_symbols *symbols, uint64_t address);

/* Reads the integer of `width` bytes, at most 8, that is loaded at `address`
 * in a section of code. */
bool hcen_symbols_read_code(const hcen_symbols *symbols, uint64_t address,
                            size_t width, uint64_t *value);

/* The size of the program's pointers: 4 or 8. */
size_t hcen_symbols_word_size(const hcen_symbols *symbols);

#endif
