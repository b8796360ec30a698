/* Prints each row of a census, through the pointers that the reader gives. */
#include <heapcensus/read.h>
#include <inttypes.h>
#include <stdio.h>

static void print_path(const hcen_path_node *path) {
  if (!path) return;
  print_path(path->parent);
  printf("%s;", hcen_identity_field(path->identity, "name"));
}

int main(int count, char **words) {
  hcen_reader_config config = {.size = sizeof config, .path = words[count - 1]};
  hcen_reader *reader = hcen_reader_open(&config, NULL);
  const hcen_event *event = NULL;
  while (hcen_reader_next(reader, &event, NULL) == HCEN_OK &&
         event->kind != HCEN_EVENT_END) {
    if (event->kind != HCEN_EVENT_FRAME) continue;
    const hcen_frame *frame = event->frame;
    for (size_t row = 0; row < frame->row_count; row++) {
      print_path(frame->buckets[row]->path);
      printf("%s %" PRIu64 "\n",
             hcen_identity_field(frame->buckets[row]->identity, "name"),
             frame->values[row * frame->series->value_count]);
    }
  }
  bool finished = event && event->finished;
  hcen_reader_close(reader);
  return finished ? 0 : 1;
}
