#include "adapters/python/native/base/tracked.h"

#if PYTHON_SINCE(12)

typedef struct visitor {
  void (*visit)(PyObject *object, void *context);
  void *context;
} visitor;

static int visit_one(PyObject *object, void *context) {
  const visitor *each = context;
  each->visit(object, each->context);
  return 1;
}

bool find_tracked_objects(void) { return true; }

void each_tracked_object(void (*visit)(PyObject *object, void *context),
                         void *context) {
  PyUnstable_GC_VisitObjects(visit_one, &(visitor){visit, context});
}

#else

static struct _gc_runtime_state *collector;

/* The newest object precedes the head of the youngest list. The interpreter's
 * own struct would tell too, but its layout changes in patch releases. */
bool find_tracked_objects(void) {
  PyObject *newest = PyList_New(0);
  if (!newest) return false;
  char *head = (char *)_PyGCHead_NEXT(_Py_AS_GC(newest));
  collector = (void *)(head - offsetof(struct _gc_runtime_state, generations));
  Py_DECREF(newest);
  return true;
}

static void visit_list(PyGC_Head *head,
                       void (*visit)(PyObject *object, void *context),
                       void *context) {
  for (PyGC_Head *each = _PyGCHead_NEXT(head); each != head;
       each = _PyGCHead_NEXT(each)) {
    visit((PyObject *)(each + 1), context);
  }
}

void each_tracked_object(void (*visit)(PyObject *object, void *context),
                         void *context) {
  for (int i = 0; i < NUM_GENERATIONS; i++) {
    visit_list(&collector->generations[i].head, visit, context);
  }
  visit_list(&collector->permanent_generation.head, visit, context);
}

#endif
