#include "lib/profile/formats.h"

#include <string.h>

#include "lib/ghc/meaning/files.h"
#include "lib/import/lines.h"
#include "lib/read/reader.h"

static const hcen_importer *const IMPORTERS[] = {
    &hcen_eventlog_importer, &hcen_hp_importer, &hcen_folded_importer};

/* What people are likely to give us by mistake. */
static const struct {
  const char *magic;
  const char *advice;
} FOREIGN[] = {
    {"\x1f\x8b", "compressed twice; undo one layer with gunzip"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through zstdcat"},
    {"\xfd\x37zXZ", "compressed with xz; pipe it through xzcat"},
    {"BZh9", "compressed with bzip2; pipe it through bzcat"},
    {"PK\x03\x04", "a zip archive; unpack it first"},
    {"\177ELF", "a program; give the profile that it wrote"},
};

static const char *advice_for(hcen_slice text) {
  for (size_t i = 0; i < HCEN_COUNT_OF(FOREIGN); i++) {
    if (hcen_take_prefix(&text, FOREIGN[i].magic)) return FOREIGN[i].advice;
  }
  hcen_slice first = hcen_sniff_line(&text);
  if (first.length == 0) {
    return "empty; was the program killed before it wrote anything?";
  }
  return hcen_ghc_advice_on_file(first.at, first.length);
}

static void refuse(hcen_import *import, const char *advice) {
  if (import->stream.gzip_state != HCEN_GZIP_SOUND) {
    advice = "gzip data that is damaged or cut short near its start";
  }
  hcen_import_fail(import, HCEN_ERROR_FORMAT, "the file is %s",
                   advice ? advice
                          : "not a census, an eventlog, a .hp file or folded "
                            "stacks");
}

const hcen_importer *hcen_choose_importer(hcen_import *import) {
  hcen_stream *stream = &import->stream;
  size_t length = hcen_stream_need(stream, HCEN_SNIFFED_BYTES)
                      ? HCEN_SNIFFED_BYTES
                      : stream->left;
  if (!hcen_import_check(import, stream->failure.status, &stream->failure) ||
      (length > 0 && hcen_looks_like_census(stream->at, length))) {
    return NULL;
  }
  const char *advice =
      advice_for((hcen_slice){(const char *)stream->at, length});
  for (size_t i = 0; !advice && i < HCEN_COUNT_OF(IMPORTERS); i++) {
    if (IMPORTERS[i]->recognises(stream->at, length)) return IMPORTERS[i];
  }
  refuse(import, advice);
  return NULL;
}
