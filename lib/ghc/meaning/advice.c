#include <fnmatch.h>
#include <string.h>

#include "lib/ghc/meaning/meaning.h"

const hcen_field hcen_ghc_advice[] = {
    {"frames",
     "Run for longer, or count more often: HEAPCENSUS=interval=20ms. A loop "
     "that does not allocate is never counted unless it is compiled with "
     "-fno-omit-yields."},
    {"imported-frames",
     "Record the heap, for longer or more often: pass +RTS -hi -i0.02 -l. "
     "GHC's own profiler takes no samples while a program sleeps, but "
     "`heapcensus run` does."},
    {"census",
     "To learn what grows, build with `heapcensus ghc` and record with "
     "`heapcensus run`, or pass +RTS -hT -l to this build."},
    {"imported-holders",
     "To learn who holds it, build with `heapcensus ghc` and record with "
     "`heapcensus run`."},
    {"addresses",
     "An address is all that the profile has for it. Read the run's .eventlog, "
     "or pass --exe PROGRAM."},
    {"library-lines",
     "What grows has no line, as it comes from a library. `heapcensus cabal` "
     "can build dependencies with source lines too."},
    {"suspensions",
     "Much of it is unevaluated thunks, which keep alive all that they need."},
    {"suspension-chain",
     "This is a chain of thunks: each unevaluated step holds the one before. "
     "Force the value when it is stored, with a strict field, a bang pattern "
     "or a strict update."},
    {"reserve",
     "Most of the process is room that the copying collector keeps, which is "
     "healthy. +RTS -F1.2 or -c makes it smaller and costs time; a smaller -A "
     "shrinks the nursery."},
    {"pinned-blocks",
     "Small pinned objects keep whole blocks alive. Store long-lived bytes as "
     "ShortByteString or Text, which can move."},
    {"megablocks",
     "A few objects that cannot move keep whole megablocks from the system. "
     "Store long-lived bytes as ShortByteString or Text, which can move."},
    {"slices",
     "Small slices keep the large buffers that they were cut from. Use `copy` "
     "on a slice before storing it."},
    {NULL, NULL}};

const char *hcen_ghc_advice_on_lines(const char *runtime, const char *format) {
  if (strcmp(format, "hp") == 0) {
    return "A .hp file has no source lines: pass +RTS -hi -l, and read the "
           ".eventlog.";
  }
  if (fnmatch("GHC?9.0.*", runtime, 0) == 0 ||
      fnmatch("GHC?8.*", runtime, 0) == 0) {
    return "This GHC records no source lines for heap objects: use 9.2 or "
           "later.";
  }
  return strcmp(format, "eventlog") == 0
             ? "Source lines come with +RTS -hi -l, in a build that has "
               "-finfo-table-map."
             : "The profile has no source lines: build with `heapcensus ghc`, "
               "which passes -finfo-table-map.";
}
