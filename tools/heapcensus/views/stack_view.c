#include "tools/heapcensus/views/stack_view.h"

#include <stdlib.h>
#include <string.h>

#include "lib/profile/gaps.h"
#include "tools/heapcensus/io/output.h"

enum { LONGEST_JOINED_EXPRESSIONS = 40 };

/* `text` holds the frame's name, and is left empty. */
static void add_line(hcen_table *table, hcen_buffer *text,
                     const hcen_identity *identity) {
  const char *expression = hcen_identity_field(identity, "expression");
  const char *awaited = hcen_identity_field(identity, "subexpression");
  hcen_table_take_cell(table, HCEN_PLAIN, text);
  hcen_append_location(text, identity);
  hcen_table_take_cell(table, HCEN_CYAN, text);
  if (expression && awaited &&
      strlen(expression) + strlen(awaited) > LONGEST_JOINED_EXPRESSIONS) {
    hcen_table_add_cell(table, HCEN_DIM, expression);
    hcen_table_add_cell(table, HCEN_PLAIN, NULL);
    hcen_table_add_cell(table, HCEN_PLAIN, NULL);
    hcen_buffer_append_text(text, "  ");
  } else if (expression) {
    hcen_buffer_printf(text, "%s%s", expression, awaited ? ", " : "");
  }
  if (awaited) hcen_buffer_printf(text, "waiting for %s", awaited);
  hcen_table_take_cell(table, HCEN_DIM, text);
}

/* Names the frames that share the line of `start`, and returns their end. */
static size_t append_run(hcen_buffer *out, const hcen_stack *stack,
                         size_t start) {
  const hcen_identity *const *frames = stack->identities;
  size_t end = start;
  hcen_buffer_append_text(out, "  ");
  while (end < stack->depth && (hcen_is_path_piece(frames[end]) ||
                                (end > start && frames[end] == &hcen_gap))) {
    bool is_gap = frames[end] == &hcen_gap;
    hcen_buffer_append_text(out,
                            is_gap ? "…" : hcen_identity_name(frames[end]));
    end++;
  }
  if (end > start) return end;
  while (end < stack->depth && frames[end] == frames[start]) end++;
  hcen_buffer_append_text(out, hcen_identity_name(frames[start]));
  if (end - start > 1) hcen_buffer_printf(out, " (%zu times)", end - start);
  return end;
}

int print_stack(const hcen_path_node *path, const hcen_identity *object) {
  enum { COLUMNS = 3 };
  hcen_table table = {0};
  for (int i = 0; i < COLUMNS; i++) {
    hcen_table_add_column(&table, "", HCEN_LEFT);
  }
  hcen_stack stack = {0};
  if (!hcen_stack_load_with_gaps(&stack, path)) table.text.failed = true;
  hcen_buffer text = {0};
  for (size_t next = 0; next < stack.depth;) {
    next = append_run(&text, &stack, next);
    add_line(&table, &text, stack.identities[next - 1]);
  }
  if (object || !path) {
    hcen_buffer_printf(&text, "  %s%s", object ? "-> " : "",
                       hcen_identity_name(object));
    add_line(&table, &text, object);
  }
  hcen_buffer_free(&text);
  free(stack.identities);
  return finish_table(&table);
}
