#include "lib/ghc/export/eventlog_writer.h"

#include <string.h>

#include "lib/text/escape.h"

enum {
  BLOCK_SIZE = 1 << 20,
  NO_CAPABILITY = 0xffff,
  LONGEST_STRING = 8000,
  VARIABLE = HCEN_LOG_VARIABLE
};

static const struct {
  const char *description;
  uint16_t size;
} TYPES[] = {
    [HCEN_LOG_BLOCK] = {"Block marker", 14},
    [HCEN_LOG_MESSAGE] = {"User message", VARIABLE},
    [HCEN_LOG_RUNTIME] = {"Runtime", VARIABLE},
    [HCEN_LOG_ARGUMENTS] = {"Program arguments", VARIABLE},
    [HCEN_LOG_WALL_CLOCK] = {"Wall clock time", 16},
    [HCEN_LOG_ALLOCATED] = {"Bytes allocated", 12},
    [HCEN_LOG_HEAP_SIZE] = {"Size of the heap", 12},
    [HCEN_LOG_LIVE] = {"Live bytes", 12},
    [HCEN_LOG_MARKER] = {"User marker", VARIABLE},
    [HCEN_LOG_BLOCKS_SIZE] = {"Size of the heap's blocks", 12},
    [HCEN_LOG_HEAP_PROFILE] = {"Heap profile", VARIABLE},
    [HCEN_LOG_COST_CENTRE] = {"Cost centre", VARIABLE},
    [HCEN_LOG_SAMPLE_BEGIN] = {"Start of a heap sample", 8},
    [HCEN_LOG_SAMPLE_STACK] = {"Band of a cost-centre stack", VARIABLE},
    [HCEN_LOG_SAMPLE_BAND] = {"Band", VARIABLE},
    [HCEN_LOG_SAMPLE_END] = {"End of a heap sample", 8},
    [HCEN_LOG_PROVENANCE] = {"Provenance", VARIABLE},
    [HCEN_LOG_TOTALS_BEGIN] = {"Start of cost-centre totals", 0},
    [HCEN_LOG_TOTALS] = {"Totals of a stack", HCEN_LOG_TOTALS_SIZE},
    [HCEN_LOG_TOTALS_END] = {"End of cost-centre totals", 0},
};

static void store(uint8_t *at, uint64_t value, size_t width) {
  for (; width > 0; value >>= 8) at[--width] = (uint8_t)value;
}

void hcen_log_put(hcen_log_writer *writer, uint64_t value, size_t width) {
  uint8_t bytes[sizeof value];
  store(bytes, value, width);
  hcen_buffer_append(&writer->block, bytes, width);
}

void hcen_log_put_text(hcen_log_writer *writer, const char *text,
                       size_t limit) {
  hcen_buffer *block = &writer->block;
  size_t start = block->length;
  hcen_append_valid_utf8(block, text);
  if (block->length - start <= limit) return;
  block->length = start + limit;
  while ((block->bytes[block->length] & 0xc0) == 0x80) block->length--;
}

void hcen_log_put_string(hcen_log_writer *writer, const char *text) {
  hcen_log_put_text(writer, text ? text : "", LONGEST_STRING);
  hcen_log_put(writer, 0, 1);
}

static void flush(hcen_log_writer *writer) {
  if (writer->block.failed || writer->block.length == 0) return;
  fwrite(writer->block.bytes, 1, writer->block.length, writer->out);
  writer->block.length = 0;
}

void hcen_log_start(hcen_log_writer *writer) {
  hcen_buffer *header = &writer->block;
  hcen_buffer_append_text(header, "hdrbhetb");
  for (size_t type = 0; type < HCEN_COUNT_OF(TYPES); type++) {
    if (!TYPES[type].description) continue;
    hcen_buffer_append(header, "etb", 4);
    hcen_log_put(writer, type, 2);
    hcen_log_put(writer, TYPES[type].size, 2);
    hcen_log_put(writer, strlen(TYPES[type].description), 4);
    hcen_buffer_append_text(header, TYPES[type].description);
    hcen_log_put(writer, 0, 4);
    hcen_buffer_append(header, "ete", 4);
  }
  hcen_buffer_append_text(header, "hetehdredatb");
  flush(writer);
}

static void end_event(hcen_log_writer *writer) {
  hcen_buffer *block = &writer->block;
  if (writer->length_at && !block->failed) {
    store(block->bytes + writer->length_at,
          block->length - writer->length_at - 2, 2);
  }
  writer->length_at = 0;
}

static void begin_block(hcen_log_writer *writer) {
  hcen_log_put(writer, HCEN_LOG_BLOCK, 2);
  hcen_log_put(writer, 0, 8);
  hcen_log_put(writer, 0, 4); /* Its size and its end time come later. */
  hcen_log_put(writer, 0, 8);
  hcen_log_put(writer, NO_CAPABILITY, 2);
}

static void end_block(hcen_log_writer *writer) {
  hcen_buffer *block = &writer->block;
  if (block->failed || block->length == 0) return;
  store(block->bytes + HCEN_LOG_EVENT_HEADER, block->length, 4);
  store(block->bytes + HCEN_LOG_EVENT_HEADER + 4, writer->latest_ns, 8);
  flush(writer);
}

void hcen_log_begin(hcen_log_writer *writer, hcen_log_type type,
                    uint64_t time_ns) {
  end_event(writer);
  if (writer->block.length >= BLOCK_SIZE) end_block(writer);
  if (writer->block.length == 0) begin_block(writer);
  if (time_ns > writer->latest_ns) writer->latest_ns = time_ns;
  hcen_log_put(writer, type, 2);
  hcen_log_put(writer, time_ns, 8);
  if (TYPES[type].size == VARIABLE) {
    writer->length_at = writer->block.length;
    hcen_log_put(writer, 0, 2);
  }
}

bool hcen_log_finish(hcen_log_writer *writer, bool with_end_marker) {
  end_event(writer);
  end_block(writer);
  if (with_end_marker) hcen_log_put(writer, HCEN_LOG_END, 2);
  flush(writer);
  bool whole = !writer->block.failed;
  hcen_buffer_free(&writer->block);
  return whole;
}
