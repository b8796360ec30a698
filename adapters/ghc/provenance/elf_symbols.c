#include "adapters/ghc/provenance/elf_symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  LARGEST_HEADER = 64,
  SYMBOLS_PER_READ = 512,
  LARGEST_SYMBOL = 24,
  MOST_CODE_SECTIONS = 16,
  MOST_ALIASES = 8, /* Bounds the work for an address with endless names. */
  SECTION_PROGRAM = 1,
  SECTION_SYMBOLS = 2,
  SECTION_DYNAMIC_SYMBOLS = 11,
  FLAG_EXECUTABLE = 4,
  SYMBOL_FUNCTION = 2, /* Lower types are untyped symbols and data. */
};

/* Where the two ELF classes keep the fields that we read. */
typedef struct elf_class {
  size_t word;
  size_t section_table, section_count;
  size_t section_size, flags, address, offset, length, link;
  size_t symbol_size, value, info, home;
} elf_class;

static const elf_class ELF32 = {4,  32, 48, 40, 8,  12, 16,
                                20, 24, 16, 4,  12, 14};
static const elf_class ELF64 = {8, 40, 60, 64, 8, 16, 24, 32, 40, 24, 8, 4, 6};

typedef struct section {
  uint64_t type, flags, address, offset, length, link;
} section;

typedef struct slot {
  uint64_t address;
  uint32_t name; /* An offset among the names; 0 marks a free slot. */
  uint32_t size;
} slot;

struct hcen_symbols {
  int file; /* -1 if `bytes` holds the file. */
  const uint8_t *bytes;
  uint64_t length;
  uint64_t load_bias;
  const elf_class *class;
  bool big_endian;
  uint64_t section_table;
  section names;
  section code[MOST_CODE_SECTIONS];
  size_t code_count;
  slot *slots;
  size_t slot_count;
};

static bool holds(const hcen_symbols *symbols, uint64_t offset,
                  uint64_t length) {
  return offset <= symbols->length && length <= symbols->length - offset;
}

