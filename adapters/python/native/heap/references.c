#include "adapters/python/native/heap/references.h"

#include "adapters/python/native/heap/containers.h"
#include "adapters/python/native/heap/inert.h"
#include "adapters/python/native/heap/restless.h"

/* Reaches an object that gets no edge, or else says that it needs one. Naming
 * is the dearer part, so the caller does that only then. */
static bool needs_edge(walk *census, const holder *from, PyObject *object) {
  if (!object) return false;
  if (names_edges(from) && !is_inert(census, object)) return true;
  reach_quietly(census, from, object);
  return false;
}

static void follow_field(walk *census, const holder *from, const char *name,
                         PyObject *object) {
  if (!needs_edge(census, from, object)) return;
  reach(census, from, edge_of_field(&census->names, name), object);
}

static void follow_attribute(walk *census, const holder *from,
                             PyTypeObject *type, PyObject *name,
                             PyObject *value) {
  if (!needs_edge(census, from, value)) return;
  reach(census, from, edge_of_attribute(&census->names, type, name), value);
}

static void follow_variable(walk *census, const holder *from,
                            const char *prefix, PyCodeObject *code, int index,
                            PyObject *value) {
  if (!needs_edge(census, from, value)) return;
  PyObject *name = PyTuple_GET_ITEM(code->co_localsplusnames, index);
  reach(census, from, edge_of_variable(&census->names, prefix, code, name),
        value);
}

static void follow_global(walk *census, const holder *from, PyObject *globals,
                          PyObject *name, PyObject *value) {
  if (!needs_edge(census, from, value)) return;
  uint64_t edge = edge_of_global(&census->names, globals, name);
  if (census->is_in_users_modules && is_namespace(census, globals)) {
    reach_variable(census, from, globals,
                   root_of_module(&census->names, globals), edge, value);
  } else {
    reach(census, from, edge, value);
  }
}

/* ---- Attributes ---- */

static void follow_named_values(walk *census, const holder *from, shape owner,
                                PyObject *dict) {
  PyObject *name, *value;
  PyTypeObject *type = owner == SHAPE_CLASS ? (PyTypeObject *)from->object
                                            : Py_TYPE(from->object);
  bool is_scope = owner == SHAPE_CLASS || owner == SHAPE_MODULE;
  for (Py_ssize_t at = 0; PyDict_Next(dict, &at, &name, &value);) {
    reach_quietly(census, from, name);
    if (is_scope && is_bookkeeping(name)) {
      reach_quietly(census, from, value);
    } else if (owner != SHAPE_MODULE) {
      follow_attribute(census, from, type, name, value);
    } else {
      follow_global(census, from, dict, name, value);
    }
  }
}

static void follow_attributes(walk *census, const holder *from,
                              const class_facts *facts) {
  attribute_store store = attributes_of(from->object);
  if (store.values) {
    PyTypeObject *type = Py_TYPE(from->object);
    PyDictKeysObject *keys = shared_keys_of(type);
    const PyDictUnicodeEntry *entries = DK_UNICODE_ENTRIES(keys);
    for (Py_ssize_t i = 0; i < keys->dk_nentries; i++) {
      follow_attribute(census, from, type, entries[i].me_key, store.values[i]);
    }
  } else if (store.dict && PyDict_Check(store.dict) &&
             absorb(census, from, facts->identity, store.dict)) {
    claim_dict_storage(census, from, store.dict);
    follow_named_values(census, from, facts->shape, store.dict);
  }
}

/* The __slots__ of a class in Python, and the fields of one in C. */
static void follow_members(walk *census, const holder *from) {
  for (PyTypeObject *type = Py_TYPE(from->object); type; type = type->tp_base) {
    PyObject *slots =
        is_python_class(type) ? ((PyHeapTypeObject *)type)->ht_slots : NULL;
    const PyMemberDef *members = type->tp_members;
    for (Py_ssize_t i = 0; members && members[i].name; i++) {
      if (!is_object_member(&members[i])) continue;
      PyObject *value =
          *(PyObject **)((char *)from->object + members[i].offset);
      if (slots && i < PyTuple_GET_SIZE(slots)) {
        follow_attribute(census, from, type, PyTuple_GET_ITEM(slots, i), value);
      } else {
        follow_field(census, from, members[i].name, value);
      }
    }
  }
}

