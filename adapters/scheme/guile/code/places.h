/* What an address in compiled code is called, and where its source is. */
#ifndef HCEN_GUILE_PLACES_H
#define HCEN_GUILE_PLACES_H

#include "adapters/scheme/guile/code/images.h"
#include "adapters/scheme/guile/recording.h"

/* A place in a source file. `forms` is NULL if its text is not to be had. */
typedef struct hcen_guile_position {
  hcen_guile_file *file; /* Or NULL. */
  uint32_t line, column;
  uint32_t offset; /* In the image, of the first instruction from here. */
  const hcen_forms *forms;
  hcen_form form;
} hcen_guile_position;

hcen_guile_position hcen_guile_position_of(hcen_guile_image *image,
                                           uintptr_t address);

enum { HCEN_GUILE_EXPRESSION = 104 };

/* Text that is not known is empty. */
typedef struct hcen_guile_place {
  char name[2 * HCEN_GUILE_TEXT];
  char environment[HCEN_GUILE_TEXT];
  char expression[HCEN_GUILE_EXPRESSION];
  hcen_guile_origin origin;
  hcen_guile_position position;
} hcen_guile_place;

/* False if the address is in no primitive and no image that has been found. */
bool hcen_guile_locate(uintptr_t address, hcen_guile_place *place);

/* Interns `name` with a file, which may be NULL, and the file's state. */
uint64_t hcen_guile_intern(hcen_name name, const hcen_guile_file *file);

#endif
