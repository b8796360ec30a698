/* A copy of the process that the host never sees. */
#ifndef HCEN_MONITOR_CLONE_H
#define HCEN_MONITOR_CLONE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef enum hcen_clone_outcome {
  HCEN_CLONE_DIED,
  HCEN_CLONE_REFUSED, /* It could not let go of the host's descriptors. */
  HCEN_CLONE_STARVED,
  HCEN_CLONE_DECLINED, /* `count` dropped the frames. */
  HCEN_CLONE_COUNTED
} hcen_clone_outcome;

/* The only memory that the two share. */
typedef struct hcen_mailbox {
  hcen_clone_outcome outcome;
  uint64_t live_bytes;
  size_t length;
  uint8_t bytes[];
} hcen_mailbox;

enum { HCEN_MAILBOX_BYTES = 128 << 20 };

typedef struct hcen_clone {
  pid_t process; /* Zero once it has been reaped. */
  hcen_mailbox *mailbox;
  uint64_t cpu_ns; /* Known once it has been reaped. */
} hcen_clone;

/* Runs `work` in a clone. Returns zero, or an errno value. */
int hcen_clone_start(hcen_clone *clone,
                     hcen_clone_outcome (*work)(void *context,
                                                hcen_mailbox *mailbox),
                     void *context);

/* Whether it has ended. It never waits. */
bool hcen_clone_reap(hcen_clone *clone);

void hcen_clone_kill(const hcen_clone *clone);

/* Waits for one that has been killed. */
void hcen_clone_wait(hcen_clone *clone);

/* Frees the mailbox of one that has been reaped. */
void hcen_clone_free(hcen_clone *clone);

#endif
