#include "adapters/scheme/guile/code/images.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "adapters/scheme/guile/memory.h"

/* Called directly, they put no frame on the program's stack. */
static SCM (*all_mapped_images)(void);
static SCM (*mapped_image_at)(SCM address);
static SCM (*primitive_code_name)(SCM address);

static hcen_guile_image **images; /* In order of address. */
static size_t image_count, image_capacity;

static scm_t_subr primitive_named(const char *name) {
  return scm_subr_function(scm_variable_ref(scm_c_lookup(name)));
}

/* The modules that export these would add much to the heap. */
void hcen_guile_images_start(void) {
  scm_c_load_extension("libguile-" SCM_EFFECTIVE_VERSION, "scm_init_loader");
  scm_c_load_extension("libguile-" SCM_EFFECTIVE_VERSION, "scm_init_programs");
  all_mapped_images = primitive_named("all-mapped-elf-images");
  mapped_image_at = primitive_named("find-mapped-elf-image");
  primitive_code_name = primitive_named("primitive-code-name");
}

/* ---- Learning of images ---- */

static hcen_bytes section_at(hcen_bytes whole, size_t number,
                             ElfW(Shdr) * header) {
  const ElfW(Ehdr) *elf = (const void *)whole.at;
  hcen_bytes_peek(whole, elf->e_shoff + number * sizeof *header, header,
                  sizeof *header);
  hcen_bytes bytes = hcen_bytes_from(whole, header->sh_offset);
  bytes.end = hcen_bytes_from(bytes, header->sh_size).at;
  return bytes;
}

static hcen_bytes section_named(hcen_bytes whole, const char *name) {
  const ElfW(Ehdr) *elf = (const void *)whole.at;
  ElfW(Shdr) header;
  hcen_bytes names = section_at(whole, elf->e_shstrndx, &header);
  for (size_t i = 0; i < elf->e_shnum; i++) {
    hcen_bytes bytes = section_at(whole, i, &header);
    const char *found = hcen_bytes_string(names, header.sh_name);
    if (found && strcmp(found, name) == 0) return bytes;
  }
  return (hcen_bytes){whole.end, whole.end};
}

/* Guile aligns segments to pages only when it compiles to a file. */
static bool was_compiled_in_memory(hcen_bytes whole) {
  const ElfW(Ehdr) *elf = (const void *)whole.at;
  const ElfW(Phdr) *segments = (const void *)(whole.at + elf->e_phoff);
  for (size_t i = 0; i < elf->e_phnum; i++)
    if (segments[i].p_align >= (size_t)getpagesize()) return false;
  return true;
}

static void read_image(hcen_guile_image *image, hcen_bytes whole) {
  *image = (hcen_guile_image){
      .whole = whole,
      .text = section_named(whole, ".rtl-text"),
      .data = section_named(whole, ".data"),
      .symbols = section_named(whole, ".symtab"),
      .symbol_names = section_named(whole, ".strtab"),
      .arities = section_named(whole, ".guile.arities"),
      .arity_names = section_named(whole, ".guile.arities.strtab"),
      .lines.section = section_named(whole, ".debug_line"),
      .is_evaluated = was_compiled_in_memory(whole)};
  if (image->is_evaluated) return;
  image->file = hcen_guile_file_named(hcen_line_table_own_file(&image->lines));
  if (!image->file) return;
  image->origin = image->file->origin;
  image->file->is_compiled = true;
}

