/* A non-threaded runtime that is not wrapped collects only when its nursery is
 * full, which in a quiet program may take minutes. These keep the nursery small
 * enough to fill soon, and do nothing in any other runtime. */
#ifndef HCEN_GHC_NURSERY_H
#define HCEN_GHC_NURSERY_H

/* Before the program starts. */
void hcen_ghc_shrink_nursery(void);

/* After each collection. A busy program soon has its whole nursery back. */
void hcen_ghc_fit_nursery(void);

#endif
