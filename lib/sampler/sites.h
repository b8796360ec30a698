/* Gives each return address a number that outlives the address, and keeps its
 * description. Stacks hold these numbers, so moving code rehashes no stack. */
#ifndef HCEN_SAMPLER_SITES_H
#define HCEN_SAMPLER_SITES_H

#include "heapcensus/sampler.h"
#include "lib/sampler/storage.h"

/* Frames of the sampler's own making come first. */
enum {
  HCEN_SITE_OVERFLOW = 1,
  HCEN_SITE_TRUNCATED,
  HCEN_SITE_NO_FRAMES,
  HCEN_FIRST_SITE
};

typedef struct hcen_sites {
  const hcen_sampler_config *config;
  const hcen_allocator *allocator; /* Under the cap. */
  hcen_lookup_table by_address;
  hcen_lookup_table by_description;
  hcen_region entries;
  hcen_region text;
} hcen_sites;

void hcen_sites_free(hcen_sites *sites);

/* Writes the numbers of the addresses that are not hidden, describing the new
 * ones, and returns how many it wrote. */
size_t hcen_sites_translate(hcen_sites *sites, const uint64_t *addresses,
                            size_t count, uint32_t *numbers);

/* The number of a frame that has no address, or HCEN_SITE_OVERFLOW. */
uint32_t hcen_sites_add_label(hcen_sites *sites, const char *label);

/* What stands for a site in a path of the sampler's domain. */
uint64_t hcen_sites_identity(hcen_sites *sites, uint32_t number);

/* The interned name of the frame to blame for what a stack allocated. */
uint64_t hcen_sites_blame(hcen_sites *sites, const uint32_t *numbers,
                          size_t depth);

/* No string is NULL. They last until the next translation. */
hcen_call_site hcen_sites_get(const hcen_sites *sites, uint32_t number);

void hcen_sites_relocate(hcen_sites *sites,
                         bool (*update)(void *context, uint64_t *address),
                         void *context);

#endif