static size_t images_up_to(uintptr_t address) {
  size_t low = 0, high = image_count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if ((uintptr_t)images[middle]->whole.at <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static hcen_guile_image *learn_image(SCM bytevector) {
  const uint8_t *start = (const uint8_t *)SCM_BYTEVECTOR_CONTENTS(bytevector);
  hcen_guile_image *image = hcen_guile_image_at((uintptr_t)start);
  if (image || !HCEN_MAKE_ROOM(images, image_count, image_capacity))
    return image;
  image = hcen_guile_new(sizeof *image);
  if (!image) return NULL;
  read_image(image,
             (hcen_bytes){start, start + SCM_BYTEVECTOR_LENGTH(bytevector)});
  for (size_t place = images_up_to((uintptr_t)start), i = image_count++;; i--) {
    images[i] = i == place ? image : images[i - 1];
    if (i == place) return image;
  }
}

void hcen_guile_find_images(void) {
  for (SCM rest = all_mapped_images(); scm_is_pair(rest); rest = SCM_CDR(rest))
    learn_image(SCM_CAR(rest));
}

hcen_guile_image *hcen_guile_find_image(uintptr_t address) {
  hcen_guile_image *image = hcen_guile_image_at(address);
  if (image) return image;
  SCM bytevector = mapped_image_at(scm_from_uintptr_t(address));
  return scm_is_true(bytevector) ? learn_image(bytevector) : NULL;
}

void hcen_guile_disown_image(uintptr_t address) {
  hcen_guile_image *image = hcen_guile_find_image(address);
  if (!image || !image->file) return;
  image->is_ours = true;
  image->origin = image->file->origin = HCEN_GUILE_RUNTIME;
}

hcen_guile_image *hcen_guile_image_at(uintptr_t address) {
  size_t count = images_up_to(address);
  return count && address < (uintptr_t)images[count - 1]->whole.end
             ? images[count - 1]
             : NULL;
}

hcen_guile_image *const *hcen_guile_images(size_t *count) {
  *count = image_count;
  return images;
}

bool hcen_guile_is_users_code(uintptr_t address) {
  const hcen_guile_image *image = hcen_guile_image_at(address);
  return image && image->origin == HCEN_GUILE_USER;
}

uintptr_t hcen_guile_nearest_to_user(const uint64_t *addresses, size_t count) {
  uintptr_t in_library = 0;
  for (size_t i = 0; i < count; i++) {
    const hcen_guile_image *image = hcen_guile_find_image(addresses[i]);
    if (!image || image->origin == HCEN_GUILE_RUNTIME) continue;
    if (image->origin == HCEN_GUILE_USER) return addresses[i];
    if (!in_library) in_library = addresses[i];
  }
  return in_library;
}

static bool stat_mapped_file(const void *start, struct stat *status) {
  FILE *maps = fopen("/proc/self/maps", "re");
  if (!maps) return false;
  char line[PATH_MAX + 128], *path = NULL;
  while (!path && fgets(line, sizeof line, maps))
    if (strtoull(line, NULL, 16) == (uintptr_t)start) path = strchr(line, '/');
  (void)fclose(maps);
  if (path) path[strcspn(path, "\n")] = '\0';
  return path && stat(path, status) == 0;
}

/* Guile makes this check itself, except in `load-compiled`. */
void hcen_guile_check_source(hcen_guile_image *image) {
  hcen_guile_file *file = image->file;
  if (image->was_checked || !file || file->was_loaded ||
      file->origin != HCEN_GUILE_USER)
    return;
  image->was_checked = true;
  struct stat source, compiled;
  if (stat(file->path, &source) == 0 &&
      stat_mapped_file(image->whole.at, &compiled))
    file->is_changed |= hcen_guile_is_later(source.st_mtim, compiled.st_mtim);
}

/* ---- Procedures ---- */

static hcen_guile_function function_number(const hcen_guile_image *image,
                                           size_t number) {
  ElfW(Sym) symbol;
  hcen_bytes_peek(image->symbols, number * sizeof symbol, &symbol,
                  sizeof symbol);
  uintptr_t start = (uintptr_t)image->text.at + symbol.st_value;
  return (hcen_guile_function){
      start, start + symbol.st_size,
      hcen_bytes_string(image->symbol_names, symbol.st_name)};
}

static size_t function_count(const hcen_guile_image *image) {
  return hcen_bytes_left(image->symbols) / sizeof(ElfW(Sym));
}

hcen_guile_function hcen_guile_function_at(const hcen_guile_image *image,
                                           uintptr_t address) {
  for (size_t low = 0, high = function_count(image); low < high;) {
    size_t middle = low + (high - low) / 2;
    hcen_guile_function function = function_number(image, middle);
    if (address < function.start) {
      high = middle;
    } else if (address >= function.end) {
      low = middle + 1;
    } else {
      return function;
    }
  }
  return (hcen_guile_function){0};
}

hcen_guile_function hcen_guile_function_named(const hcen_guile_image *image,
                                              const char *name) {
  for (size_t i = 0; i < function_count(image); i++) {
    hcen_guile_function function = function_number(image, i);
    if (function.name && strcmp(function.name, name) == 0) return function;
  }
  return (hcen_guile_function){0};
}

SCM hcen_guile_primitive_at(uintptr_t address) {
  return primitive_code_name(scm_from_uintptr_t(address));
}
