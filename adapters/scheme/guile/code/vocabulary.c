#include "adapters/scheme/guile/code/vocabulary.h"

#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "adapters/scheme/guile/code/images.h"
#include "adapters/scheme/guile/heap/blocks.h"
#include "adapters/scheme/guile/memory.h"

/* By the hash of a word, one more than its origin. An image or a file whose
 * words are in it is there too, by address. */
static hcen_word_table words;

static uint64_t key_of(const char *word, size_t length) {
  return XXH3_64bits(word, length) | 1;
}

static void learn(const char *word, size_t length, hcen_guile_origin origin) {
  uint64_t key = key_of(word, length), known = hcen_word_get(&words, key);
  if (!known || origin + 1 < known) hcen_word_set(&words, key, origin + 1);
}

static bool is_unread(const void *source) {
  return !hcen_word_get(&words, (uintptr_t)source) &&
         hcen_word_set(&words, (uintptr_t)source, 1);
}

static void learn_constants(const hcen_guile_image *image) {
  scm_t_bits word;
  for (hcen_bytes rest = image->data;
       hcen_bytes_take(&rest, &word, sizeof word);) {
    if (!hcen_guile_is_block(word) || !scm_is_symbol(SCM_PACK(word))) continue;
    char text[HCEN_GUILE_TEXT];
    hcen_guile_text(SCM_PACK(word), text, sizeof text);
    learn(text, strlen(text), image->origin);
  }
}

static void learn_compiled_files(void) {
  size_t count;
  hcen_guile_image *const *images = hcen_guile_images(&count);
  for (size_t i = 0; i < count; i++)
    if (!images[i]->is_evaluated && is_unread(images[i]))
      learn_constants(images[i]);
}

static void learn_interpreted_files(void) {
  for (hcen_guile_file *file = hcen_guile_first_file(); file;
       file = file->next) {
    if (file->is_compiled || !file->was_loaded || !is_unread(file)) continue;
    const hcen_forms *forms = hcen_guile_forms(file);
    for (hcen_form form = 1; forms && form < forms->count; form++) {
      hcen_form_extent extent = forms->extents[form];
      if (!hcen_form_is_list(forms, form))
        learn(forms->text + extent.start, extent.end - extent.start,
              file->origin);
    }
  }
}

void hcen_guile_learn_vocabulary(void) {
  learn_compiled_files();
  learn_interpreted_files();
}

static uint64_t look_up(const char *word) {
  return hcen_word_get(&words, key_of(word, strlen(word)));
}

hcen_guile_origin hcen_guile_name(SCM symbol, char out[HCEN_GUILE_TEXT]) {
  bool has_text = hcen_guile_text(symbol, out, HCEN_GUILE_TEXT);
  uint64_t known = look_up(out);
  if (known) return (hcen_guile_origin)(known - 1);
  if (!has_text || hcen_guile_hides_data())
    (void)snprintf(out, HCEN_GUILE_TEXT, HCEN_GUILE_NO_NAME);
  return HCEN_GUILE_USER;
}

bool hcen_guile_may_name(const char *name) {
  if (hcen_guile_hides_data()) hcen_guile_learn_vocabulary();
  return !hcen_guile_hides_data() || look_up(name);
}
