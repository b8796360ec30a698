/* The compiled files in memory, which Guile never unloads. Each is an ELF image
 * that its assembler laid out. */
#ifndef HCEN_GUILE_IMAGES_H
#define HCEN_GUILE_IMAGES_H

#include "adapters/scheme/guile/code/files.h"
#include "adapters/scheme/guile/code/lines.h"

typedef struct hcen_guile_image {
  hcen_bytes whole, text, data, symbols, symbol_names, arities, arity_names;
  hcen_line_table lines;
  /* Compiled in memory, from a form that may have been the users' data. */
  bool is_evaluated;
  bool is_ours;
  bool was_checked; /* For a source file that is newer. */
  hcen_guile_origin origin;
  hcen_guile_file *file; /* Or NULL. */
} hcen_guile_image;

/* It defines some of Guile's own primitives in the current module. */
void hcen_guile_images_start(void);

/* Says that the image at `address` is the adapter's, and not the user's. */
void hcen_guile_disown_image(uintptr_t address);

/* These two allocate in Guile's heap, if they learn of an image. */
void hcen_guile_find_images(void);
hcen_guile_image *hcen_guile_find_image(uintptr_t address);

/* These know only the images that those have found. */
hcen_guile_image *hcen_guile_image_at(uintptr_t address);
hcen_guile_image *const *hcen_guile_images(size_t *count);
bool hcen_guile_is_users_code(uintptr_t address);

/* The first of `addresses` in the user's code, or else in a library's, or else
 * zero. It learns of images. */
uintptr_t hcen_guile_nearest_to_user(const uint64_t *addresses, size_t count);

/* Marks the image's source as changed if the compiled file is older. */
void hcen_guile_check_source(hcen_guile_image *image);

/* A procedure's code, and its name if it has one. */
typedef struct hcen_guile_function {
  uintptr_t start, end;
  const char *name;
} hcen_guile_function;

/* These give an empty function if there is none. */
hcen_guile_function hcen_guile_function_at(const hcen_guile_image *image,
                                           uintptr_t address);
hcen_guile_function hcen_guile_function_named(const hcen_guile_image *image,
                                              const char *name);

/* The name of the primitive whose code is at `address`, or #f. */
SCM hcen_guile_primitive_at(uintptr_t address);

#endif
