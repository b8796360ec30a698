#include "tools/heapcensus/stack_view.h"

#include <stdlib.h>

#include "lib/analyze/naming.h"
#include "tools/heapcensus/output.h"

static void append_expression(hcen_buffer *out, const hcen_identity *identity) {
  const char *expression = hcen_identity_field(identity, "expression");
  const char *awaited = hcen_identity_field(identity, "subexpression");
  if (expression) hcen_buffer_append_text(out, expression);
  if (awaited) {
    hcen_buffer_printf(out, "%swaiting for %s", expression ? ", " : "",
                       awaited);
  }
}

static void add_frame(hcen_table *table, const char *lead,
                      const hcen_identity *identity, size_t repeats) {
  hcen_buffer text = {0};
  hcen_buffer_printf(&text, "%s%s", lead, hcen_identity_name(identity));
  if (repeats > 1) hcen_buffer_printf(&text, " (%zu times)", repeats);
  hcen_table_take_cell(table, HCEN_PLAIN, &text);
  hcen_append_location(&text, identity);
  hcen_table_take_cell(table, HCEN_CYAN, &text);
  append_expression(&text, identity);
  hcen_table_take_cell(table, HCEN_DIM, &text);
  hcen_buffer_free(&text);
}

int print_stack(const hcen_path_node *path, const hcen_identity *object) {
  enum { COLUMNS = 3 };
  hcen_table table = {0};
  for (int i = 0; i < COLUMNS; i++)
    hcen_table_add_column(&table, "", HCEN_LEFT);
  hcen_stack stack = {0};
  if (!hcen_stack_load(&stack, path)) table.text.failed = true;
  for (size_t start = 0, end = 0; start < stack.depth; start = end) {
    const hcen_identity *frame = stack.identities[start];
    while (end < stack.depth && stack.identities[end] == frame) end++;
    add_frame(&table, "  ", frame, end - start);
  }
  if (object) add_frame(&table, "  -> ", object, 1);
  if (!object && !path) add_frame(&table, "  ", NULL, 1);
  free(stack.identities);
  return finish_table(&table);
}
