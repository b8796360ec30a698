#include "adapters/python/native/heap/containers.h"

#include "adapters/python/native/base/numpy.h"

enum { PREFETCH_DISTANCE = 8, DEQUE_BLOCK_ITEMS = 64 };

/* No header declares these, but they have been so since Python 3.5. */
typedef struct deque_block {
  struct deque_block *left;
  PyObject *items[DEQUE_BLOCK_ITEMS];
  struct deque_block *right;
} deque_block;

typedef struct deque {
  PyVarObject head;
  deque_block *leftmost, *rightmost;
} deque;

static void claim(walk *census, const holder *owner, const void *block) {
  if (owner->node && block) hcen_trace_block(census->trace, owner->node, block);
}

static void follow_items(walk *census, const holder *from,
                         PyObject *const *items, Py_ssize_t count) {
  for (Py_ssize_t i = 0; i < count; i++) {
    if (i + PREFETCH_DISTANCE < count) {
      __builtin_prefetch(items[i + PREFETCH_DISTANCE]);
    }
    reach(census, from, census->names.any_item, items[i]);
  }
}

void claim_dict_storage(walk *census, const holder *owner, PyObject *dict) {
  const PyDictKeysObject *keys = ((PyDictObject *)dict)->ma_keys;
  if (keys->dk_refcnt == 1 && !are_keys_recycled(keys)) {
    claim(census, owner, keys);
  }
}

static void follow_dict(walk *census, const holder *from) {
  claim_dict_storage(census, from, from->object);
  PyObject *key, *value;
  for (Py_ssize_t at = 0; PyDict_Next(from->object, &at, &key, &value);) {
    uint64_t edge = names_edges(from) ? edge_of_key(&census->names, key) : 0;
    if (edge == census->names.any_item) {
      reach(census, from, edge, key);
    } else {
      reach_quietly(census, from, key);
    }
    reach(census, from, edge, value);
  }
}

static void follow_set(walk *census, const holder *from) {
  const PySetObject *set = (PySetObject *)from->object;
  if (set->table != set->smalltable) claim(census, from, set->table);
  for (Py_ssize_t i = 0; i <= set->mask; i++) {
    bool was_removed = set->table[i].hash == -1;
    if (was_removed) continue;
    reach(census, from, census->names.any_item, set->table[i].key);
  }
}

static void claim_deque_storage(walk *census, const holder *from) {
  const deque *queue = (deque *)from->object;
  for (const deque_block *block = queue->leftmost; from->node && block;
       block = block->right) {
    claim(census, from, block);
    if (block == queue->rightmost) break;
  }
}

static void follow_array(walk *census, const holder *from) {
  const numpy_array *array = (numpy_array *)from->object;
  claim(census, from, &array->data); /* As allocations/arrays.c knows it. */
  reach(census, from, edge_of_field(&census->names, "base"), array->base);
  if (array->dtype && array->dtype->kind == 'O') {
    follow_items(census, from, (PyObject *const *)array->data,
                 (Py_ssize_t)(owned_bytes(array) / sizeof(void *)));
  }
}

void follow_container(walk *census, const holder *from, shape kind) {
  PyObject *object = from->object;
  switch (kind) {
    case SHAPE_DICT:
      follow_dict(census, from);
      break;
    case SHAPE_LIST:
      claim(census, from, ((PyListObject *)object)->ob_item);
      follow_items(census, from, ((PyListObject *)object)->ob_item,
                   PyList_GET_SIZE(object));
      break;
    case SHAPE_TUPLE:
      follow_items(census, from, ((PyTupleObject *)object)->ob_item,
                   PyTuple_GET_SIZE(object));
      break;
    case SHAPE_SET:
      follow_set(census, from);
      break;
    case SHAPE_DEQUE:
      claim_deque_storage(census, from);
      break;
    case SHAPE_BYTEARRAY:
      claim(census, from, block_of_bytearray(object));
      break;
    case SHAPE_NUMPY_ARRAY:
      follow_array(census, from);
      break;
    default:
      break;
  }
}
