/* The histogram as with-stack-sampling prints it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/sampler/histogram.h"

typedef struct stack_printer {
  const hcen_sites *sites;
  hcen_region *text;
  unsigned flags;
  uint64_t total;
  bool failed;
} stack_printer;

static void print_bytes(stack_printer *printer, const char *bytes,
                        size_t length) {
  void *room = hcen_region_extend(printer->text,
                                  &printer->sites->config->allocator, length);
  if (room) memcpy(room, bytes, length);
  printer->failed |= !room;
}

static void print_words(stack_printer *printer, const char *words) {
  print_bytes(printer, words, strlen(words));
}

static void print_number(stack_printer *printer, uint64_t number) {
  char digits[24];
  (void)snprintf(digits, sizeof digits, "%" PRIu64, number);
  print_words(printer, digits);
}

/* Control characters, C1 included, would break the layout or the terminal. */
static void print_field(stack_printer *printer, const char *lead,
                        const char *field) {
  if (!*field) return;
  print_words(printer, lead);
  for (const unsigned char *at = (const unsigned char *)field; *at; at++) {
    bool is_c1 = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
    bool is_control = is_c1 || *at < ' ' || *at == 0x7f;
    print_bytes(printer, is_control ? " " : (const char *)at, 1);
    at += is_c1;
  }
}

static void print_frame(stack_printer *printer, uint32_t number,
                        size_t repeats) {
  hcen_call_site site = hcen_sites_get(printer->sites, number);
  print_field(printer, "  ", site.name);
  if (strcmp(site.environment, site.name) != 0)
    print_field(printer, " in ", site.environment);
  print_field(printer, " at ", site.file);
  if (*site.file && site.line) {
    print_words(printer, ":");
    print_number(printer, site.line);
  }
  if (repeats > 1) {
    print_words(printer, " (");
    print_number(printer, repeats);
    print_words(printer, " frames)");
  }
  print_words(printer, "\n");
}

static void print_expression(stack_printer *printer, uint32_t number) {
  hcen_call_site site = hcen_sites_get(printer->sites, number);
  if (!*site.expression && !*site.subexpression) return;
  print_field(printer, "    evaluating ", site.expression);
  print_field(printer,
              *site.expression ? "\n    waiting for " : "    waiting for ",
              site.subexpression);
  print_words(printer, "\n");
}

static void print_stack(stack_printer *printer, const uint32_t *numbers,
                        size_t depth, uint64_t samples) {
  /* Integers, since the host's locale may have a decimal comma. */
  uint64_t permille = (samples * 1000 + printer->total / 2) / printer->total;
  print_number(printer, samples);
  print_words(printer, samples == 1 ? " sample (" : " samples (");
  print_number(printer, permille / 10);
  print_words(printer, ".");
  print_number(printer, permille % 10);
  print_words(printer, "%)\n");
  while (depth > 0) {
    uint32_t number = numbers[depth - 1];
    size_t repeats = 0;
    for (; depth > 0 && numbers[depth - 1] == number; depth--) repeats++;
    print_frame(printer, number, repeats);
  }
  if (!(printer->flags & HCEN_HIDE_EXPRESSIONS))
    print_expression(printer, numbers[0]);
  print_words(printer, "\n");
}

/* Ties go by first sight, so that the order owes nothing to addresses. */
static int rarest_first(const void *left, const void *right) {
  const hcen_counted_stack *a = left;
  const hcen_counted_stack *b = right;
  if (a->samples != b->samples) return a->samples < b->samples ? -1 : 1;
  return (a->first > b->first) - (a->first < b->first);
}

static void print_sorted_stacks(stack_printer *printer,
                                const hcen_histogram *histogram) {
  const hcen_allocator *allocator = &printer->sites->config->allocator;
  size_t count = hcen_histogram_count(histogram);
  if (count == 0) return;
  hcen_region copy = {0};
  hcen_counted_stack *stacks =
      hcen_region_extend(&copy, allocator, count * sizeof *stacks);
  if (!stacks) {
    printer->failed = true;
    return;
  }
  memcpy(stacks, histogram->stacks.start, copy.used);
  qsort(stacks, count, sizeof *stacks, rarest_first);
  for (size_t i = 0; i < count; i++)
    print_stack(printer, hcen_histogram_numbers(histogram, &stacks[i]),
                stacks[i].depth, stacks[i].samples);
  hcen_region_free(&copy, allocator);
}

bool hcen_histogram_print(const hcen_histogram *histogram,
                          const hcen_sites *sites, unsigned flags,
                          hcen_region *text) {
  stack_printer printer = {sites, text, flags, histogram->overflow, false};
  const hcen_counted_stack *stacks = histogram->stacks.start;
  for (size_t i = 0; i < hcen_histogram_count(histogram); i++)
    printer.total += stacks[i].samples;

  text->used = 0;
  if (histogram->overflow)
    print_stack(&printer, &(uint32_t){HCEN_SITE_OVERFLOW}, 1,
                histogram->overflow);
  print_sorted_stacks(&printer, histogram);
  print_number(&printer, printer.total);
  print_words(&printer,
              printer.total == 1 ? " sample in all\n" : " samples in all\n");
  print_bytes(&printer, "", 1);
  return !printer.failed;
}
