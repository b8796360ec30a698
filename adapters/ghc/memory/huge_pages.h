/* hugepages=on: the kernel copies 512 times fewer page-table entries to clone a
 * heap that lies in huge pages. */
#ifndef HCEN_GHC_HUGE_PAGES_H
#define HCEN_GHC_HUGE_PAGES_H

/* Before the runtime starts. It has no effect on one that is not wrapped. */
void hcen_ghc_use_huge_pages(void);

#endif