/* ---- Code ---- */

uint64_t identity_of_running_code(walk *census, uint64_t of_class,
                                  PyObject *object) {
  PyCodeObject *code = NULL;
  PyObject *globals = NULL;
  if (PyFunction_Check(object)) {
    code = (PyCodeObject *)PyFunction_GET_CODE(object);
    globals = PyFunction_GET_GLOBALS(object);
    if (!(code->co_flags & CO_NESTED)) return of_class;
  } else {
    python_frame *frame = frame_of_generator(object);
    if (!frame) return of_class;
    code = code_of_frame(frame);
    globals = frame->f_globals;
  }
  return origin_of_file(census->names.known, code->co_filename) == USER
             ? identity_of_code(&census->names, Py_TYPE(object), code, globals)
             : of_class;
}

void follow_locals(walk *census, const holder *from, python_frame *frame,
                   const char *prefix) {
  if (!frame) return;
  PyCodeObject *code = code_of_frame(frame);
  for (int i = 0; i < code->co_nlocalsplus; i++) {
    follow_variable(census, from, prefix, code, i, local_of_frame(frame, i));
  }
}

void follow_lasting_locals(walk *census, const holder *from, uint64_t root,
                           python_frame *frame) {
  PyCodeObject *code = code_of_frame(frame);
  for (int i = 0; i < code->co_nlocalsplus; i++) {
    PyObject *value = local_of_frame(frame, i);
    if (!needs_edge(census, from, value)) continue;
    PyObject *name = PyTuple_GET_ITEM(code->co_localsplusnames, i);
    reach_variable(census, from, frame, root,
                   edge_of_variable(&census->names, ".", code, name), value);
  }
}

/* The items of a tuple that stand for the variables which end at `end`. */
static void follow_variables(walk *census, const holder *from,
                             const char *prefix, PyObject *values, int end) {
  if (!values) return;
  uint64_t identity = facts_of(census, from->object)->identity;
  PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(from->object);
  if (PyTuple_GET_SIZE(values) > end) return;
  absorb(census, from, identity, values);
  int count = (int)PyTuple_GET_SIZE(values);
  for (int i = 0; i < count; i++) {
    follow_variable(census, from, prefix, code, end - count + i,
                    PyTuple_GET_ITEM(values, i));
  }
}

static void follow_function(walk *census, const holder *from) {
  const PyFunctionObject *function = (PyFunctionObject *)from->object;
  const PyCodeObject *code = (PyCodeObject *)function->func_code;
  follow_variables(census, from, ".<closure>.", function->func_closure,
                   code->co_nlocalsplus);
  follow_variables(census, from, ".<defaults>.", function->func_defaults,
                   code->co_argcount);
  follow_field(census, from, "__kwdefaults__", function->func_kwdefaults);
  if (!is_namespace(census, function->func_globals)) {
    follow_field(census, from, "__globals__", function->func_globals);
  }
}

/* The cycle collector does not look inside code. */
static void follow_code(walk *census, const holder *from) {
  const PyCodeObject *code = (PyCodeObject *)from->object;
  PyObject *parts[] = {code->co_consts,
                       code->co_names,
                       code->co_name,
                       code->co_qualname,
                       code->co_filename,
                       code->co_linetable,
                       code->co_localsplusnames,
                       code->co_localspluskinds,
                       code->co_exceptiontable};
  for (size_t i = 0; i < Py_ARRAY_LENGTH(parts); i++) {
    reach_quietly(census, from, parts[i]);
  }
}

