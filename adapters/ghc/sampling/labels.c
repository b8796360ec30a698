#include "adapters/ghc/sampling/labels.h"

#include <stdatomic.h>
#include <string.h>

#include "adapters/ghc/attach/wrap.h"
#include "adapters/ghc/sampling/constants.h"

static bool shows_data;

static hcen_ghc_label_text cut(const char *text, size_t length) {
  hcen_ghc_label_text label = {{0}};
  if (length >= sizeof label.text) {
    length = sizeof label.text - 1;
    while (length > 0 && (text[length] & 0xc0) == 0x80) length--;
  }
  memcpy(label.text, text, length);
  return label;
}

hcen_ghc_label_text hcen_ghc_shown_label(hcen_ghc_label_text label) {
  if (shows_data) return label;
  size_t length = hcen_ghc_constant_prefix(label.text);
  if (!label.text[length]) return label;
  hcen_ghc_label_text shown = cut(label.text, length);
  shown.text[length] = '*';
  return shown;
}

#if __GLASGOW_HASKELL__ >= 906

static void make_slots(hcen_allocator allocator) { (void)allocator; }

hcen_ghc_label_text hcen_ghc_label_of(const StgTSO *thread) {
  const StgArrBytes *label = thread ? thread->label : NULL;
  return label ? cut((const char *)label->payload, label->bytes) : cut("", 0);
}

void hcen_ghc_drop_label(const StgTSO *thread) { (void)thread; }

WRAPPED(void, labelThread, Capability *capability, StgTSO *thread,
        void *label) {
  if (__real_labelThread) __real_labelThread(capability, thread, label);
}

#else

/* A thread's label is in one of the slots that follow its number. One that
 * finds them all taken goes without. */
enum { SLOTS = 16384, REACH = 16 };

static struct slot {
  _Atomic uint64_t owner; /* A thread's number plus one; zero if free. */
  hcen_ghc_label_text label;
} * slots;

static void make_slots(hcen_allocator allocator) {
  size_t bytes = (SLOTS + REACH) * sizeof *slots;
  struct slot *made = allocator.resize(allocator.context, NULL, 0, bytes);
  if (made) slots = memset(made, 0, bytes);
}

static struct slot *find(const StgTSO *thread, uint64_t owner) {
  for (size_t i = 0; slots && i < REACH; i++) {
    struct slot *slot = &slots[thread->id % SLOTS + i];
    if (slot->owner == owner) return slot;
  }
  return NULL;
}

hcen_ghc_label_text hcen_ghc_label_of(const StgTSO *thread) {
  const struct slot *slot = thread ? find(thread, thread->id + 1) : NULL;
  return slot ? slot->label : cut("", 0);
}

void hcen_ghc_drop_label(const StgTSO *thread) {
  struct slot *slot = find(thread, thread->id + 1);
  if (slot) slot->owner = 0;
}

static struct slot *claim(const StgTSO *thread) {
  for (struct slot *slot; (slot = find(thread, 0));) {
    uint64_t none = 0;
    if (atomic_compare_exchange_strong(&slot->owner, &none, thread->id + 1)) {
      return slot;
    }
  }
  return NULL;
}

extern int TRACE_sched __attribute__((weak));
void traceThreadLabel_(Capability *capability, StgTSO *thread, char *label)
    __attribute__((weak));

WRAPPED(void, labelThread, Capability *capability, StgTSO *thread,
        char *label) {
  struct slot *slot = find(thread, thread->id + 1);
  if (!slot) slot = claim(thread);
  if (slot) slot->label = cut(label, strlen(label));
  /* Nothing links that of GHC 9.0, which only writes to the eventlog. */
  if (__real_labelThread) {
    __real_labelThread(capability, thread, label);
  } else if (traceThreadLabel_ && TRACE_sched) {
    traceThreadLabel_(capability, thread, label);
  }
}

#endif

void hcen_ghc_keep_labels(hcen_monitor *monitor) {
  shows_data = hcen_monitor_options(monitor)->data;
  hcen_ghc_find_constants();
  make_slots(hcen_monitor_allocator(monitor));
}
