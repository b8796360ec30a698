#include "lib/record/names.h"

#include "lib/base/memory.h"

/* The words of an entry in `identities`. A forgotten one has no number. */
enum { NAME_DOMAIN, NAME_VALUE, NAME_NUMBER, NAME_NEXT_GENERATION };

/* The words of an entry in `paths`. */
enum { PATH_PARENT, PATH_IDENTITY, PATH_DEPTH };

/* Leaves room for the overflow and unattributed buckets. */
enum { MOST_NAMES = HCEN_MAX_IDENTITIES - HCEN_REF_FIRST };

/* About what the writer keeps for an identity, apart from its provenance. */
enum { DEFINITION_BYTES = 64 };

void hcen_names_init(hcen_recorder *recorder) {
  hcen_interned_init(&recorder->interned, &recorder->naming_budget);
  recorder->identities = hcen_map_make(&recorder->naming_budget, 2, 2);
  recorder->paths = hcen_map_make(&recorder->naming_budget, 2, 1);
}

void hcen_names_free(hcen_recorder *recorder) {
  hcen_interned_free(&recorder->interned);
  hcen_map_free(&recorder->identities);
  hcen_map_free(&recorder->paths);
  HCEN_RELEASE_ARRAY(&recorder->config.allocator, recorder->newcomers,
                     recorder->newcomer_capacity);
}

uint32_t hcen_identity_number(hcen_domain *domain, uint64_t value) {
  if (value == HCEN_NO_NAME) return HCEN_REF_OVERFLOW;
  hcen_recorder *recorder = domain->recorder;
  uint64_t *entry = hcen_map_intern(&recorder->identities,
                                    (uint64_t[]){domain->number, value});
  if (!entry) return HCEN_REF_OVERFLOW;
  if (entry[NAME_NUMBER]) return (uint32_t)entry[NAME_NUMBER];

  size_t named =
      recorder->writer.dictionary.identity_count + recorder->newcomer_count;
  if (named == MOST_NAMES ||
      !hcen_budget_charge(&recorder->naming_budget, DEFINITION_BYTES)) {
    return HCEN_REF_OVERFLOW;
  }
  if (!HCEN_RESERVE(&recorder->config.allocator, recorder->newcomers,
                    recorder->newcomer_capacity,
                    recorder->newcomer_count + 1)) {
    hcen_recorder_starve(recorder);
    return HCEN_REF_OVERFLOW;
  }
  recorder->newcomers[recorder->newcomer_count++] =
      (hcen_newcomer){.domain = domain,
                      .value = value,
                      .generation = entry[NAME_NEXT_GENERATION]++};
  entry[NAME_NUMBER] = HCEN_REF_FIRST + named;
  return (uint32_t)entry[NAME_NUMBER];
}

hcen_status hcen_forget(hcen_domain *domain, uint64_t first, uint64_t last) {
  if (!domain) return HCEN_OK;
  hcen_recorder *recorder = domain->recorder;
  if (first > last) {
    return hcen_recorder_refuse(recorder,
                                "hcen_forget: `first` is past `last`");
  }
  /* After this call, the host may be unable to describe them. */
  hcen_status status = hcen_flush(recorder);
  if (status != HCEN_OK) return status;
  hcen_map *identities = &recorder->identities;
  bool narrow = last - first < identities->count;
  size_t candidates = narrow ? (size_t)(last - first) + 1 : identities->count;
  for (size_t i = 0; i < candidates; i++) {
    uint64_t *entry =
        narrow ? hcen_map_find(identities,
                               (uint64_t[]){domain->number, first + i}, 2)
               : hcen_map_entry(identities, i);
    if (entry && entry[NAME_DOMAIN] == domain->number &&
        entry[NAME_VALUE] >= first && entry[NAME_VALUE] <= last) {
      entry[NAME_NUMBER] = 0;
    }
  }
  return HCEN_OK;
}

bool hcen_is_path_key(const hcen_recorder *recorder, uint64_t key) {
  return key != HCEN_REF_UNATTRIBUTED &&
         key < HCEN_REF_FIRST + recorder->writer.dictionary.path_count;
}

uint32_t hcen_child_path(hcen_recorder *recorder, uint32_t parent,
                         uint32_t identity) {
  hcen_map *paths = &recorder->paths;
  uint64_t key[] = {parent, identity};
  uint64_t *entry = hcen_map_find(paths, key, 2);
  if (entry) return HCEN_REF_FIRST + (uint32_t)hcen_map_number(paths, entry);

  uint64_t depth = 1;
  if (parent != HCEN_REF_EMPTY) {
    depth += hcen_map_entry(paths, parent - HCEN_REF_FIRST)[PATH_DEPTH];
  }
  if (identity == HCEN_REF_OVERFLOW || depth > HCEN_MAX_PATH_DEPTH ||
      paths->count == MOST_NAMES) {
    return HCEN_REF_OVERFLOW;
  }
  entry = hcen_map_intern(paths, key);
  if (!entry) return HCEN_REF_OVERFLOW;
  entry[PATH_DEPTH] = depth;
  if (!hcen_define_path(&recorder->writer.dictionary, parent, identity)) {
    hcen_recorder_starve(recorder);
    return HCEN_REF_OVERFLOW;
  }
  return HCEN_REF_FIRST + (uint32_t)paths->count - 1;
}

hcen_path hcen_path_extend(hcen_domain *domain, hcen_path parent,
                           const uint64_t *identities, size_t count) {
  const hcen_path overflow = {HCEN_REF_OVERFLOW};
  if (!domain || !hcen_is_recording(domain->recorder)) return overflow;
  hcen_recorder *recorder = domain->recorder;
  if (!hcen_is_path_key(recorder, parent.key) || (count && !identities)) {
    hcen_recorder_refuse(recorder, "hcen_path_extend: not a path of ours");
    return overflow;
  }
  uint32_t path = (uint32_t)parent.key;
  for (size_t i = 0; i < count && path != HCEN_REF_OVERFLOW; i++) {
    path = hcen_child_path(recorder, path,
                           hcen_identity_number(domain, identities[i]));
  }
  return (hcen_path){path};
}

void hcen_path_mark(hcen_recorder *recorder, hcen_path path, unsigned gaps) {
  if (!hcen_is_recording(recorder)) return;
  if (!hcen_is_path_key(recorder, path.key)) {
    hcen_recorder_refuse(recorder, "hcen_path_mark: not a path of ours");
  } else if (path.key >= HCEN_REF_FIRST) {
    hcen_define_gaps(&recorder->writer.dictionary, (uint32_t)path.key, gaps);
  }
}