static bool read_at(const hcen_symbols *symbols, uint64_t offset, void *out,
                    size_t length) {
  if (!holds(symbols, offset, length)) return false;
  if (symbols->file < 0) {
    memcpy(out, symbols->bytes + offset, length);
    return true;
  }
  for (size_t done = 0; done < length;) {
    ssize_t got = pread(symbols->file, (char *)out + done, length - done,
                        (off_t)(offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return false;
    done += (size_t)got;
  }
  return true;
}

static uint64_t integer(const hcen_symbols *symbols, const uint8_t *bytes,
                        size_t width) {
  uint64_t value = 0;
  for (size_t i = 0; i < width; i++) {
    value = value << 8 | bytes[symbols->big_endian ? i : width - 1 - i];
  }
  return value;
}

static bool read_section(const hcen_symbols *symbols, uint64_t index,
                         section *out) {
  const elf_class *class = symbols->class;
  uint8_t bytes[LARGEST_HEADER];
  if (!read_at(symbols, symbols->section_table + index * class->section_size,
               bytes, class->section_size)) {
    return false;
  }
  *out = (section){
      .type = integer(symbols, bytes + 4, 4),
      .flags = integer(symbols, bytes + class->flags, class->word),
      .address = integer(symbols, bytes + class->address, class->word),
      .offset = integer(symbols, bytes + class->offset, class->word),
      .length = integer(symbols, bytes + class->length, class->word),
      .link = integer(symbols, bytes + class->link, 4)};
  return true;
}

static bool read_header(hcen_symbols *symbols, uint64_t *section_count) {
  uint8_t bytes[LARGEST_HEADER];
  if (!read_at(symbols, 0, bytes, sizeof bytes) ||
      memcmp(bytes, "\177ELF", 4) != 0 || bytes[4] < 1 || bytes[4] > 2) {
    return false;
  }
  const elf_class *class = symbols->class = bytes[4] == 1 ? &ELF32 : &ELF64;
  symbols->big_endian = bytes[5] == 2;
  symbols->section_table =
      integer(symbols, bytes + class->section_table, class->word);
  *section_count = integer(symbols, bytes + class->section_count, 2);
  if (*section_count == 0 && symbols->section_table != 0) {
    /* A count too large for the header is kept in the first section. */
    section first;
    if (!read_section(symbols, 0, &first)) return false;
    *section_count = first.length;
  }
  return true;
}

/* Leaves `table` empty if the file has no symbols at all. */
static bool find_sections(hcen_symbols *symbols, section *table) {
  uint64_t count = 0;
  if (!read_header(symbols, &count)) return false;
  for (uint64_t index = 0; index < count; index++) {
    section found;
    if (!read_section(symbols, index, &found)) return false;
    if (found.type == SECTION_SYMBOLS ||
        (found.type == SECTION_DYNAMIC_SYMBOLS && table->length == 0)) {
      *table = found;
    } else if (found.type == SECTION_PROGRAM &&
               (found.flags & FLAG_EXECUTABLE) &&
               symbols->code_count < MOST_CODE_SECTIONS) {
      symbols->code[symbols->code_count++] = found;
    }
  }
  return table->length == 0 ||
         (holds(symbols, table->offset, table->length) &&
          table->length / symbols->class->symbol_size < INT32_MAX &&
          read_section(symbols, table->link, &symbols->names) &&
          holds(symbols, symbols->names.offset, symbols->names.length));
}

static size_t first_slot(const hcen_symbols *symbols, uint64_t address) {
  uint64_t mixed = (address ^ address >> 29) * 0x9e3779b97f4a7c15U;
  return (size_t)((mixed >> 32) * symbols->slot_count >> 32);
}

static size_t next_slot(const hcen_symbols *symbols, size_t at) {
  return at + 1 < symbols->slot_count ? at + 1 : 0;
}

static void index_symbol(hcen_symbols *symbols, const uint8_t *bytes) {
  const elf_class *class = symbols->class;
  slot entry = {integer(symbols, bytes + class->value, class->word),
                (uint32_t)integer(symbols, bytes, 4),
                (uint32_t)integer(symbols, bytes + class->value + class->word,
                                  class->word)};
  bool defined = integer(symbols, bytes + class->home, 2) != 0;
  if (!defined || (bytes[class->info] & 0xf) > SYMBOL_FUNCTION ||
      entry.name == 0 || entry.name >= symbols->names.length) {
    return;
  }
  size_t at = first_slot(symbols, entry.address);
  for (int aliases = 0; symbols->slots[at].name; at = next_slot(symbols, at)) {
    aliases += symbols->slots[at].address == entry.address;
    if (aliases == MOST_ALIASES) return;
  }
  symbols->slots[at] = entry;
}

/* Returns an errno value, or 0. */
static int index_symbols(hcen_symbols *symbols) {
  section table = {0};
  if (!find_sections(symbols, &table)) return ENOEXEC;
  size_t size = symbols->class->symbol_size;
  size_t count = (size_t)(table.length / size);
  symbols->slot_count = count + count / 2 + 1;
  symbols->slots = calloc(symbols->slot_count, sizeof *symbols->slots);
  if (!symbols->slots) return ENOMEM;

  uint8_t bytes[SYMBOLS_PER_READ * LARGEST_SYMBOL];
  for (size_t done = 0; done < count; done += SYMBOLS_PER_READ) {
    size_t batch =
        count - done < SYMBOLS_PER_READ ? count - done : SYMBOLS_PER_READ;
    if (!read_at(symbols, table.offset + (uint64_t)done * size, bytes,
                 batch * size)) {
      return EIO;
    }
    for (size_t i = 0; i < batch; i++) index_symbol(symbols, bytes + i * size);
  }
  return 0;
}

static hcen_symbols *open_source(hcen_symbols source) {
  hcen_symbols *symbols = malloc(sizeof *symbols);
  int failure = symbols ? index_symbols(&source) : ENOMEM;
  if (failure == 0) return memcpy(symbols, &source, sizeof source);
  if (source.file >= 0) close(source.file);
  free(source.slots);
  free(symbols);
  errno = failure;
  return NULL;
}

hcen_symbols *hcen_symbols_open(const char *path, uint64_t load_bias) {
  /* Without O_NONBLOCK, a named pipe would hang the caller. */
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return NULL;
  struct stat status;
  bool regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
  return open_source(
      (hcen_symbols){.file = file,
                     .length = regular ? (uint64_t)status.st_size : 0,
                     .load_bias = load_bias});
}

hcen_symbols *hcen_symbols_open_memory(const void *bytes, size_t length,
                                       uint64_t load_bias) {
  return open_source((hcen_symbols){
      .file = -1, .bytes = bytes, .length = length, .load_bias = load_bias});
}

void hcen_symbols_close(hcen_symbols *symbols) {
  if (!symbols) return;
  if (symbols->file >= 0) close(symbols->file);
  free(symbols->slots);
  free(symbols);
}

static bool read_name(const hcen_symbols *symbols, uint32_t offset, char *name,
                      size_t capacity) {
  uint64_t left = symbols->names.length - offset;
  size_t length = left < capacity ? (size_t)left : capacity;
  return read_at(symbols, symbols->names.offset + offset, name, length) &&
         memchr(name, 0, length) && name[0];
}

static bool ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text);
  size_t wanted = strlen(suffix);
  return length >= wanted && strcmp(text + length - wanted, suffix) == 0;
}

bool hcen_symbols_find(const hcen_symbols *symbols, uint64_t address,
                       const char *preferred_suffix, char *name,
                       size_t capacity) {
  address -= symbols->load_bias;
  uint32_t fallback = 0;
  for (size_t at = first_slot(symbols, address); symbols->slots[at].name;
       at = next_slot(symbols, at)) {
    const slot *entry = &symbols->slots[at];
    if (entry->address != address ||
        !read_name(symbols, entry->name, name, capacity)) {
      continue;
    }
    if (ends_with(name, preferred_suffix)) return true;
    fallback = entry->name;
  }
  return fallback && read_name(symbols, fallback, name, capacity);
}

uint64_t hcen_symbols_size(const hcen_symbols *symbols, uint64_t address) {
  address -= symbols->load_bias;
  uint64_t size = 0;
  for (size_t at = first_slot(symbols, address); symbols->slots[at].name;
       at = next_slot(symbols, at)) {
    const slot *entry = &symbols->slots[at];
    if (entry->address == address && entry->size > size) size = entry->size;
  }
  return size;
}

bool hcen_symbols_read_code(const hcen_symbols *symbols, uint64_t address,
                            size_t width, uint64_t *value) {
  uint8_t bytes[sizeof *value];
  for (size_t i = 0; i < symbols->code_count && width <= sizeof bytes; i++) {
    const section *code = &symbols->code[i];
    uint64_t within = address - symbols->load_bias - code->address;
    if (within < code->length && width <= code->length - within &&
        read_at(symbols, code->offset + within, bytes, width)) {
      *value = integer(symbols, bytes, width);
      return true;
    }
  }
  return false;
}

size_t hcen_symbols_word_size(const hcen_symbols *symbols) {
  return symbols->class->word;
}
