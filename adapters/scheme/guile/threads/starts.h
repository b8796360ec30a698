/* Finds where the program starts each of its threads. */
#ifndef HCEN_GUILE_STARTS_H
#define HCEN_GUILE_STARTS_H

#include <stdint.h>

/* It looks names up, so call it outside hcen_guile_enter. */
void hcen_guile_find_thread_primitive(void);

void hcen_guile_watch_new_threads(void);

/* An address in the code that started the calling thread, or zero. */
uintptr_t hcen_guile_where_started(void);

#endif
