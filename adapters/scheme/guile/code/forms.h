/* The lists and atoms of a Scheme source text. Guile's `read` would allocate in
 * the heap that is being counted, and run the program's reader extensions. */
#ifndef HCEN_GUILE_FORMS_H
#define HCEN_GUILE_FORMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A form's number. Zero is the whole text, and also stands for no form. */
typedef uint32_t hcen_form;

typedef struct hcen_form_extent {
  uint32_t start, end;
  hcen_form parent, next;
} hcen_form_extent;

typedef struct hcen_forms {
  char *text; /* Ends in a zero byte. */
  size_t length;
  hcen_form_extent *extents; /* In the order in which they start. */
  size_t count;
  uint32_t *line_starts;
  size_t line_count;
} hcen_forms;

/* Takes `text`, also on failure. Any text is accepted. */
bool hcen_forms_parse(hcen_forms *forms, char *text, size_t length);
void hcen_forms_free(hcen_forms *forms);

bool hcen_form_is_list(const hcen_forms *forms, hcen_form form);
bool hcen_form_is(const hcen_forms *forms, hcen_form form, const char *atom);
bool hcen_form_starts_with(const hcen_forms *forms, hcen_form form,
                           const char *prefix);

/* An element of a list other than the whole text, counted from zero. */
hcen_form hcen_form_element(const hcen_forms *forms, hcen_form list,
                            unsigned place);

/* Lines and columns count from one, and tabs stop at every eighth column. */
hcen_form hcen_form_at(const hcen_forms *forms, uint32_t line, uint32_t column);
uint32_t hcen_form_line(const hcen_forms *forms, hcen_form form);

/* Copies the form's first line, with " ..." if that is not all or does not
 * fit. Without `strings`, each string is written as "...". */
void hcen_form_copy(const hcen_forms *forms, hcen_form form, bool strings,
                    char *out, size_t size);

#endif
