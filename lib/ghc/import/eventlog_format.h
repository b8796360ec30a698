/* The parts of GHC's eventlog that we read and write. See "Eventlog encodings"
 * in the GHC User's Guide. Integers are big-endian. */
#ifndef HCEN_GHC_IMPORT_EVENTLOG_FORMAT_H
#define HCEN_GHC_IMPORT_EVENTLOG_FORMAT_H

typedef enum hcen_log_type {
  HCEN_LOG_BLOCK = 18,
  HCEN_LOG_MESSAGE = 19,
  HCEN_LOG_RUNTIME = 29,
  HCEN_LOG_ARGUMENTS = 30,
  HCEN_LOG_WALL_CLOCK = 43,
  HCEN_LOG_ALLOCATED = 49,
  HCEN_LOG_HEAP_SIZE = 50,
  HCEN_LOG_LIVE = 51,
  HCEN_LOG_MARKER = 58,
  HCEN_LOG_BLOCKS_SIZE = 91,
  HCEN_LOG_HEAP_PROFILE = 160,
  HCEN_LOG_COST_CENTRE = 161,
  HCEN_LOG_SAMPLE_BEGIN = 162,
  HCEN_LOG_SAMPLE_STACK = 163,
  HCEN_LOG_SAMPLE_BAND = 164,
  HCEN_LOG_SAMPLE_END = 165,
  HCEN_LOG_BIOGRAPHY_BEGIN = 166,
  HCEN_LOG_TIME_SAMPLE = 167,
  HCEN_LOG_TIME_PROFILE = 168,
  HCEN_LOG_PROVENANCE = 169,
  HCEN_LOG_TOTALS_BEGIN = 170,
  HCEN_LOG_TOTALS = 171,
  HCEN_LOG_TOTALS_END = 172,
  HCEN_LOG_BINARY_MESSAGE = 181,
  HCEN_LOG_TICKY_COUNTER = 210,
  HCEN_LOG_TICKY_SAMPLE = 211,
  HCEN_LOG_TICKY_BEGIN = 212,
  HCEN_LOG_END = 0xffff
} hcen_log_type;

enum {
  /* Declared as a type's size: each event then has a 16-bit length. */
  HCEN_LOG_VARIABLE = 0xffff,
  HCEN_LOG_EVENT_HEADER = 10, /* A 16-bit type and a 64-bit time. */
  HCEN_LOG_TOTALS_SIZE = 48,
  HCEN_LOG_FILTERS = 7,
  HCEN_LOG_DEEPEST_STACK = 255
};

typedef enum hcen_breakdown {
  HCEN_BREAKDOWN_UNKNOWN = 0,
  HCEN_BREAKDOWN_COST_CENTRE = 1,
  HCEN_BREAKDOWN_MODULE = 2,
  HCEN_BREAKDOWN_DESCRIPTION = 3,
  HCEN_BREAKDOWN_TYPE = 4,
  HCEN_BREAKDOWN_RETAINER = 5,
  HCEN_BREAKDOWN_BIOGRAPHY = 6,
  HCEN_BREAKDOWN_CLOSURE_TYPE = 7,
  HCEN_BREAKDOWN_INFO_TABLE = 8,
  HCEN_BREAKDOWN_ERA = 9
} hcen_breakdown;

/* The 'T' of "-hT". The breakdown must be a known one. */
char hcen_breakdown_letter(hcen_breakdown breakdown);

/* Reads the first word of `flag`. A filter, such as "-hyText", is unknown. */
hcen_breakdown hcen_breakdown_of_flag(const char *flag);

#endif
