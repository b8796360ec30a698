/* What define-record-type expands into. calls.c runs the procedures. */
#include "examples/scheme/primitives/primitives.h"

/* Takes the type's name and a list of its fields. */
static value record_type(arguments args) {
  value fields = list_to_vector(args.at[1]);
  for (size_t i = 0; i < length_of(fields); i++) {
    expect(slots(fields)[i], TYPE_SYMBOL);
  }
  return make_record_type(expect(args.at[0], TYPE_SYMBOL), fields);
}

static value field_slot(value descriptor, value name) {
  value fields = slots(descriptor)[RECORD_TYPE_FIELDS];
  for (size_t i = 0; i < length_of(fields); i++) {
    if (slots(fields)[i] == name)
      return fixnum(RECORD_FIRST_FIELD + (int64_t)i);
  }
  fail_on(name, "%s has no field", record_name(record_type_number(descriptor)));
}

static value field_slots(value descriptor, value names) {
  value found = list_to_vector(names);
  for (size_t i = 0; i < length_of(found); i++) {
    slots(found)[i] = field_slot(descriptor, slots(found)[i]);
  }
  return found;
}

/* Takes the procedure's name, the type, and its field or list of fields. */
static value record_procedure(arguments args) {
  value descriptor = expect(args.at[1], TYPE_RECORD_TYPE);
  value detail = FALSE;
  if (variant() == CONSTRUCT) {
    detail = field_slots(descriptor, args.at[2]);
  } else if (variant() != RECOGNIZE) {
    detail = field_slot(descriptor, args.at[2]);
  }
  value contents[] = {fixnum(variant()), args.at[0], descriptor, detail};
  return make_object(TYPE_RECORD_PROCEDURE, contents, RECORD_PROCEDURE_SLOTS);
}

const primitive record_primitives[] = {
    {"%record-type", record_type, 2, 2, 0},
    {"%record-constructor", record_procedure, 3, 3, CONSTRUCT},
    {"%record-predicate", record_procedure, 2, 2, RECOGNIZE},
    {"%record-accessor", record_procedure, 3, 3, ACCESS},
    {"%record-modifier", record_procedure, 3, 3, MODIFY},
    {0},
};