static void follow_frame(walk *census, const holder *from) {
  PyFrameObject *frame = (PyFrameObject *)from->object;
  if (frame->f_frame->owner == FRAME_OWNED_BY_FRAME_OBJECT) {
    follow_locals(census, from, frame->f_frame, ".<locals>.");
  }
  follow_field(census, from, "f_back", (PyObject *)frame->f_back);
}

static void follow_exception(walk *census, const holder *from) {
  const PyBaseExceptionObject *error = (PyBaseExceptionObject *)from->object;
  follow_field(census, from, "args", error->args);
  follow_field(census, from, "__traceback__", error->traceback);
  follow_field(census, from, "__cause__", error->cause);
  follow_field(census, from, "__context__", error->context);
}

/* ---- What has no name ---- */

typedef struct visit {
  walk *census;
  const holder *from;
} visit;

static int visit_item(PyObject *object, void *context) {
  const visit *by = context;
  reach(by->census, by->from, by->census->names.any_item, object);
  return 0;
}

/* What had a name has been reached already. */
static int visit_remainder(PyObject *object, void *context) {
  const visit *by = context;
  if (hcen_has_visited(by->census->heap, object)) return 0;
  return needs_edge(by->census, by->from, object) &&
         visit_item(object, context);
}

static int visit_quietly(PyObject *object, void *context) {
  const visit *by = context;
  reach_quietly(by->census, by->from, object);
  return 0;
}

/* Returns how to visit the rest of what the cycle collector would. */
static visitproc follow_shape(walk *census, const holder *from,
                              const class_facts *facts) {
  PyObject *object = from->object;
  switch (facts->shape) {
    case SHAPE_OTHER:
      return facts->has_members || facts->has_attributes ? visit_remainder
                                                         : visit_item;
    case SHAPE_STRING_IO:
      for (int part = 0; part < 2; part++) {
        reach(census, from, 0, text_of_string_io((string_io *)object, part));
      }
      return visit_remainder;
    case SHAPE_CELL:
      reach(census, from, 0, PyCell_GET(object));
      return NULL;
    case SHAPE_FUNCTION:
      follow_function(census, from);
      return visit_quietly;
    case SHAPE_GENERATOR:
      follow_locals(census, from, frame_of_generator(object), ".<locals>.");
      return visit_remainder;
    case SHAPE_FRAME:
      follow_frame(census, from);
      return visit_remainder;
    case SHAPE_CODE:
      follow_code(census, from);
      return NULL;
    case SHAPE_TRACEBACK:
      follow_field(census, from, "tb_next",
                   (PyObject *)((PyTracebackObject *)object)->tb_next);
      return visit_remainder;
    case SHAPE_EXCEPTION:
      follow_exception(census, from);
      return visit_remainder;
    case SHAPE_CLASS:
      reach_quietly(census, from, ((PyTypeObject *)object)->tp_subclasses);
      return visit_quietly;
    case SHAPE_MODULE:
      return visit_remainder;
    default:
      follow_container(census, from, facts->shape);
      return facts->shape == SHAPE_DEQUE ? visit_item : NULL;
  }
}

static bool has_own_members(const class_facts *facts) {
  return facts->has_members && facts->shape != SHAPE_TUPLE &&
         facts->shape != SHAPE_FUNCTION && facts->shape != SHAPE_CODE &&
         facts->shape != SHAPE_CLASS && facts->shape != SHAPE_MODULE;
}

void follow_references(walk *census, const holder *from) {
  const class_facts *facts = facts_of(census, from->object);
  if (facts->has_attributes) follow_attributes(census, from, facts);
  if (has_own_members(facts)) follow_members(census, from);
  visitproc rest = follow_shape(census, from, facts);
  if (facts->is_heap_type) {
    PyObject *type = (PyObject *)Py_TYPE(from->object);
    if (!is_namespace(census, type)) {
      follow_field(census, from, "__class__", type);
    }
  }
  if (rest && facts->traverse) {
    facts->traverse(from->object, rest, &(visit){census, from});
  }
}
