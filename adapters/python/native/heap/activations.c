#include "adapters/python/native/heap/activations.h"

#include <stdlib.h>

#include "adapters/python/native/heap/references.h"
#include "adapters/python/native/heap/restless.h"

typedef struct activation {
  python_frame *frame;
  PyObject *generator; /* NULL for a frame of a thread. */
  uint64_t since;
  size_t depth; /* From the outermost. */
  size_t found;
} activation;

typedef struct activations {
  activation *items;
  size_t count, capacity;
} activations;

static bool is_users(walk *census, python_frame *frame) {
  PyObject *file = code_of_frame(frame)->co_filename;
  return origin_of_file(census->names.known, file) == USER;
}

static void add(activations *list, activation item) {
  if (code_of_frame(item.frame)->co_nlocalsplus == 0) return;
  if (list->count == list->capacity) {
    size_t capacity = list->capacity ? list->capacity * 2 : 64;
    activation *items = realloc(list->items, capacity * sizeof item);
    if (!items) return; /* What it holds is found among the unreached. */
    *list = (activations){items, list->count, capacity};
  }
  item.found = list->count;
  list->items[list->count++] = item;
}

static PyThreadState *first_thread(void) {
  return PyInterpreterState_ThreadHead(PyInterpreterState_Get());
}

static activations find_frames(walk *census, bool of_user) {
  activations list = {0};
  for (PyThreadState *thread = first_thread(); thread;
       thread = PyThreadState_Next(thread)) {
    size_t first = list.count;
    for (python_frame *frame = innermost_frame(thread);
         (frame = running_frame_from(frame)); frame = frame->previous) {
      if (frame->owner == FRAME_OWNED_BY_THREAD &&
          is_users(census, frame) == of_user) {
        add(&list, (activation){.frame = frame});
      }
    }
    for (size_t i = first; i < list.count; i++) {
      list.items[i].depth = list.count - 1 - i;
    }
  }
  return list;
}

/* A generator is some function's tool; a coroutine stands for itself. */
static bool is_tool(const activation *item) {
  return item->generator && !PyCoro_CheckExact(item->generator);
}

static int compare(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

/* Python lists its threads and its objects newest first. */
static int by_precedence(const void *first, const void *second) {
  const activation *a = first, *b = second;
  if (is_tool(a) != is_tool(b)) return compare(is_tool(a), is_tool(b));
  if (a->since != b->since) return compare(a->since, b->since);
  if (a->depth != b->depth) return compare(a->depth, b->depth);
  return compare(b->found, a->found);
}

static void walk_in_order(walk *census, activations list) {
  if (list.count > 1 && census->trace) {
    qsort(list.items, list.count, sizeof *list.items, by_precedence);
  }
  for (size_t i = 0; i < list.count; i++) {
    const activation *each = &list.items[i];
    if (each->generator && hcen_has_visited(census->heap, each->generator)) {
      continue;
    }
    uint64_t link =
        census->trace ? root_of_frame(&census->names, each->frame) : 0;
    holder root = census->trace ? bare_root(census, link) : (holder){0};
    /* Coroutines that have their like may be very many. */
    if (each->since && (!each->generator || each->depth == 1)) {
      follow_lasting_locals(census, &root, link, each->frame);
    } else {
      follow_locals(census, &root, each->frame, ".");
    }
    walk_variables(census);
  }
  free(list.items);
}

static void date(activations *list, seniority *ages) {
  table still = {.allocator = ages->since.allocator};
  ages->censuses++;
  for (size_t i = 0; i < list->count; i++) {
    activation *each = &list->items[i];
    uint64_t key = key_of_pair((uintptr_t)each->frame,
                               (uintptr_t)code_of_frame(each->frame));
    uint64_t since = table_get(&ages->since, key);
    each->since = since ? since : ages->censuses;
    table_put(&still, key, each->since);
  }
  table_clear(&ages->since);
  ages->since = still;
}

/* Among coroutines of one age, the one that runs the show has no like. */
static void rank_by_rarity(activations *list, size_t first) {
  table counts = {0};
  for (size_t i = first; i < list->count; i++) {
    uint64_t code = (uintptr_t)code_of_frame(list->items[i].frame);
    table_put(&counts, code, table_get(&counts, code) + 1);
  }
  for (size_t i = first; i < list->count; i++) {
    uint64_t code = (uintptr_t)code_of_frame(list->items[i].frame);
    list->items[i].depth = (size_t)table_get(&counts, code);
  }
  table_clear(&counts);
}

void walk_user_activations(walk *census, const holder_list *unreached,
                           seniority *ages) {
  activations list = find_frames(census, true);
  size_t frames = list.count;
  for (size_t i = 0; i < unreached->count; i++) {
    PyObject *object = unreached->items[i].object;
    python_frame *frame =
        is_generator(object) ? frame_of_generator(object) : NULL;
    if (frame && is_users(census, frame)) {
      add(&list, (activation){.frame = frame, .generator = object});
    }
  }
  rank_by_rarity(&list, frames);
  date(&list, ages);
  walk_in_order(census, list);
}

void walk_threads(walk *census) {
  walk_in_order(census, find_frames(census, false));
  uint64_t root = root_called(&census->names, "[thread's context]");
  for (PyThreadState *thread = first_thread(); thread;
       thread = PyThreadState_Next(thread)) {
    reach_root(census, root, thread->dict);
    reach_root(census, root, thread->context);
  }
  walk_on(census);
}
